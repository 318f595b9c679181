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
// TODO: replace this with three kernels. One counts what each tile keeps, one scans those counts,
// and one stores each kept reading in its place.
__global__ void keep_in_any_order(const float* in, int n, float threshold, float* out, int* count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && in[i] > threshold) out[atomicAdd(count, 1)] = in[i];
}
// END YOUR WORK

// All four pointers are to device memory. `in` has n readings, and must stay as it is. n is from 1
// to 4,194,304. `out` has room for n: fill it from the start, and store how many you kept in
// `*count`. `scratch` is yours to use. It has room for 2 * n + 4096 ints, and holds junk.
void keep_above(const float* in, int n, float threshold, float* out, int* count, int* scratch) {
    // BEGIN YOUR WORK
    // TODO: launch your kernels. Keep the tiles' counts in `scratch`.
    CUDA_CHECK(cudaMemsetAsync(count, 0, sizeof(int)));
    keep_in_any_order<<<(n + 255) / 256, 256>>>(in, n, threshold, out, count);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
