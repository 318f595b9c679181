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
// A block computes 128 x 128 elements of c, and each of its threads 8 x 8 of those.
constexpr int side = 128, patch = 8, depth = 8;
constexpr int patches_across = side / patch, threads = patches_across * patches_across;

// Two blocks fit on a multiprocessor only if a thread takes at most 128 registers.
__global__ void __launch_bounds__(threads, 2)
    multiply_patches(const float* a, const float* b, float* c, int m, int k, int n) {
    __shared__ float a_tile[side][depth];
    __shared__ float b_tile[depth][side];
    const int top = blockIdx.y * side, left = blockIdx.x * side;
    const int y = threadIdx.x / patches_across * patch, x = threadIdx.x % patches_across * patch;

    float sums[patch][patch] = {};
    for (int start = 0; start < k; start += depth) {
        // What a thread fetches has nothing to do with its patch: neighbours fetch neighbours.
#pragma unroll
        for (int first = 0; first < side * depth; first += threads) {
            const int cell = first + threadIdx.x;
            const int a_row = top + cell / depth, a_col = start + cell % depth;
            const int b_row = start + cell / side, b_col = left + cell % side;
            a_tile[cell / depth][cell % depth] =
                a_row < m && a_col < k ? a[a_row * k + a_col] : 0.0f;
            b_tile[cell / side][cell % side] = b_row < k && b_col < n ? b[b_row * n + b_col] : 0.0f;
        }
        __syncthreads();

        // 16 loads feed 64 multiply-adds.
#pragma unroll
        for (int step = 0; step < depth; ++step) {
            float from_a[patch], from_b[patch];
            for (int i = 0; i < patch; ++i) from_a[i] = a_tile[y + i][step];
            for (int j = 0; j < patch; ++j) from_b[j] = b_tile[step][x + j];
            for (int i = 0; i < patch; ++i) {
                for (int j = 0; j < patch; ++j) sums[i][j] += from_a[i] * from_b[j];
            }
        }
        __syncthreads();
    }

    // The loops have fixed lengths, with the guard inside, so that `sums` stays in registers.
#pragma unroll
    for (int i = 0; i < patch; ++i) {
#pragma unroll
        for (int j = 0; j < patch; ++j) {
            const int row = top + y + i, col = left + x + j;
            if (row < m && col < n) c[row * n + col] = sums[i][j];
        }
    }
}
// END YOUR WORK

// a has m rows of k floats, b has k rows of n, and c has m rows of n. m and n are from 1 to 2048,
// and k is from 1 to 1024. All are from cudaMalloc, and stored row after row. c holds junk, and a
// and b must stay as they are.
void multiply(const float* a, const float* b, float* c, int m, int k, int n) {
    // BEGIN YOUR WORK
    const dim3 grid((n + side - 1) / side, (m + side - 1) / side);
    multiply_patches<<<grid, threads>>>(a, b, c, m, k, n);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
