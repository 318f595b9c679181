// Constant memory, read by lanes that agree and by lanes that do not.
//
// Model it:      ./warpschool profile lessons/10-parallel-patterns/examples/constant_reads.cu
// On a real GPU: nvcc -arch=native constant_reads.cu && ./a.out time
#include "../../device_array.h"
#include "../../kernel_time.h"

__constant__ float weights[64];

template <int different>
__global__ void weigh(float* values) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const int first = threadIdx.x % different;
    float value = values[i];
#pragma unroll
    for (int k = 0; k < 32; ++k) value = value * weights[first + k] + 1;
    values[i] = value;
}

int main(int argc, char** argv) {
    constexpr int n = 1 << 22;
    const DeviceArray<float> values(std::vector<float>{1}, n);
    const KernelTimer timer(argc, argv);
    timer.run("weigh<1>", [&] { weigh<1><<<n / 256, 256>>>(values.data()); });
    timer.run("weigh<4>", [&] { weigh<4><<<n / 256, 256>>>(values.data()); });
    timer.run("weigh<32>", [&] { weigh<32><<<n / 256, 256>>>(values.data()); });
}
