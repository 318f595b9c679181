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
// TODO: work out the variance in a way that keeps its digits.
// TODO: share each row among a warp or a block, and load it from device memory only once.
__global__ void normalise_rows(const float* in, float* out, int cols, const float* gain,
                               const float* bias) {
    const int first = blockIdx.x * cols;
    float sum = 0, squares = 0;
    for (int col = 0; col < cols; ++col) {
        sum += in[first + col];
        squares += in[first + col] * in[first + col];
    }
    const float mean = sum / cols, variance = squares / cols - mean * mean;
    const float scale = rsqrtf(variance + epsilon);
    for (int col = 0; col < cols; ++col) {
        out[first + col] = (in[first + col] - mean) * scale * gain[col] + bias[col];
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
    // TODO: launch more than one thread for each row.
    normalise_rows<<<rows, 1>>>(in, out, cols, gain, bias);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
