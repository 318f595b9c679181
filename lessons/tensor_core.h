// Three instructions for tensor cores, which CUDA C++ has no functions for. They need sm_80 or
// later. All 32 lanes of a warp must call each together. Lesson 12 has pictures of who holds what.
//
// Each `unsigned` is a register that holds two neighbouring halves.
#pragma once

#include <cuda_fp16.h>

// ldmatrix: loads four matrices of 8 x 8 halves from shared memory, one into each of `to`.
//
// Lanes 0 to 7 each give the address of one row of the first matrix, lanes 8 to 15 of the second,
// and so on. A row is 16 bytes, and its address must be a multiple of 16. Of each matrix, lane L
// gets the two halves in row L / 4 that start at column L % 4 * 2.
__device__ inline void load_matrices(unsigned (&to)[4], const __half* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
                 : "memory");
}

// The same, but each of the four matrices is transposed on its way.
__device__ inline void load_matrices_transposed(unsigned (&to)[4], const __half* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
                 : "memory");
}

// mma.sync: for 16 rows of a and 8 rows of b, each of 16 halves, adds the dot product of a's row i
// and b's row j to element (i, j) of a 16 x 8 matrix of floats.
//
// The four of `a` are its top left, bottom left, top right and bottom right 8 x 8, and the two of b
// are its left and right, all as `load_matrices` gives them. Lane L's sums[0] and sums[1] are in
// row L / 4 from column L % 4 * 2, and its sums[2] and sums[3] are 8 rows below those.
__device__ inline void multiply_add(float (&sums)[4], const unsigned (&a)[4], unsigned b_left,
                                    unsigned b_right) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_left), "r"(b_right));
}

// Rounds two floats to halves, and puts them in one register.
__device__ inline unsigned two_halves(float first, float second) {
    const __half2_raw pair = __floats2half2_rn(first, second);
    return pair.x | static_cast<unsigned>(pair.y) << 16;
}
