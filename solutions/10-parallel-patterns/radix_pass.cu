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
constexpr unsigned all_lanes = 0xffffffff;
constexpr int threads = digits, warps = threads / 32, rounds = tile_size / threads;

// The lanes whose digit is the same as ours. __match_any_sync gives that too, but takes longer the
// more different values there are, and here nearly all differ.
__device__ unsigned lanes_with(int digit) {
    unsigned same = all_lanes;
#pragma unroll
    for (int bit = 1; bit < digits; bit *= 2) {
        const unsigned have_it = __ballot_sync(all_lanes, digit & bit);
        same &= digit & bit ? have_it : ~have_it;
    }
    return same;
}

__global__ void scatter(const unsigned* in, unsigned* out, int n, int shift, const int* starts) {
    __shared__ int counts[warps][digits];
    __shared__ unsigned sorted[tile_size];
    __shared__ int distance[digits];
    const int t = threadIdx.x, lane = t % 32, warp = t / 32;
    const int first = blockIdx.x * tile_size, size = min(tile_size, n - first);

    // Each warp takes 512 neighbouring keys. Stand-ins past the end have the highest digit, so they
    // are sorted to the end of the tile and never stored.
    unsigned keys[rounds];
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
        const int i = (warp * rounds + round) * 32 + lane;
        keys[round] = i < size ? in[first + i] : 0xffffffff;
    }
    for (int w = 0; w < warps; ++w) counts[w][t] = 0;
    __syncthreads();

    // A key's rank is the number of its warp's earlier keys that have the same digit.
    int ranks[rounds];
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
        const int digit = digit_of(keys[round], shift);
        const unsigned same = lanes_with(digit);
        ranks[round] = counts[warp][digit] + __popc(same & ((1u << lane) - 1));
        __syncwarp();
        if (same >> lane == 1) counts[warp][digit] = ranks[round] + 1;  // The last of those lanes.
        __syncwarp();
    }
    __syncthreads();

    // Thread t looks after digit t. It turns each warp's count into that warp's place in the tile.
    int total = 0;
    for (int w = 0; w < warps; ++w) total += counts[w][t];
    int place = sum_before(total);
    distance[t] = starts[blockIdx.x * digits + t] - place;
    for (int w = 0; w < warps; ++w) {
        const int count = counts[w][t];
        counts[w][t] = place;
        place += count;
    }
    __syncthreads();

#pragma unroll
    for (int round = 0; round < rounds; ++round) {
        sorted[counts[warp][digit_of(keys[round], shift)] + ranks[round]] = keys[round];
    }
    __syncthreads();

    // Neighbours in the sorted tile mostly share a digit, so they are neighbours in `out` too.
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
        const int i = round * threads + t;
        if (i < size) out[i + distance[digit_of(sorted[i], shift)]] = sorted[i];
    }
}
// END YOUR WORK

// `in` and `out` are separate arrays of n keys. n is from 1 to 8,388,608, and `shift` is 0, 8, 16
// or 24. The keys are cut into tiles of 4096, and `starts[tile * 256 + digit]` is the index in
// `out` for that tile's first key with that digit. All are in device memory, and only `out` may
// change.
void sort_by_digit(const unsigned* in, unsigned* out, int n, int shift, const int* starts) {
    // BEGIN YOUR WORK
    scatter<<<(n + tile_size - 1) / tile_size, threads>>>(in, out, n, shift, starts);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
