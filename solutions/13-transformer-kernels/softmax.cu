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
#include <cfloat>

constexpr int threads = 128;

// What is known of some scores: the largest, and the sum of exp(score - largest). It starts at the
// lowest float and not at minus infinity, because infinity minus infinity is NaN.
struct Summary {
    float largest = -FLT_MAX, sum = 0;
};

__device__ Summary joined(Summary one, Summary other) {
    const float largest = fmaxf(one.largest, other.largest);
    return {largest,
            one.sum * __expf(one.largest - largest) + other.sum * __expf(other.largest - largest)};
}

__device__ Summary joined_in_block(Summary own) {
    __shared__ float2 of_warps[threads / 32];
    for (int distance = 16; distance > 0; distance /= 2) {
        own = joined(own, {__shfl_xor_sync(0xffffffff, own.largest, distance),
                           __shfl_xor_sync(0xffffffff, own.sum, distance)});
    }
    if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = make_float2(own.largest, own.sum);
    __syncthreads();
    Summary all;
    for (const float2 of_warp : of_warps) all = joined(all, {of_warp.x, of_warp.y});
    return all;
}

__device__ float4 exp_of(float4 scores, float largest) {
    return make_float4(__expf(scores.x - largest), __expf(scores.y - largest),
                       __expf(scores.z - largest), __expf(scores.w - largest));
}

// A block takes a row, and reads it twice. The second read finds it in the cache.
__global__ void softmax_rows(const float4* in, float4* out, int fours) {
    const int first = blockIdx.x * fours;
    Summary own;
#pragma unroll 4
    for (int i = threadIdx.x; i < fours; i += threads) {
        const float4 scores = in[first + i];
        const float largest =
            fmaxf(own.largest, fmaxf(fmaxf(scores.x, scores.y), fmaxf(scores.z, scores.w)));
        const float4 e = exp_of(scores, largest);
        own = {largest, own.sum * __expf(own.largest - largest) + (e.x + e.y + e.z + e.w)};
    }

    const Summary row = joined_in_block(own);
    const float scale = row.sum > 0 ? 1 / row.sum : 0;  // Only a row that is all masked sums to 0.
#pragma unroll 4
    for (int i = threadIdx.x; i < fours; i += threads) {
        const float4 e = exp_of(in[first + i], row.largest);
        out[first + i] = make_float4(e.x * scale, e.y * scale, e.z * scale, e.w * scale);
    }
}
// END YOUR WORK

// `in` and `out` are separate arrays from cudaMalloc, and `in` must stay as it is. There are from 1
// to 4096 rows. `cols` is a multiple of 4 from 4 to 65,536, and there are at most 8,388,608 scores.
// A score is from -10,000 to 10,000, or is -INFINITY, which masks it: its probability is 0.
void softmax(const float* in, float* out, int rows, int cols) {
    // BEGIN YOUR WORK
    softmax_rows<<<rows, threads>>>(reinterpret_cast<const float4*>(in),
                                    reinterpret_cast<float4*>(out), cols / 4);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
