// The three solutions beside their peers: a plain copy, and attention in three kernels.
//
// On a real GPU: nvcc -arch=native -I ../../lessons/13-transformer-kernels speed.cu -lcublas &&
// ./a.out time
#include <cuda_pipeline.h>

#include <cfloat>

#include "../peers.h"

namespace first {
#include "softmax.cu"
}
namespace second {
#include "layer_norm.cu"
}
namespace third {
#include "attention.cu"
}

constexpr int heads = 8, tokens = 4096, width = third::width;

// The middle one of the three kernels. A block keeps a row in its registers, 8 scores a thread, and
// loads none that are masked.
__global__ void causal_softmax(uint4* scores) {
    __shared__ float of_warps[2][tokens / 8 / 32];
    const int query = blockIdx.x % tokens, t = threadIdx.x;
    uint4& eight = scores[blockIdx.x * blockDim.x + t];
    uint4 packed = 8 * t <= query ? eight : uint4{};
    auto* halves = reinterpret_cast<__half*>(&packed);
    const auto in_block = [&](float value, float* parts, auto join) {
        for (int d = 16; d > 0; d /= 2) value = join(value, __shfl_xor_sync(0xffffffff, value, d));
        parts[t / 32] = value;
        __syncthreads();
        value = parts[t % 16];
        for (int d = 8; d > 0; d /= 2) value = join(value, __shfl_xor_sync(0xffffffff, value, d));
        return value;
    };
    float values[8], largest = -INFINITY, sum = 0;
    for (int i = 0; i < 8; ++i) {
        values[i] = 8 * t + i <= query ? __half2float(halves[i]) : -INFINITY;
        largest = fmaxf(largest, values[i]);
    }
    largest = in_block(largest, of_warps[0], [](float x, float y) { return fmaxf(x, y); });
    for (float& value : values) sum += value = __expf(value - largest);
    const float scale = 1 / in_block(sum, of_warps[1], [](float x, float y) { return x + y; });
    for (int i = 0; i < 8; ++i) halves[i] = __float2half(values[i] * scale);
    eight = packed;
}

// Both products are cuBLAS's, on the tensor cores, and the scores are stored as halves.
void attend_in_three(cublasHandle_t handle, const __half* qkv, __half* scores, float* out) {
    constexpr int head = tokens * width, square = tokens * tokens;
    const float eighth = 0.125f, one = 1, zero = 0;
    check_status(cublasGemmStridedBatchedEx(
        handle, CUBLAS_OP_T, CUBLAS_OP_N, tokens, tokens, width, &eighth, qkv + heads * head,
        CUDA_R_16F, width, head, qkv, CUDA_R_16F, width, head, &zero, scores, CUDA_R_16F, tokens,
        square, heads, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    causal_softmax<<<heads * tokens, tokens / 8>>>(reinterpret_cast<uint4*>(scores));
    check_status(cublasGemmStridedBatchedEx(
        handle, CUBLAS_OP_N, CUBLAS_OP_N, width, tokens, tokens, &one, qkv + 2 * heads * head,
        CUDA_R_16F, width, head, scores, CUDA_R_16F, tokens, square, &zero, out, CUDA_R_32F, width,
        head, heads, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

int main(int argc, char** argv) {
    const KernelTimer timer(argc, argv);
    constexpr int rows = 4096, cols = 2048;
    const std::vector<float> floats = random_pattern<float>();
    const DeviceArray<float> input(floats, rows * cols), output(floats, rows * cols);
    const DeviceArray<float> gain(floats, cols), bias(floats, cols);
    float *in = input.data(), *out = output.data();
    timer.run("a copy of 4096 x 2048 floats", [&] {
        CUDA_CHECK(cudaMemcpyAsync(out, in, input.bytes(), cudaMemcpyDeviceToDevice));
    });
    timer.run("softmax", [&] { first::softmax(in, out, rows, cols); });
    timer.run("layer_norm",
              [&] { second::layer_norm(in, out, rows, cols, gain.data(), bias.data()); });

    constexpr int all = heads * tokens * width;
    const std::vector<__half> halves = random_pattern<__half>();
    const DeviceArray<__half> inputs(halves, 3 * all), scores(halves, heads * tokens * tokens);
    const DeviceArray<float> results(floats, all);
    const __half* qkv = inputs.data();
    cublasHandle_t handle = nullptr;
    check_status(cublasCreate(&handle));
    timer.run("attention in three kernels",
              [&] { attend_in_three(handle, qkv, scores.data(), results.data()); });
    timer.run("attention",
              [&] { third::attend(qkv, qkv + all, qkv + 2 * all, results.data(), heads, tokens); });
    check_status(cublasDestroy(handle));
}
