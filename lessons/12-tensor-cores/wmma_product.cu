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
// TODO: load the fragments from tiles in shared memory, which have zeros beyond the matrices'
// edges.
// TODO: store only the part of a fragment that lies inside c.
// TODO: for the target, give each warp several fragments of c, and pad the tiles.
__global__ void multiply_fragments(const __half* a, const __half* b, float* c, int m, int k,
                                   int n) {
    const int row = blockIdx.y * 16, col = blockIdx.x * 16;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> of_a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> of_b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    wmma::fill_fragment(sums, 0.0f);
    for (int start = 0; start < k; start += 16) {
        wmma::load_matrix_sync(of_a, a + row * k + start, k);
        wmma::load_matrix_sync(of_b, b + col * k + start, k);
        wmma::mma_sync(sums, of_a, of_b, sums);
    }
    wmma::store_matrix_sync(c + row * n + col, sums, n, wmma::mem_row_major);
}
// END YOUR WORK

// a has m rows of k halves, b has n rows of k halves, and c has m rows of n floats. m and n are
// from 1 to 2048, and k is up to 1024. k and n are multiples of 8. All are from cudaMalloc, and
// stored row after row. c holds junk, and a and b must stay as they are.
void multiply(const __half* a, const __half* b, float* c, int m, int k, int n) {
    // BEGIN YOUR WORK
    // TODO: launch a block of several warps for each of your tiles.
    multiply_fragments<<<dim3((n + 15) / 16, (m + 15) / 16), 32>>>(a, b, c, m, k, n);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
