// Hands cuBLAS two row-major matrices, as if it knew about rows.
//
// Run it: ./warpschool run lessons/14-libraries/examples/column_major.cu -lcublas
#include "../../device_array.h"
#include "../cublas_check.h"

int main() {
    const DeviceArray<float> a({1, 2, 3, 4}), swaps({0, 1, 1, 0}), c(4, 0);
    const float one = 1, zero = 0;
    cublasHandle_t handle = nullptr;
    CUBLAS_CHECK(cublasCreate(&handle));
    CUBLAS_CHECK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, a.data(), 2,
                             swaps.data(), 2, &zero, c.data(), 2));
    const std::vector<float> result = c.download();
    std::printf("%g %g\n%g %g\n", result[0], result[1], result[2], result[3]);
    CUBLAS_CHECK(cublasDestroy(handle));
}
