// The three solutions beside cuBLAS, at 4096 x 4096 x 4096.
//
// On a real GPU: nvcc -arch=native -I ../../lessons/11-fast-matmul speed.cu -lcublas && ./a.out
// time
#include <cuda_pipeline.h>

#include "../peers.h"

namespace first {
#include "register_tiles.cu"
}
namespace second {
#include "wide_loads.cu"
}
namespace third {
#include "async_copies.cu"
}

int main(int argc, char** argv) {
    constexpr int n = 4096;
    const std::vector<float> pattern = random_pattern<float>();
    const DeviceArray<float> left(pattern, n * n), right(pattern, n * n), product(pattern, n * n);
    float *a = left.data(), *b = right.data(), *c = product.data();
    cublasHandle_t handle = nullptr;
    check_status(cublasCreate(&handle));
    const float one = 1, zero = 0;

    const KernelTimer timer(argc, argv);
    timer.run("register_tiles", [&] { first::multiply(a, b, c, n, n, n); });
    timer.run("wide_loads", [&] { second::multiply(a, b, c, n, n, n); });
    timer.run("async_copies", [&] { third::multiply(a, b, c, n, n, n); });
    timer.run("cublasSgemm", [&] {
        check_status(
            cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n));
    });
    check_status(cublasDestroy(handle));
}
