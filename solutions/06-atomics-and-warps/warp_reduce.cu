// Add up an array. Each warp sums its threads' values with shuffles, and then makes at most one
// atomic addition. Shared memory is not needed, and may carry no more than the warps' sums.
//
// This time you write only the kernel, and someone else launches it:
//
//     add_up<<<(n + threads - 1) / threads, threads>>>(values, n, total);
//
// `threads` is anything from 1 to 1024, so a block's last warp may have fewer than 32 lanes. A mask
// from __activemask() is allowed here, but the lesson says why not to make a habit of it.
//
// Grade it:      ./warpschool check warp_reduce
// On a real GPU: nvcc checks/warp_reduce_main.cu -o warp_reduce && ./warp_reduce
#include "../cuda_check.h"

constexpr int warp_size = 32;

// BEGIN YOUR WORK
// Gives lane 0 the sum of `value` over a warp of `lanes` threads, all of which must call it.
__device__ int warp_sum(int value, int lane, int lanes) {
    const unsigned mask = 0xffffffffu >> (warp_size - lanes);
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
        // Every lane shuffles, since others need its value. What comes from no lane is ignored.
        const int other = __shfl_down_sync(mask, value, distance);
        if (lane + distance < lanes) value += other;
    }
    return value;
}
// END YOUR WORK

// `values` points to n ints, each from -1000 to 10,000, and n is from 1 to 100,000. `total` points
// to one int, which starts at 0 and must end as their sum.
__global__ void add_up(const int* values, int n, int* total) {
    // BEGIN YOUR WORK
    const int t = threadIdx.x, threads = blockDim.x;
    const int i = blockIdx.x * threads + t;
    const int lane = t % warp_size;
    const int lanes = min(warp_size, threads - (t - lane));

    // A thread past the end of the array stays for the shuffles, and brings a 0.
    const int sum = warp_sum(i < n ? values[i] : 0, lane, lanes);

    // Atomics on one address in global memory queue up, so the block makes only one.
    __shared__ int block_total;
    if (t == 0) block_total = 0;
    __syncthreads();
    if (lane == 0) atomicAdd(&block_total, sum);
    __syncthreads();
    if (t == 0) atomicAdd(total, block_total);
    // END YOUR WORK
}
