// Multiply row-major matrices with cuBLAS, which takes every matrix to be column-major.
//
// One call of cublasSgemm is enough for each function. Copy nothing, allocate nothing, and write no
// kernel of your own.
//
// Grade it:      ./warpschool check row_major_gemm
// On a real GPU: nvcc checks/row_major_gemm_main.cu -lcublas && ./a.out
#include <cublas_v2.h>

#include "../cuda_check.h"
#include "cublas_check.h"

// A row-major matrix in device memory, which may be part of a wider one. The element at (row, col)
// is data[row * stride + col]. What lies between the end of a row and the next row is not yours.
struct Matrix {
    float* data;
    int rows, cols, stride;
};

// In both functions each size is from 1 to 300, the shapes fit together, and c holds junk. The
// inputs may still be on their way in `stream`. Queue your work there, and return without waiting
// for it. Other code uses the handle too, and may have left it on any stream.

// c = a times b.
void multiply(cublasHandle_t handle, Matrix a, Matrix b, Matrix c, cudaStream_t stream) {
    // BEGIN YOUR WORK
    // TODO: put the handle on the stream, and call cublasSgemm.
    // END YOUR WORK
}

// c = a times the transpose of b: c[i][j] is the dot product of a's row i and b's row j.
void multiply_by_transpose(cublasHandle_t handle, Matrix a, Matrix b, Matrix c,
                           cudaStream_t stream) {
    // BEGIN YOUR WORK
    // TODO: the same, with CUBLAS_OP_T for one of the matrices.
    // END YOUR WORK
}
