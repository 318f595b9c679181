// Causal attention. For each head and each token i:
//
//     score[j] = dot(q[i], k[j]) / 8     for each j from 0 to i
//     out[i]   = the sum of softmax(score)[j] * v[j]
//
// This code is right, but stores every score: 134 MB for 32 heads of 1024 tokens. First do without
// that matrix. At that size the targets are then 600 us, which float arithmetic can reach, and 42
// us, which needs the tensor cores, on a modelled H100. A result may be off by 0.004 times (1 + its
// size).
//
// Profile it:    ./warpschool profile attention
// Grade it:      ./warpschool check attention
// On a real GPU: nvcc -arch=native checks/attention_main.cu && ./a.out
#include <cuda_pipeline.h>

#include <cmath>

#include "../cuda_check.h"
#include "../tensor_core.h"

constexpr int width = 64;  // The numbers in one token's query, key, value or result.

// BEGIN YOUR WORK
// TODO: replace these three kernels with one, which keeps a running maximum, sum and result for
// each query, and takes the keys and values through shared memory a tile at a time.
// TODO: for the last target, do its two products with multiply_add.
//
// In all three, blockIdx.y is the head and blockIdx.x is the query.
__global__ void score(const __half* q, const __half* k, float* scores, int tokens) {
    const int first = blockIdx.y * tokens, i = blockIdx.x;
    for (int j = threadIdx.x; j <= i; j += blockDim.x) {
        float dot = 0;
        for (int d = 0; d < width; ++d) {
            dot +=
                __half2float(q[(first + i) * width + d]) * __half2float(k[(first + j) * width + d]);
        }
        scores[size_t(first + i) * tokens + j] = dot / 8;
    }
}

__global__ void weigh(float* scores, int tokens) {
    const int i = blockIdx.x;
    float* row = scores + size_t(blockIdx.y * tokens + i) * tokens;
    float largest = -INFINITY, sum = 0;
    for (int j = 0; j <= i; ++j) largest = fmaxf(largest, row[j]);
    for (int j = 0; j <= i; ++j) sum += expf(row[j] - largest);
    for (int j = 0; j <= i; ++j) row[j] = expf(row[j] - largest) / sum;
}

__global__ void mix(const float* weights, const __half* v, float* out, int tokens) {
    const int first = blockIdx.y * tokens, i = blockIdx.x, d = threadIdx.x;
    float sum = 0;
    for (int j = 0; j <= i; ++j) {
        sum += weights[size_t(first + i) * tokens + j] * __half2float(v[(first + j) * width + d]);
    }
    out[(first + i) * width + d] = sum;
}
// END YOUR WORK

// Each array has `heads` matrices, one after another, of `tokens` rows of 64 numbers. There are
// from 1 to 32 heads and from 1 to 1024 tokens. All four are from cudaMalloc, and only `out` may
// change. A score is from -200 to 200.
void attend(const __half* q, const __half* k, const __half* v, float* out, int heads, int tokens) {
    // BEGIN YOUR WORK
    // TODO: launch your one kernel, and allocate nothing.
    float* scores = nullptr;
    CUDA_CHECK(cudaMalloc(&scores, sizeof(float) * heads * tokens * tokens));
    const dim3 grid(tokens, heads);
    score<<<grid, 64>>>(q, k, scores, tokens);
    weigh<<<grid, 1>>>(scores, tokens);
    mix<<<grid, width>>>(scores, v, out, tokens);
    CUDA_CHECK(cudaFree(scores));
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
