// Turn each row of scores into probabilities: exp(score), divided by the row's sum of those.
//
// This code is the formula as written. It fails on large scores and on rows that are all masked,
// and it goes through device memory five times. Make it right. Then, for 4096 rows of 2048, the
// target is 34 us on a modelled H100. A result may be off by one part in 10,000, or by 0.000001.
//
// Profile it:    ./warpschool profile softmax
// Grade it:      ./warpschool check softmax
// On a real GPU: nvcc -arch=native checks/softmax_main.cu && ./a.out
#include <cmath>

#include "../cuda_check.h"

// BEGIN YOUR WORK
// TODO: subtract the row's largest score before exp, and give zeros for a row that is all masked.
// TODO: for the target, do it all in one kernel, which stores each element once.
__global__ void exponentiate(const float* in, float* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = expf(in[i]);
}

// A warp takes a row.
__global__ void divide_by_sum(float* values, int cols) {
    float* row = values + blockIdx.x * cols;
    float sum = 0;
    for (int col = threadIdx.x; col < cols; col += 32) sum += row[col];
    for (int distance = 16; distance > 0; distance /= 2) {
        sum += __shfl_xor_sync(0xffffffff, sum, distance);
    }
    for (int col = threadIdx.x; col < cols; col += 32) row[col] /= sum;
}
// END YOUR WORK

// `in` and `out` are separate arrays from cudaMalloc, and `in` must stay as it is. There are from 1
// to 4096 rows. `cols` is a multiple of 4 from 4 to 65,536, and there are at most 8,388,608 scores.
// A score is from -10,000 to 10,000, or is -INFINITY, which masks it: its probability is 0.
void softmax(const float* in, float* out, int rows, int cols) {
    // BEGIN YOUR WORK
    // TODO: launch your kernel.
    exponentiate<<<(rows * cols + 255) / 256, 256>>>(in, out, rows * cols);
    divide_by_sum<<<rows, 32>>>(out, cols);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
