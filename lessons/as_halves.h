// For the provided mains whose inputs are in half precision.
#pragma once

#include <cuda_fp16.h>

#include <vector>

inline std::vector<__half> as_halves(const std::vector<float>& floats) {
    return {floats.begin(), floats.end()};
}
