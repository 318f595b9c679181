// The same product, moving four floats at a time and with no bank conflicts.
//
// For m = n = 2048 and k = 1024, the target is now 225 us on a modelled H100. Other sizes may be
// slow, but must be right: mind the rows whose length is not a multiple of 4.
//
// Profile it:    ./warpschool profile wide_loads
// Grade it:      ./warpschool check wide_loads
// On a real GPU: nvcc -arch=native checks/wide_loads_main.cu && ./a.out
#include "../cuda_check.h"

// BEGIN YOUR WORK
// TODO: replace this with your kernel from register_tiles.cu.
// TODO: load and store float4s, and lay the patches out so that the tiles have no bank conflicts.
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
