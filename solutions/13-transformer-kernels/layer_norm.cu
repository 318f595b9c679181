// Normalise each row: subtract its mean, and divide by sqrt(variance + epsilon). Then multiply each
// column by its gain, and add its bias. The variance is the mean of (value - mean) squared.
//
// This code gives a row to one thread, and works the variance out by a formula that loses all its
// digits when the mean is large. Make it right. Then, for 4096 rows of 2048, the target is 32 us on
// a modelled H100.
//
// Profile it:    ./warpschool profile layer_norm
// Grade it:      ./warpschool check layer_norm
// On a real GPU: nvcc -arch=native checks/layer_norm_main.cu && ./a.out
#include "../cuda_check.h"

constexpr float epsilon = 1e-5f;

// BEGIN YOUR WORK
constexpr int per_thread = 8;

// Every thread gets the sum. Each call has its own `of_warps`, so one barrier is enough.
__device__ float sum_in_block(float value, float* of_warps) {
    const auto sum_in_warp = [](float part) {
        for (int distance = 16; distance > 0; distance /= 2) {
            part += __shfl_xor_sync(0xffffffff, part, distance);
        }
        return part;
    };
    const int lane = threadIdx.x % 32, warps = blockDim.x / 32;
    value = sum_in_warp(value);
    if (lane == 0) of_warps[threadIdx.x / 32] = value;
    __syncthreads();
    return sum_in_warp(lane < warps ? of_warps[lane] : 0.0f);
}

// A block takes a row, and keeps it in its threads' registers. So the row is loaded once, and the
// second pass, which gives the variance all its digits, moves no bytes.
__global__ void normalise_rows(const float* __restrict__ in, float* __restrict__ out, int cols,
                               const float* __restrict__ gain, const float* __restrict__ bias) {
    __shared__ float of_warps[2][32];
    const int first = blockIdx.x * cols;
    const auto col_of = [](int i) { return static_cast<int>(i * blockDim.x + threadIdx.x); };

    float values[per_thread], sum = 0;
#pragma unroll
    for (int i = 0; i < per_thread; ++i) {
        values[i] = col_of(i) < cols ? in[first + col_of(i)] : 0.0f;
        sum += values[i];
    }
    const float mean = sum_in_block(sum, of_warps[0]) / cols;

    float squares = 0;
#pragma unroll
    for (int i = 0; i < per_thread; ++i) {
        values[i] -= mean;
        if (col_of(i) < cols) squares += values[i] * values[i];
    }
    const float scale = rsqrtf(sum_in_block(squares, of_warps[1]) / cols + epsilon);

#pragma unroll
    for (int i = 0; i < per_thread; ++i) {
        const int col = col_of(i);
        if (col < cols) out[first + col] = values[i] * scale * gain[col] + bias[col];
    }
}
// END YOUR WORK

// There are from 1 to 4096 rows, of any width from 1 to 8192, and at most 8,388,608 values. `gain`
// and `bias` have `cols` floats each. All four are separate arrays from cudaMalloc, and only `out`
// may change. A result may be off by 0.001 times (1 + its size). A row's mean may be 4,000 times
// its standard deviation, and then 0.05 will do.
void layer_norm(const float* in, float* out, int rows, int cols, const float* gain,
                const float* bias) {
    // BEGIN YOUR WORK
    // Whole warps, however narrow the row: a shuffle needs all 32 lanes.
    const int warps = (cols + 32 * per_thread - 1) / (32 * per_thread);
    normalise_rows<<<rows, 32 * warps>>>(in, out, cols, gain, bias);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
