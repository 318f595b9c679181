// A layer's product at this lesson's size, twelve times in a row: launched one by one, and as a
// graph.
//
// Model it:      ./warpschool profile lessons/15-inference/examples/tiny_steps.cu
// On a real GPU: nvcc -arch=native tiny_steps.cu && ./a.out time
#include <cuda_fp16.h>

#include "../../device_array.h"
#include "../../kernel_time.h"

constexpr int width = 128, steps = 12;

__global__ void thread_a_row(const __half* matrix, const float* x, float* y) {
    float sum = 0;
    for (int col = 0; col < width; ++col)
        sum += __half2float(matrix[threadIdx.x * width + col]) * x[col];
    y[threadIdx.x] = sum;
}

__global__ void warp_a_row(const __half* matrix, const float* x, float* y) {
    float sum = 0;
    for (int first = 0; first < width; first += 32) {
        const int col = first + threadIdx.x;
        sum += __half2float(matrix[blockIdx.x * width + col]) * x[col];
    }
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(0xffffffff, sum, d);
    if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

__global__ void nothing() {}

int main(int argc, char** argv) {
    const DeviceArray<__half> matrix(size_t{width} * width, __half(1));
    const DeviceArray<float> x(width, 1), y(width, 0);
    cudaStream_t stream = nullptr;
    CUDA_CHECK(cudaStreamCreate(&stream));
    const KernelTimer timer(argc, argv);

    const auto time_both_ways = [&](const char* launched, const char* replayed, auto launch) {
        const auto all_steps = [&] {
            for (int step = 0; step < steps; ++step) launch();
        };
        timer.run(launched, all_steps);
        cudaGraph_t graph = nullptr;
        cudaGraphExec_t ready = nullptr;
        CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        all_steps();
        CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
        CUDA_CHECK(cudaGraphInstantiate(&ready, graph));
        timer.run(replayed, [&] { CUDA_CHECK(cudaGraphLaunch(ready, stream)); });
        CUDA_CHECK(cudaGraphExecDestroy(ready));
        CUDA_CHECK(cudaGraphDestroy(graph));
    };
    time_both_ways("12 x thread_a_row", "  as a graph", [&] {
        thread_a_row<<<1, width, 0, stream>>>(matrix.data(), x.data(), y.data());
    });
    time_both_ways("12 x warp_a_row", "  as a graph", [&] {
        warp_a_row<<<width, 32, 0, stream>>>(matrix.data(), x.data(), y.data());
    });
    time_both_ways("12 x nothing", "  as a graph", [&] { nothing<<<1, 32, 0, stream>>>(); });
    CUDA_CHECK(cudaStreamDestroy(stream));
}
