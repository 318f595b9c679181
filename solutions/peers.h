// For the programs that time a solution beside its peer on a real GPU.
#pragma once

#include <cublas_v2.h>
#include <cuda_fp16.h>

#include <random>

#include "../lessons/device_array.h"
#include "../lessons/kernel_time.h"

// A card draws more power, and may slow down, on numbers that are not all alike.
template <class T>
std::vector<T> random_pattern() {
    std::mt19937 generator(1);
    std::uniform_real_distribution<float> uniform(-1, 1);
    std::vector<T> values(100'003);
    for (T& value : values) value = uniform(generator);
    return values;
}

inline void check_status(cublasStatus_t status) {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    std::fprintf(stderr, "cuBLAS failed: %s\n", cublasGetStatusName(status));
    std::exit(1);
}
