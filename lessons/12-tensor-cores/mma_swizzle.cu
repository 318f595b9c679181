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

// TODO: once the results are right, profile it, and then swizzle the tile.
__device__ int place_of(int row, int col) {
    return row * pitch + col;
}

// Adds one pair of tiles to this warp's sums, which are for rows from y and columns from x.
// sums[i][j] is the 16 x 8 piece whose corner is 16 * i rows down and 8 * j columns across.
__device__ void add_products(float (&sums)[4][8][4], const __half* a_tile, const __half* b_tile,
                             int y, int x) {
    // TODO: for each 16 columns of the tiles, call load_matrices for rows y to y + 63 of a_tile and
    // rows x to x + 63 of b_tile. Then call multiply_add for each of the 32 pieces.
}

// Stores this warp's sums. `corner` is the top left of its 64 x 64 elements, in rows of n floats.
__device__ void store_sums(const float (&sums)[4][8][4], float* corner, int n) {
    // TODO: store this lane's four floats of each piece.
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
