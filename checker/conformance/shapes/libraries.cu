// Races that go through CUB and Thrust are the program's. Those within their own kernels are not.
#include <cooperative_groups.h>
#include <thrust/execution_policy.h>
#include <thrust/unique.h>

#include <cub/block/block_reduce.cuh>

#include "shapes.h"

#define KERNEL_PARAMETERS int* data
void run(void (*kernel)(int*)) {
    Kit kit;
    kernel<<<1, N>>>(kit.d);
}

KERNEL_SHAPE(storage_reused_without_a_barrier) {
    using Reduce = cub::BlockReduce<int, N>;
    __shared__ Reduce::TempStorage storage;
    const int first = Reduce(storage).Sum(data[threadIdx.x]);
    const int second = Reduce(storage).Sum(data[threadIdx.x] + 1);  // <- thread-race
    if (threadIdx.x == 0) *data = first + second;
}

SHAPE(unique_in_place) {
    const int count = 30000;
    int* keys;
    cudaMallocManaged(&keys, count * sizeof(int));
    for (int i = 0; i < count; ++i) keys[i] = i / 6;
    assert(thrust::unique(thrust::device, keys, keys + count) == keys + count / 6);
    for (int i = 0; i < count / 6; ++i) assert(keys[i] == i);
    cudaFree(keys);
}

__global__ void meet_everyone();
SHAPE(syncs_the_grid_in_a_plain_launch) { meet_everyone<<<2, 32>>>(), cudaDeviceSynchronize(); }
__global__ void meet_everyone() { cooperative_groups::this_grid().sync(); }  // <- crash
