// Timing for the programs that measure kernels on a real GPU.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "cuda_check.h"

// Reads an array of zeros that is larger than the L2 cache, which pushes out what was there.
static __global__ void empty_the_cache(int4* zeros) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (zeros[i].x != 0) zeros[i].y = 1;
}

// The median of 21 timings, each of which starts with nothing in the cache. Emptying it takes about
// 80 us, and is done `sweeps` times. Meanwhile the host can queue the work.
template <class Work>
float median_microseconds(Work work, int sweeps = 1) {
    constexpr int count = 1 << 24;
    int4* zeros = nullptr;
    cudaEvent_t start = nullptr, stop = nullptr;
    CUDA_CHECK(cudaMalloc(&zeros, count * sizeof(int4)));
    CUDA_CHECK(cudaMemset(zeros, 0, count * sizeof(int4)));
    CUDA_CHECK(cudaEventCreate(&start));
    CUDA_CHECK(cudaEventCreate(&stop));
    std::array<float, 21> milliseconds{};
    for (float& taken : milliseconds) {
        for (int sweep = 0; sweep < sweeps; ++sweep) empty_the_cache<<<count / 256, 256>>>(zeros);
        CUDA_CHECK(cudaEventRecord(start));
        work();
        CUDA_CHECK(cudaEventRecord(stop));
        CUDA_CHECK(cudaEventSynchronize(stop));
        CUDA_CHECK(cudaEventElapsedTime(&taken, start, stop));
    }
    CUDA_CHECK(cudaFree(zeros));
    CUDA_CHECK(cudaEventDestroy(start));
    CUDA_CHECK(cudaEventDestroy(stop));
    std::sort(milliseconds.begin(), milliseconds.end());
    return 1000 * milliseconds[milliseconds.size() / 2];
}

// Runs each piece of work once, which suits a profiler. If the program's argument is `time`, it
// also times it, and prints that.
class KernelTimer {
public:
    KernelTimer(int argc, char** argv) : times_(argc > 1 && std::strcmp(argv[1], "time") == 0) {}

    template <class Work>
    void run(const char* name, Work work) const {
        work();
        CUDA_CHECK(cudaGetLastError());
        CUDA_CHECK(cudaDeviceSynchronize());
        if (times_) std::printf("%-32s%8.1f us\n", name, median_microseconds(work));
    }

private:
    bool times_;
};
