// Multiply matrices of halves on the tensor cores, with sums in float. c[i][j] is the dot product
// of a's row i and b's row j, so this is a times the transpose of b.
//
// This code gives each warp one fragment of c, straight from global memory, and goes wrong unless
// every size is a multiple of 16. Make it right for all sizes. Then, for m = n = 2048 and k = 1024,
// the target is 80 us on a modelled H100. Ordinary float arithmetic would need 128 us at its peak.
//
// Profile it:    ./warpschool profile wmma_product
// Grade it:      ./warpschool check wmma_product
// On a real GPU: nvcc -arch=native checks/wmma_product_main.cu && ./a.out
#include <mma.h>

#include "../cuda_check.h"

namespace wmma = nvcuda::wmma;

// BEGIN YOUR WORK
// A block computes 128 x 128 elements of c. Its 8 warps stand in 2 rows of 4, and each has 4 x 2
// fragments, so 6 loads of a fragment feed 8 products.
constexpr int side = 128, depth = 64, threads = 256, down = 4, across = 2;
// Eight spare halves move each row on by four banks, and keep it on a multiple of 16 bytes.
constexpr int pitch = depth + 8;

// Zeros beyond the edges add nothing, so the fragments never need to know the matrix's size.
__device__ void fill(__half (&tile)[side][pitch], const __half* matrix, int rows, int k, int top,
                     int start) {
#pragma unroll
    for (int first = 0; first < side * depth; first += 8 * threads) {
        const int cell = first + 8 * threadIdx.x, y = cell / depth, x = cell % depth;
        uint4 eight = {};
        if (top + y < rows && start + x < k) {
            eight = *reinterpret_cast<const uint4*>(matrix + (top + y) * k + start + x);
        }
        *reinterpret_cast<uint4*>(&tile[y][x]) = eight;
    }
}

__global__ void __launch_bounds__(threads, 2)
    multiply_fragments(const __half* a, const __half* b, float* c, int m, int k, int n) {
    __shared__ alignas(32) __half a_tile[side][pitch], b_tile[side][pitch];
    __shared__ alignas(32) float staging[threads / 32][16][16];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int top = blockIdx.y * side, left = blockIdx.x * side;
    const int y = warp / 4 * down * 16, x = warp % 4 * across * 16;

    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[down][across];
    for (auto& row : sums) {
        for (auto& sum : row) wmma::fill_fragment(sum, 0.0f);
    }
    for (int start = 0; start < k; start += depth) {
        fill(a_tile, a, m, k, top, start);
        fill(b_tile, b, n, k, left, start);
        __syncthreads();
#pragma unroll
        for (int step = 0; step < depth; step += 16) {
            // A row of b is a column of the matrix that we multiply by, so to wmma it is col_major.
            wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> of_a[down];
            wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> of_b[across];
            for (int i = 0; i < down; ++i)
                wmma::load_matrix_sync(of_a[i], &a_tile[y + 16 * i][step], pitch);
            for (int j = 0; j < across; ++j)
                wmma::load_matrix_sync(of_b[j], &b_tile[x + 16 * j][step], pitch);
            for (int i = 0; i < down; ++i) {
                for (int j = 0; j < across; ++j)
                    wmma::mma_sync(sums[i][j], of_a[i], of_b[j], sums[i][j]);
            }
        }
        __syncthreads();
    }

    // A fragment is stored whole or not at all. One that hangs over an edge goes by way of shared
    // memory. The whole warp takes the same branch, as wmma requires.
#pragma unroll
    for (int i = 0; i < down; ++i) {
#pragma unroll
        for (int j = 0; j < across; ++j) {
            const int row = top + y + 16 * i, col = left + x + 16 * j;
            if (row + 16 <= m && col + 16 <= n) {
                wmma::store_matrix_sync(c + row * n + col, sums[i][j], n, wmma::mem_row_major);
                continue;
            }
            wmma::store_matrix_sync(staging[warp][0], sums[i][j], 16, wmma::mem_row_major);
            __syncwarp();
            for (int cell = lane; cell < 16 * 16; cell += 32) {
                const int dy = cell / 16, dx = cell % 16;
                if (row + dy < m && col + dx < n)
                    c[(row + dy) * n + col + dx] = staging[warp][dy][dx];
            }
            __syncwarp();
        }
    }
}
// END YOUR WORK

// a has m rows of k halves, b has n rows of k halves, and c has m rows of n floats. m and n are
// from 1 to 2048, and k is up to 1024. k and n are multiples of 8. All are from cudaMalloc, and
// stored row after row. c holds junk, and a and b must stay as they are.
void multiply(const __half* a, const __half* b, float* c, int m, int k, int n) {
    // BEGIN YOUR WORK
    const dim3 grid((n + side - 1) / side, (m + side - 1) / side);
    multiply_fragments<<<grid, threads>>>(a, b, c, m, k, n);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
