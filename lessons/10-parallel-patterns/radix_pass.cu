// One pass of a radix sort: order the keys by one digit of 8 bits. Keys with the same digit must
// stay in the order that they came, which is called being stable.
//
// The counting and the scan are done for you, and you write the scatter. This code groups the keys
// rightly, but is not stable. Mend that. Then, for 8,388,608 keys, the target is 70 us on a
// modelled H100.
//
// Profile it:    ./warpschool profile radix_pass
// Grade it:      ./warpschool check radix_pass
// On a real GPU: nvcc -arch=native checks/radix_pass_main.cu && ./a.out
#include "../cuda_check.h"
#include "block_scan.h"

constexpr int digits = 256, tile_size = 4096;

__host__ __device__ inline int digit_of(unsigned key, int shift) {
    return key >> shift & (digits - 1);
}

// BEGIN YOUR WORK
constexpr int threads = digits;

// TODO: give each key a place that does not depend on which thread runs first.
// TODO: for the target, sort the tile in shared memory, and only then store it.
__global__ void scatter(const unsigned* in, unsigned* out, int n, int shift, const int* starts) {
    __shared__ int next[digits];
    next[threadIdx.x] = starts[blockIdx.x * digits + threadIdx.x];
    __syncthreads();
    const int first = blockIdx.x * tile_size, end = min(first + tile_size, n);
    for (int i = first + threadIdx.x; i < end; i += threads) {
        out[atomicAdd(&next[digit_of(in[i], shift)], 1)] = in[i];
    }
}
// END YOUR WORK

// `in` and `out` are separate arrays of n keys. n is from 1 to 8,388,608, and `shift` is 0, 8, 16
// or 24. The keys are cut into tiles of 4096, and `starts[tile * 256 + digit]` is the index in
// `out` for that tile's first key with that digit. All are in device memory, and only `out` may
// change.
void sort_by_digit(const unsigned* in, unsigned* out, int n, int shift, const int* starts) {
    // BEGIN YOUR WORK
    // TODO: change this only if you change the shape of a block.
    scatter<<<(n + tile_size - 1) / tile_size, threads>>>(in, out, n, shift, starts);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
