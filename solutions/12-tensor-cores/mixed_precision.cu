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
using Weight = __half;

// Only the storage is in half precision. Each weight becomes a float before it meets x, so no
// product can overflow and no sum can stall.
__global__ void multiply_rows(const Weight* weights, const float* x, float* y, int rows, int cols) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;

    // Eight halves are 16 bytes. The alignment lets the compiler load them with one instruction.
    struct alignas(16) Eight {
        __half2 pairs[4];
    };
    float sum = 0;
#pragma unroll 4
    for (int col = 8 * lane; col < cols; col += 8 * 32) {
        const Eight eight = *reinterpret_cast<const Eight*>(weights + row * cols + col);
#pragma unroll
        for (int half = 0; half < 2; ++half) {
            const float4 four = *reinterpret_cast<const float4*>(x + col + 4 * half);
            const float2 low = __half22float2(eight.pairs[2 * half]);
            const float2 high = __half22float2(eight.pairs[2 * half + 1]);
            sum += low.x * four.x + low.y * four.y + high.x * four.z + high.y * four.w;
        }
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
    constexpr int rows_per_block = 4;
    const int blocks = (rows + rows_per_block - 1) / rows_per_block;
    multiply_rows<<<blocks, 32 * rows_per_block>>>(weights, x, y, rows, cols);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
