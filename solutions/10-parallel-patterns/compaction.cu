// Keep the readings that are above a threshold, side by side and in the order that they came.
//
// This code keeps the right readings, in whatever order the threads happen to run. Mend that. Then,
// for 4,194,304 readings, the target is 34 us on a modelled H100, for all of your kernels together.
//
// Profile it:    ./warpschool profile compaction
// Grade it:      ./warpschool check compaction
// On a real GPU: nvcc -arch=native checks/compaction_main.cu && ./a.out
#include "../cuda_check.h"
#include "block_scan.h"

// BEGIN YOUR WORK
constexpr unsigned all_lanes = 0xffffffff;
constexpr int threads = 256, rounds = 16, tile_size = threads * rounds;
constexpr int most_tiles = 1024;

// A warp takes 16 rows of 32 neighbouring readings, so its loads are coalesced and its rounds are
// in order. A place past the end gets the threshold itself, which is never kept.
__device__ int load_and_count(float (&values)[rounds], const float* in, int n, float threshold) {
    const int first = blockIdx.x * tile_size + threadIdx.x / 32 * 32 * rounds + threadIdx.x % 32;
    int kept = 0;
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
        const int i = first + 32 * round;
        values[round] = i < n ? in[i] : threshold;
        kept += values[round] > threshold;
    }
    return kept;
}

__global__ void count_tiles(const float* in, int n, float threshold, int* counts) {
    float values[rounds];
    const int kept = load_and_count(values, in, n, threshold);
    const int before = sum_before(kept);
    if (threadIdx.x == threads - 1) counts[blockIdx.x] = before + kept;
}

// One block turns each tile's count into the place where that tile starts.
__global__ void scan_counts(int* counts, int tiles, int* count) {
    const int tile = threadIdx.x;
    const int kept = tile < tiles ? counts[tile] : 0;
    const int before = sum_before(kept);
    if (tile < tiles) counts[tile] = before;
    if (tile == most_tiles - 1) *count = before + kept;
}

// Reading the input again moves fewer bytes than storing a flag or a place for each reading would.
__global__ void scatter(const float* in, int n, float threshold, const int* starts, float* out) {
    float values[rounds];
    const int before = sum_before(load_and_count(values, in, n, threshold));
    // What comes before lane 0 is what all the earlier warps keep.
    int place = starts[blockIdx.x] + __shfl_sync(all_lanes, before, 0);
    const unsigned lower_lanes = (1u << threadIdx.x % 32) - 1;
#pragma unroll
    for (const float value : values) {
        const unsigned keepers = __ballot_sync(all_lanes, value > threshold);
        if (value > threshold) out[place + __popc(keepers & lower_lanes)] = value;
        place += __popc(keepers);
    }
}
// END YOUR WORK

// All four pointers are to device memory. `in` has n readings, and must stay as it is. n is from 1
// to 4,194,304. `out` has room for n: fill it from the start, and store how many you kept in
// `*count`. `scratch` is yours to use. It has room for 2 * n + 4096 ints, and holds junk.
void keep_above(const float* in, int n, float threshold, float* out, int* count, int* scratch) {
    // BEGIN YOUR WORK
    const int tiles = (n + tile_size - 1) / tile_size;
    count_tiles<<<tiles, threads>>>(in, n, threshold, scratch);
    scan_counts<<<1, most_tiles>>>(scratch, tiles, count);
    scatter<<<tiles, threads>>>(in, n, threshold, scratch, out);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
