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
// A block takes 64 queries, 16 for each warp, and goes through the keys and values 64 at a time.
constexpr int tile = 64, threads = 128;
constexpr int pitch = width + 8;  // Padded, so that ldmatrix has no bank conflicts.
using Tile = __half[tile][pitch];

// Past the end it repeats the last token, which the mask hides from every real query.
__device__ void fetch(Tile& to, const __half* head, int first_token, int tokens) {
#pragma unroll
    for (int first = 0; first < tile * width; first += 8 * threads) {
        const int cell = first + 8 * threadIdx.x, row = cell / width, col = cell % width;
        __pipeline_memcpy_async(&to[row][col],
                                head + min(first_token + row, tokens - 1) * width + col, 16);
    }
}

// A lane's floats of a 16 x 64 matrix, as multiply_add leaves them. In each piece of 8 columns it
// has two in its upper row, and then two in its lower row. Four neighbouring lanes share those
// rows.
using Rows = float[8][4];

// The running softmax of a lane's two rows. `sum` is only this lane's share.
struct Running {
    float largest[2] = {-INFINITY, -INFINITY}, sum[2] = {};
};

// Turns scores into weights, and shrinks what earlier tiles gave to suit the new maximum.
__device__ void weigh(Rows& scores, Running& running, Rows& results) {
    // exp(x / 8) is exp2(x * scale), and exp2 is one instruction.
    constexpr float scale = 1.442695f / 8;
#pragma unroll
    for (int row = 0; row < 2; ++row) {
        float largest = running.largest[row];
        for (auto& piece : scores)
            largest = fmaxf(largest, fmaxf(piece[2 * row], piece[2 * row + 1]));
        largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, 1));
        largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, 2));
        const float shrink = exp2f((running.largest[row] - largest) * scale);
        running.largest[row] = largest;
        running.sum[row] *= shrink;
#pragma unroll
        for (int piece = 0; piece < 8; ++piece) {
            for (int i = 2 * row; i < 2 * row + 2; ++i) {
                scores[piece][i] = exp2f((scores[piece][i] - largest) * scale);
                running.sum[row] += scores[piece][i];
                results[piece][i] *= shrink;
            }
        }
    }
}

__global__ void __launch_bounds__(threads)
    attend_tiles(const __half* q, const __half* k, const __half* v, float* out, int tokens) {
    __shared__ alignas(16) Tile queries, keys[2], values[2];
    // The last queries have the most keys, so their blocks start first.
    const int head = blockIdx.x * tokens * width, diagonal = gridDim.y - 1 - blockIdx.y;
    const int lane = threadIdx.x % 32, top = threadIdx.x / 32 * 16;
    const int load_row = lane % 16, load_col = lane / 16 * 8;
    const int key_row = lane % 8 + lane / 16 * 8, key_col = lane / 8 % 2 * 8;
    const int own_row = top + lane / 4, own_col = lane % 4 * 2;
    const auto start_round = [&](int round) {
        fetch(keys[round % 2], k + head, round * tile, tokens);
        fetch(values[round % 2], v + head, round * tile, tokens);
        __pipeline_commit();
    };

    fetch(queries, q + head, diagonal * tile, tokens);
    start_round(0);
    __pipeline_wait_prior(0);
    __syncthreads();
    unsigned of_q[4][4];
#pragma unroll
    for (int step = 0; step < 4; ++step)
        load_matrices(of_q[step], &queries[top + load_row][16 * step + load_col]);

    Running running;
    Rows results = {};
    // Tiles past the diagonal are all masked, so they are never visited.
    for (int round = 0; round <= diagonal; ++round) {
        if (round < diagonal) start_round(round + 1);

        Rows scores = {};
#pragma unroll
        for (int step = 0; step < 4; ++step) {
#pragma unroll
            for (int j = 0; j < 4; ++j) {
                unsigned of_k[4];
                load_matrices(of_k, &keys[round % 2][16 * j + key_row][16 * step + key_col]);
                multiply_add(scores[2 * j], of_q[step], of_k[0], of_k[1]);
                multiply_add(scores[2 * j + 1], of_q[step], of_k[2], of_k[3]);
            }
        }
        if (round == diagonal) {
#pragma unroll
            for (int piece = 0; piece < 8; ++piece) {
                for (int i = 0; i < 4; ++i) {
                    if (8 * piece + own_col + i % 2 > own_row + i / 2 * 8)
                        scores[piece][i] = -INFINITY;
                }
            }
        }
        weigh(scores, running, results);

        // Two pieces of sums lie in the lanes just as an operand must, so the weights never move.
#pragma unroll
        for (int step = 0; step < 4; ++step) {
            const float *left = scores[2 * step], *right = scores[2 * step + 1];
            const unsigned weights[4] = {two_halves(left[0], left[1]), two_halves(left[2], left[3]),
                                         two_halves(right[0], right[1]),
                                         two_halves(right[2], right[3])};
#pragma unroll
            for (int j = 0; j < 4; ++j) {
                unsigned of_v[4];
                load_matrices_transposed(
                    of_v, &values[round % 2][16 * step + load_row][16 * j + load_col]);
                multiply_add(results[2 * j], weights, of_v[0], of_v[1]);
                multiply_add(results[2 * j + 1], weights, of_v[2], of_v[3]);
            }
        }
        __pipeline_wait_prior(0);
        __syncthreads();
    }

#pragma unroll
    for (int row = 0; row < 2; ++row) {
        float sum = running.sum[row];
        sum += __shfl_xor_sync(0xffffffff, sum, 1);
        sum += __shfl_xor_sync(0xffffffff, sum, 2);
        const float scale = 1 / sum;
        const int token = diagonal * tile + own_row + 8 * row;
        if (token >= tokens) continue;
#pragma unroll
        for (int piece = 0; piece < 8; ++piece) {
            *reinterpret_cast<float2*>(out + head + token * width + 8 * piece + own_col) =
                make_float2(results[piece][2 * row] * scale, results[piece][2 * row + 1] * scale);
        }
    }
}
// END YOUR WORK

// Each array has `heads` matrices, one after another, of `tokens` rows of 64 numbers. There are
// from 1 to 32 heads and from 1 to 1024 tokens. All four are from cudaMalloc, and only `out` may
// change. A score is from -200 to 200.
void attend(const __half* q, const __half* k, const __half* v, float* out, int heads, int tokens) {
    // BEGIN YOUR WORK
    attend_tiles<<<dim3(heads, (tokens + tile - 1) / tile), threads>>>(q, k, v, out, tokens);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
