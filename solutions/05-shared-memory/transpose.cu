// Transpose a matrix: what `in` holds at row r, column c, `out` must hold at row c, column r.
//
// Done directly, either the loads or the stores run down a column. Pass each square of 32 x 32
// elements through shared memory, so that both run along rows. The checks allow a quarter more
// sectors than the matrix fills, each way, and no bank conflicts.
//
// Grade it:      ./warpschool check transpose
// On a real GPU: nvcc checks/transpose_main.cu -o transpose && ./transpose
#include "../cuda_check.h"

constexpr int side = 32;

// BEGIN YOUR WORK
// Each thread moves four elements, so it has four loads in flight. With a thread for each element,
// the kernel would spend most of its time waiting.
constexpr int block_rows = 8;

__global__ void transpose_tiles(const float* in, float* out, int rows, int cols) {
    // The spare column moves each row on by one bank, so a column lies in 32 different banks.
    __shared__ float tile[side][side + 1];
    const int x = threadIdx.x;
    const int top = blockIdx.y * side, left = blockIdx.x * side;

    for (int first = 0; first < side; first += block_rows) {
        const int y = first + threadIdx.y;
        if (top + y < rows && left + x < cols) tile[y][x] = in[(top + y) * cols + left + x];
    }
    __syncthreads();

    // The square's corner swaps its row and column, but x still runs along a row of `out`. So
    // the element that a thread stores is not the one that it loaded, and it needs a new guard.
    for (int first = 0; first < side; first += block_rows) {
        const int y = first + threadIdx.y;
        if (left + y < cols && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
    }
}
// END YOUR WORK

// `in` has `rows` rows of `cols` floats, and `out` has `cols` rows of `rows` floats. Both are
// stored row after row in device memory, and the data stays there. Sizes are from 0 to 10,000, and
// there are at most 200,000 elements.
void transpose(const float* in, float* out, int rows, int cols) {
    if (rows == 0 || cols == 0) return;
    // BEGIN YOUR WORK
    const dim3 block(side, block_rows);
    const dim3 grid((cols + side - 1) / side, (rows + side - 1) / side);
    transpose_tiles<<<grid, block>>>(in, out, rows, cols);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
