// Count how often each of the 256 values of a byte occurs in an array.
//
// Start with atomic additions straight to `counts`. Then let each block count privately, in shared
// memory, and add its counts to the global ones at the end. That pays only if a block counts many
// more bytes than there are bins. On 262,144 bytes, and a device with 4 multiprocessors, the checks
// want several blocks, coalesced loads, and at most one global atomic for every 8 bytes. A block's
// threads must divide its bytes among themselves.
//
// Grade it:      ./warpschool check histogram
// On a real GPU: nvcc checks/histogram_main.cu -o histogram && ./histogram
#include "../cuda_check.h"

constexpr int bins = 256;

// BEGIN YOUR WORK
__global__ void count_bytes(const unsigned char* data, int n, unsigned* counts) {
    __shared__ unsigned block_counts[bins];
    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) block_counts[bin] = 0;
    __syncthreads();  // No count is wiped after another thread has begun adding to it.

    // The block's threads still meet in these bins, so the additions are still atomic. Unrolling
    // gives each thread several loads in flight.
    const int stride = gridDim.x * blockDim.x;
#pragma unroll 8
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
        atomicAdd(&block_counts[data[i]], 1u);
    }
    __syncthreads();  // No count is passed on until it is complete.

    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) {
        atomicAdd(&counts[bin], block_counts[bin]);
    }
}
// END YOUR WORK

// `data` points to n bytes and `counts` to `bins` numbers, in device memory, and the data stays
// there. `counts` starts out holding junk. n is from 0 to 1,000,000.
void histogram(const unsigned char* data, int n, unsigned* counts) {
    // BEGIN YOUR WORK
    // Not in the kernel: no barrier could keep one block from adding before another had cleared.
    CUDA_CHECK(cudaMemset(counts, 0, bins * sizeof(unsigned)));
    if (n == 0) return;

    // Each block costs 256 global atomics, so give it many times that number of bytes.
    constexpr int threads = 256;
    constexpr int bytes_per_block = 16384;
    count_bytes<<<(n + bytes_per_block - 1) / bytes_per_block, threads>>>(data, n, counts);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
