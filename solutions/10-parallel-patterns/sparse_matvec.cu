// Multiply a sparse matrix by a vector: y[row] is the sum of that row's values, each times the
// element of x in its column.
//
// This code is right, and slow. The graded matrix has 32,768 rows and columns. A row has about 100
// values on average, but many have none and a few have 2,048. The target is 34 us on a modelled
// H100.
//
// Profile it:    ./warpschool profile sparse_matvec
// Grade it:      ./warpschool check sparse_matvec
// On a real GPU: nvcc -arch=native checks/sparse_matvec_main.cu && ./a.out
#include "../cuda_check.h"

// Compressed sparse rows (CSR). Row r's entries are those from row_start[r] up to, but not
// including, row_start[r + 1]. The three arrays are in device memory.
struct SparseMatrix {
    int rows;
    const int* row_start;
    const int* columns;
    const float* values;
};

// BEGIN YOUR WORK
constexpr int threads = 128, rows_per_block = threads / 32;

// A warp takes a row. Its loads are coalesced, and the longest row is 64 steps long, not 2,048.
__global__ void multiply_rows(SparseMatrix matrix, const float* x, float* y) {
    const int row = blockIdx.x * rows_per_block + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (row >= matrix.rows) return;  // The whole warp leaves, so no shuffle misses a lane.

    // Each step is two loads in a row: the column, then x. Unrolling lets several steps overlap.
    const int end = matrix.row_start[row + 1];
    float sum = 0;
#pragma unroll 8
    for (int i = matrix.row_start[row] + lane; i < end; i += 32) {
        sum += matrix.values[i] * x[matrix.columns[i]];
    }
    for (int distance = 16; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    }
    if (lane == 0) y[row] = sum;  // An empty row gets its 0 here too.
}
// END YOUR WORK

// The matrix is square, with from 1 to 32,768 rows and from 0 to 2,048 entries in a row. x and y
// are in device memory. y starts out holding junk, and nothing else may change.
void multiply(SparseMatrix matrix, const float* x, float* y) {
    // BEGIN YOUR WORK
    multiply_rows<<<(matrix.rows + rows_per_block - 1) / rows_per_block, threads>>>(matrix, x, y);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
