// The same product once more, with the next tiles on their way while you compute on these.
//
// The graded size is now m = 1024, k = 1024 and n = 2048. With tiles of 128 x 128 that is one block
// for each multiprocessor, so no other block can work while yours waits. The target is 108 us on a
// modelled H100. To keep the code short, k and n are now multiples of 4.
//
// Profile it:    ./warpschool profile async_copies
// Grade it:      ./warpschool check async_copies
// On a real GPU: nvcc -arch=native checks/async_copies_main.cu && ./a.out
#include <cuda_pipeline.h>

#include "../cuda_check.h"

// BEGIN YOUR WORK
// TODO: replace this with your kernel from wide_loads.cu, and profile it at the new size.
// TODO: give it two sets of tiles, and start to fill one before you compute from the other.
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
// and k is from 1 to 1024. k and n are multiples of 4. All are from cudaMalloc, and stored row
// after row. c holds junk, and a and b must stay as they are.
void multiply(const float* a, const float* b, float* c, int m, int k, int n) {
    // BEGIN YOUR WORK
    // TODO: launch a block for each of your tiles.
    multiply_plainly<<<dim3((n + 31) / 32, (m + 7) / 8), dim3(32, 8)>>>(a, b, c, m, k, n);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
