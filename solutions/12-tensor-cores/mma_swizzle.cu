// The same product of halves, with the instructions that wmma is made of. c[i][j] is the dot
// product of a's row i and b's row j.
//
// The tiles are fetched for you, with asynchronous copies. You write the products, the stores, and
// the layout of a tile. For m = n = k = 2048, the target is 68 us on a modelled H100.
//
// Profile it:    ./warpschool profile mma_swizzle
// Grade it:      ./warpschool check mma_swizzle
// On a real GPU: nvcc -arch=native checks/mma_swizzle_main.cu && ./a.out
#include <cuda_pipeline.h>

#include "../cuda_check.h"
#include "../tensor_core.h"

// A block computes 128 x 128 elements of c. Its 4 warps stand in a square, and each has 64 x 64.
constexpr int side = 128, depth = 64, threads = 128, stages = 3;

// A tile has 128 rows of 64 halves, with room for `pitch` in each. `place_of` says where in its
// tile an element is kept. It must keep each group of eight together, and on a multiple of 16
// bytes.

// BEGIN YOUR WORK
constexpr int pitch = depth;

// A row is 128 bytes, so plain rows would all start in bank 0, and ldmatrix would take 8 passes for
// each matrix. Swapping a row's groups by its number gives any 8 rows 8 different groups of banks.
__device__ int place_of(int row, int col) {
    return row * pitch + (col ^ (row & 7) * 8);
}

// Adds one pair of tiles to this warp's sums, which are for rows from y and columns from x.
__device__ void add_products(float (&sums)[4][8][4], const __half* a_tile, const __half* b_tile,
                             int y, int x) {
    // A square of a is loaded as top left, bottom left, top right, bottom right. One of b is loaded
    // as top left, top right, bottom left, bottom right: mma wants its two parts of b in
    // neighbouring registers, and any other order costs moves.
    const int lane = threadIdx.x % 32;
    const int a_row = lane % 16, a_col = lane / 16 * 8;
    const int b_row = lane % 8 + lane / 16 * 8, b_col = lane / 8 % 2 * 8;
#pragma unroll
    for (int step = 0; step < depth; step += 16) {
        unsigned of_a[4][4], of_b[4][4];
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            load_matrices(of_a[i], a_tile + place_of(y + 16 * i + a_row, step + a_col));
            load_matrices(of_b[i], b_tile + place_of(x + 16 * i + b_row, step + b_col));
        }
        // A square of b is two of mma's operands: its top 8 rows, and its bottom 8.
#pragma unroll
        for (int i = 0; i < 4; ++i) {
#pragma unroll
            for (int j = 0; j < 4; ++j) {
                multiply_add(sums[i][2 * j], of_a[i], of_b[j][0], of_b[j][1]);
                multiply_add(sums[i][2 * j + 1], of_a[i], of_b[j][2], of_b[j][3]);
            }
        }
    }
}

// Stores this warp's sums. `corner` is the top left of its 64 x 64 elements, in rows of n floats.
__device__ void store_sums(const float (&sums)[4][8][4], float* corner, int n) {
    const int lane = threadIdx.x % 32;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
#pragma unroll
        for (int j = 0; j < 8; ++j) {
            float* pair = corner + (16 * i + lane / 4) * n + 8 * j + lane % 4 * 2;
            *reinterpret_cast<float2*>(pair) = make_float2(sums[i][j][0], sums[i][j][1]);
            *reinterpret_cast<float2*>(pair + 8 * n) = make_float2(sums[i][j][2], sums[i][j][3]);
        }
    }
}
// END YOUR WORK

// Starts to copy 128 rows of 64 halves, from a matrix whose rows have k.
__device__ void fetch(__half* tile, const __half* corner, int k) {
    const int col = threadIdx.x % 8 * 8;
#pragma unroll
    for (int first = 0; first < side; first += threads / 8) {
        const int row = first + threadIdx.x / 8;
        __pipeline_memcpy_async(tile + place_of(row, col), corner + row * k + col, 16);
    }
}

constexpr int stage_halves = 2 * side * pitch;

__global__ void __launch_bounds__(threads)
    multiply_tiles(const __half* a, const __half* b, float* c, int k, int n) {
    extern __shared__ __align__(128) __half tiles[];
    const int top = blockIdx.y * side, left = blockIdx.x * side, rounds = k / depth;
    const int warp = threadIdx.x / 32, y = warp / 2 * 64, x = warp % 2 * 64;
    const auto a_tile = [&](int round) { return tiles + round % stages * stage_halves; };
    const auto b_tile = [&](int round) { return a_tile(round) + side * pitch; };
    // A round past the end commits an empty group, so that the wait always counts the same.
    const auto start_round = [&](int round) {
        if (round < rounds) {
            fetch(a_tile(round), a + top * k + round * depth, k);
            fetch(b_tile(round), b + left * k + round * depth, k);
        }
        __pipeline_commit();
    };

    float sums[4][8][4] = {};
    for (int round = 0; round < stages - 1; ++round) start_round(round);
    for (int round = 0; round < rounds; ++round) {
        __pipeline_wait_prior(stages - 2);
        __syncthreads();
        add_products(sums, a_tile(round), b_tile(round), y, x);
        start_round(round + stages - 1);  // Into the tiles of the round before, which are now free.
    }
    store_sums(sums, c + (top + y) * n + left + x, n);
}

// a has m rows of k halves, b has n rows of k halves, and c has m rows of n floats. m and n are
// multiples of 128 and k of 64, up to 2048. All are from cudaMalloc, and stored row after row.
void multiply(const __half* a, const __half* b, float* c, int m, int k, int n) {
    // More than 48 KB of shared memory has to be asked for.
    constexpr int bytes = sizeof(__half) * stages * stage_halves;
    CUDA_CHECK(
        cudaFuncSetAttribute(multiply_tiles, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    multiply_tiles<<<dim3(n / side, m / side), threads, bytes>>>(a, b, c, k, n);
    CUDA_CHECK(cudaGetLastError());
}
