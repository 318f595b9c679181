// Multiply a matrix of weights by a vector, which is most of what a language model does.
//
// This code is right, and already near the peak of device memory. The only way on is to move fewer
// bytes. For 8192 rows of 4096 weights, the target is 36 us on a modelled H100.
//
// Every weight is a number that a __half holds exactly. The elements of x are not: they have all of
// a float's digits, and may be as large as 1,000,000. The results must be as good as float
// arithmetic makes them.
//
// Profile it:    ./warpschool profile mixed_precision
// Grade it:      ./warpschool check mixed_precision
// On a real GPU: nvcc -arch=native checks/mixed_precision_main.cu && ./a.out
#include <cuda_fp16.h>

#include "../cuda_check.h"

// How a weight is stored. The provided `main` converts each float to this type.
// BEGIN YOUR WORK
// TODO: store the weights in half precision.
using Weight = float;

// TODO: load several halves at a time. Think about which type each product and each sum should
// have.
__global__ void multiply_rows(const Weight* weights, const float* x, float* y, int rows, int cols) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    float sum = 0;
    for (int col = 4 * lane; col < cols; col += 4 * 32) {
        const float4 w = *reinterpret_cast<const float4*>(weights + row * cols + col);
        const float4 four = *reinterpret_cast<const float4*>(x + col);
        sum += w.x * four.x + w.y * four.y + w.z * four.z + w.w * four.w;
    }
    for (int distance = 16; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    }
    if (lane == 0) y[row] = sum;
}
// END YOUR WORK

// `weights` has from 1 to 8192 rows of `cols`, which is a multiple of 8 from 8 to 4096. x has
// `cols` floats and y has `rows`. All are from cudaMalloc, and only y may change.
void multiply(const Weight* weights, const float* x, float* y, int rows, int cols) {
    // BEGIN YOUR WORK
    // TODO: change this only if you change how the rows are shared out.
    constexpr int rows_per_block = 4;
    const int blocks = (rows + rows_per_block - 1) / rows_per_block;
    multiply_rows<<<blocks, 32 * rows_per_block>>>(weights, x, y, rows, cols);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
