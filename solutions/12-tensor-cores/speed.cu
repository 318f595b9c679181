// The two products beside cuBLAS, at 4096 x 4096 x 4096, with halves in and floats out.
//
// On a real GPU: nvcc -arch=native -I ../../lessons/12-tensor-cores speed.cu -lcublas && ./a.out
// time
#include <cuda_pipeline.h>
#include <mma.h>

#include "../peers.h"

namespace second {
#include "wmma_product.cu"
}
namespace third {
#include "mma_swizzle.cu"
}

int main(int argc, char** argv) {
    constexpr int n = 4096;
    const std::vector<__half> pattern = random_pattern<__half>();
    const DeviceArray<__half> left(pattern, n * n), right(pattern, n * n);
    const DeviceArray<float> product(std::vector<float>{0}, n * n);
    const __half *a = left.data(), *b = right.data();
    float* c = product.data();
    cublasHandle_t handle = nullptr;
    check_status(cublasCreate(&handle));
    const float one = 1, zero = 0;

    const KernelTimer timer(argc, argv);
    timer.run("wmma_product", [&] { second::multiply(a, b, c, n, n, n); });
    timer.run("mma_swizzle", [&] { third::multiply(a, b, c, n, n, n); });
    timer.run("cublasGemmEx", [&] {
        check_status(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, b, CUDA_R_16F, n,
                                  a, CUDA_R_16F, n, &zero, c, CUDA_R_32F, n, CUBLAS_COMPUTE_32F,
                                  CUBLAS_GEMM_DEFAULT));
    });
    check_status(cublasDestroy(handle));
}
