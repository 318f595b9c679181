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
constexpr int side = 128, patch = 8, depth = 16, threads = 256;

// Four elements of a row, from a column that is a multiple of 4, with zeros beyond the edges. Every
// row starts on a multiple of 16 bytes only if the rows' length is a multiple of 4.
__device__ float4 load_four(const float* matrix, int rows, int cols, int row, int col) {
    if (row >= rows || col >= cols) return make_float4(0, 0, 0, 0);
    const float* from = matrix + row * cols + col;
    if (cols % 4 == 0) return *reinterpret_cast<const float4*>(from);
    return make_float4(from[0], col + 1 < cols ? from[1] : 0, col + 2 < cols ? from[2] : 0,
                       col + 3 < cols ? from[3] : 0);
}

__device__ void store_four(float* matrix, int rows, int cols, int row, int col, const float* four) {
    if (row >= rows || col >= cols) return;
    float* to = matrix + row * cols + col;
    if (cols % 4 == 0) {
        *reinterpret_cast<float4*>(to) = make_float4(four[0], four[1], four[2], four[3]);
        return;
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) {
        if (col + j < cols) to[j] = four[j];
    }
}

// A patch is two runs of four, half a tile apart. So neighbouring threads read neighbouring
// float4s, which lie in different banks.
__device__ void read_patch(float (&to)[patch], const float* line, int first) {
    *reinterpret_cast<float4*>(to) = *reinterpret_cast<const float4*>(line + first);
    *reinterpret_cast<float4*>(to + 4) = *reinterpret_cast<const float4*>(line + first + side / 2);
}

__global__ void __launch_bounds__(threads, 2)
    multiply_patches(const float* a, const float* b, float* c, int m, int k, int n) {
    // a's tile is transposed, so that a patch's rows are neighbours. The padding spreads the stores
    // that fill it over all the banks, and keeps each line aligned.
    __shared__ alignas(16) float a_tile[depth][side + 4];
    __shared__ alignas(16) float b_tile[depth][side];
    const int t = threadIdx.x, top = blockIdx.y * side, left = blockIdx.x * side;
    const int y = t / 16 * 4, x = t % 16 * 4;

    float sums[patch][patch] = {};
    for (int start = 0; start < k; start += depth) {
        // All the loads go out before the first store waits for one.
        float4 of_a[depth / 8], of_b[depth / 8];
#pragma unroll
        for (int part = 0; part < depth / 8; ++part) {
            of_a[part] = load_four(a, m, k, top + t / 2, start + 8 * part + t % 2 * 4);
            of_b[part] = load_four(b, k, n, start + 8 * part + t / 32, left + t % 32 * 4);
        }
#pragma unroll
        for (int part = 0; part < depth / 8; ++part) {
            const int step = 8 * part + t % 2 * 4;
            a_tile[step][t / 2] = of_a[part].x;
            a_tile[step + 1][t / 2] = of_a[part].y;
            a_tile[step + 2][t / 2] = of_a[part].z;
            a_tile[step + 3][t / 2] = of_a[part].w;
            *reinterpret_cast<float4*>(&b_tile[8 * part + t / 32][t % 32 * 4]) = of_b[part];
        }
        __syncthreads();

        // 4 loads feed 64 multiply-adds.
#pragma unroll
        for (int step = 0; step < depth; ++step) {
            alignas(16) float from_a[patch], from_b[patch];
            read_patch(from_a, a_tile[step], y);
            read_patch(from_b, b_tile[step], x);
            for (int i = 0; i < patch; ++i) {
                for (int j = 0; j < patch; ++j) sums[i][j] += from_a[i] * from_b[j];
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < patch; ++i) {
        const int row = top + y + i / 4 * (side / 2) + i % 4;
        store_four(c, m, n, row, left + x, sums[i]);
        store_four(c, m, n, row, left + x + side / 2, sums[i] + 4);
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
