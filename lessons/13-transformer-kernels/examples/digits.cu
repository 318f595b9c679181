// Two formulas that are right on paper, and wrong in float.
#include <cmath>

#include "../../cuda_check.h"

__global__ void softmax_of_two(float a, float b) {
    const float largest = fmaxf(a, b);
    printf("as written:       %g\n", expf(a) / (expf(a) + expf(b)));
    printf("less the maximum: %g\n", expf(a - largest) / (expf(a - largest) + expf(b - largest)));
}

__global__ void variance_of_two(float a, float b) {
    const float mean = (a + b) / 2;
    printf("from the squares:     %g\n", (a * a + b * b) / 2 - mean * mean);
    printf("from the differences: %g\n", ((a - mean) * (a - mean) + (b - mean) * (b - mean)) / 2);
}

int main() {
    softmax_of_two<<<1, 1>>>(100, 99);
    variance_of_two<<<1, 1>>>(4000.25f, 4000.75f);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
}
