// Multiply two matrices, with each thread keeping a patch of the result in its registers.
//
// This code is right, and slow. For m = n = 2048 and k = 1024, the target is 450 us on a modelled
// H100. The results must have a float's full precision.
//
// Profile it:    ./warpschool profile register_tiles
// Grade it:      ./warpschool check register_tiles
// On a real GPU: nvcc -arch=native checks/register_tiles_main.cu && ./a.out
#include "../cuda_check.h"

// BEGIN YOUR WORK
// TODO: replace this with your tiled kernel from lesson 05, and profile it.
// TODO: then make the block's tile larger, and give each thread a patch of it.
__global__ void multiply_plainly(const float* a, const float* b, float* c, int m, int k, int n) {
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}
// END YOUR WORK

// a has m rows of k floats, b has k rows of n, and c has m rows of n. m and n are from 1 to 2048,
// and k is from 1 to 1024. All are from cudaMalloc, and stored row after row. c holds junk, and a
// and b must stay as they are.
void multiply(const float* a, const float* b, float* c, int m, int k, int n) {
    // BEGIN YOUR WORK
    // TODO: launch a block for each of your tiles.
    multiply_plainly<<<dim3((n + 31) / 32, (m + 7) / 8), dim3(32, 8)>>>(a, b, c, m, k, n);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
