// CUDA_CHECK's twin for cuBLAS, whose calls return a status of their own.
#pragma once

#include <cublas_v2.h>

#include <cstdio>
#include <cstdlib>

inline void exit_on_cublas_error(cublasStatus_t status, const char* file, int line) {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    std::fprintf(stderr, "%s:%d: cuBLAS failed: %s\n", file, line, cublasGetStatusName(status));
    std::exit(1);
}

#define CUBLAS_CHECK(call) exit_on_cublas_error((call), __FILE__, __LINE__)
