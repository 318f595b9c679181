// A scan across one block, ready to use.
#pragma once

// Gives each thread the sum of `value` over all the threads before it in its block. Thread 0 gets
// 0. The block must be one row of whole warps. This has barriers, so every thread must call it.
__device__ inline int sum_before(int value) {
    __shared__ int warp_totals[32];
    constexpr unsigned all_lanes = 0xffffffff;
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;

    int up_to_here = value;
    for (int distance = 1; distance < 32; distance *= 2) {
        const int earlier = __shfl_up_sync(all_lanes, up_to_here, distance);
        if (lane >= distance) up_to_here += earlier;
    }
    if (lane == 31) warp_totals[warp] = up_to_here;
    __syncthreads();

    int earlier_warps = lane < warp ? warp_totals[lane] : 0;
    for (int distance = 16; distance > 0; distance /= 2) {
        earlier_warps += __shfl_xor_sync(all_lanes, earlier_warps, distance);
    }
    __syncthreads();  // The next call writes `warp_totals` again.
    return earlier_warps + up_to_here - value;
}
