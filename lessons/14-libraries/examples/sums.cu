// The sum of lesson 06, beside CUB's.
//
// Model it:      ./warpschool profile lessons/14-libraries/examples/sums.cu
// On a real GPU: nvcc -arch=native sums.cu && ./a.out time
#include <cub/device/device_reduce.cuh>

#include "../../device_array.h"
#include "../../kernel_time.h"

__global__ void add_up(const int* values, int* total) {
    int sum = values[blockIdx.x * blockDim.x + threadIdx.x];
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(0xffffffff, sum, d);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

int main(int argc, char** argv) {
    constexpr int n = 1 << 24;
    const DeviceArray<int> values(std::vector<int>{1}, n), total(1, 0);
    const KernelTimer timer(argc, argv);
    timer.run("a warp's sum and an atomic",
              [&] { add_up<<<n / 256, 256>>>(values.data(), total.data()); });

    void* scratch = nullptr;
    size_t bytes = 0;
    const auto sum = [&] {
        CUDA_CHECK(cub::DeviceReduce::Sum(scratch, bytes, values.data(), total.data(), n));
    };
    sum();  // `scratch` is null, so this only sets `bytes`.
    CUDA_CHECK(cudaMalloc(&scratch, bytes));
    timer.run("cub::DeviceReduce::Sum", sum);  // The same call now does the work.
    CUDA_CHECK(cudaFree(scratch));
}
