// Triple every element of an array on the device.
//
// Grade it:      ./warpschool check thrice
// On a real GPU: nvcc checks/thrice_main.cu -o thrice && ./thrice
#include <cuda_runtime.h>

// Launched with at least n threads.
__global__ void thrice(float* values, int n) {
    // BEGIN YOUR WORK
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] *= 3;
    // END YOUR WORK
}
