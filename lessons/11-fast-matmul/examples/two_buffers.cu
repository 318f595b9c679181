// One block adds up four rows, back to front, and fetches each row while it uses the one before.
//
// Run it: ./warpschool run lessons/11-fast-matmul/examples/two_buffers.cu -arch=sm_90
#include <cuda_pipeline.h>

#include "../../device_array.h"

constexpr int threads = 64, rounds = 4;

__global__ void add_reversed(const int* in, int* out) {
    __shared__ int buffers[2][threads];
    const int t = threadIdx.x;
    const auto start_round = [&](int round) {
        __pipeline_memcpy_async(&buffers[round % 2][t], &in[round * threads + t], sizeof(int));
        __pipeline_commit();
    };

    int sum = 0;
    start_round(0);
    for (int round = 0; round < rounds; ++round) {
#ifndef NO_WAIT
        __pipeline_wait_prior(0);
#endif
        __syncthreads();
        if (round + 1 < rounds) start_round(round + 1);
        sum += buffers[round % 2][threads - 1 - t];
    }
    out[t] = sum;
}

int main() {
    const DeviceArray<int> in(size_t{rounds} * threads, 1), out(threads, 0);
    add_reversed<<<1, threads>>>(in.data(), out.data());
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
}
