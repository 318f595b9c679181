// Two ways in which arithmetic in half precision goes wrong.
#include <cuda_fp16.h>

#include "../../cuda_check.h"

__global__ void try_halves(__half one, __half large) {
    __half sum = 0;
    for (int i = 0; i < 5000; ++i) sum += one;
    printf("5000 ones add up to %g\n", __half2float(sum));
    printf("300 times 300 is %g\n", __half2float(large * large));
}

int main() {
    try_halves<<<1, 1>>>(1, 300);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
}
