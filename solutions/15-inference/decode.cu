// Run a small transformer, one token at a time, on kernels of your own. The lesson's text has the
// steps, and examples/reference.cu does them on the CPU.
//
// The budgets:
//   - A position's work is done once. Keep its keys and values for the positions after it.
//   - You may have 64 KB of device memory, global variables included.
//   - `generate` makes at most 2 calls of CUDA for each position, and 8 more. It never waits.
//   - For 8 positions, the targets are 700 us and then 380 us on a modelled H100.
//
// A logit may be off by 0.01 times (1 + its size). Attention's scores are from -50 to 50.
//
// Profile it:    ./warpschool profile decode
// Grade it:      ./warpschool check decode
// On a real GPU: nvcc -arch=native checks/decode_main.cu && ./a.out
#include <cmath>

#include "../cuda_check.h"
#include "model.h"

// All three are in device memory, and stay at these addresses while the Decoder lives.
struct Job {
    const Weights* weights;
    int* tokens;    // `context` of them.
    float* logits;  // `context` rows of `vocabulary`.
};

// BEGIN YOUR WORK
// All that changes from one position to the next is in here, and none of it in a launch's
// arguments. So one graph serves for every position.
struct alignas(16) State {
    // In half precision these take 48 KB. Floats would be over the budget.
    __half keys[layers][context][width], values[layers][context][width];
    float x[width], query[width], attended[width], widened[hidden];
    int position, given;
};

constexpr int threads = 256, rows_per_block = threads / 32;

__device__ float sum_in_warp(float value) {
    for (int distance = 16; distance > 0; distance /= 2) {
        value += __shfl_xor_sync(0xffffffff, value, distance);
    }
    return value;
}

__device__ float4 load_four(const __half* from) {
    struct alignas(8) Four {
        __half2 low, high;
    };
    const Four four = *reinterpret_cast<const Four*>(from);
    return make_float4(__low2float(four.low), __high2float(four.low), __low2float(four.high),
                       __high2float(four.high));
}

__device__ float dot(float4 a, float4 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

// Every product gives a warp one row of its matrix.
__device__ int own_row() {
    return blockIdx.x * rows_per_block + threadIdx.x / 32;
}

template <int cols>
__device__ float row_times(const __half (*matrix)[cols], const float* vector) {
    float sum = 0;
#pragma unroll
    for (int first = 0; first < cols; first += 128) {
        const int col = first + threadIdx.x % 32 * 4;
        sum +=
            dot(load_four(&matrix[own_row()][col]), *reinterpret_cast<const float4*>(vector + col));
    }
    return sum_in_warp(sum);
}

// Normalising only scales x, so the scale can be applied after the product. Every warp works it out
// again, which is far cheaper than a launch that would do it once.
__device__ float row_times_normalised(const __half (*matrix)[width], const float* x) {
    const float4 four = reinterpret_cast<const float4*>(x)[threadIdx.x % 32];
    return row_times(matrix, x) * rsqrtf(sum_in_warp(dot(four, four)) / width + epsilon);
}

// For a block of at least `width` threads.
__device__ void embed(const Weights* weights, State* state, int token, int position) {
    const int i = threadIdx.x;
    if (i == 0) state->position = position;
    if (i >= width) return;
    state->x[i] =
        __half2float(weights->of_token[token][i]) + __half2float(weights->of_position[position][i]);
}

__global__ void begin(Job job, State* state, int given) {
    if (threadIdx.x == 0) state->given = given;
    embed(job.weights, state, job.tokens[0], 0);
}

// The key and the value go straight into the cache.
__global__ void project(const LayerWeights* weights, State* state, int layer) {
    const int position = state->position, row = own_row();
    const float result = row_times_normalised(weights->qkv, state->x);
    if (threadIdx.x % 32 != 0) return;
    if (row < width) {
        state->query[row] = result;
    } else if (row < 2 * width) {
        state->keys[layer][position][row - width] = __float2half(result);
    } else {
        state->values[layer][position][row - 2 * width] = __float2half(result);
    }
}

// A block takes a head. Thread t scores position t, and then adds up element t of the values.
__global__ void attend(State* state, int layer) {
    static_assert(context <= head_width);
    __shared__ float scores[context], weights[context];
    const int t = threadIdx.x, first = blockIdx.x * head_width, last = state->position;
    if (t <= last) {
        float score = 0;
#pragma unroll
        for (int i = first; i < first + head_width; i += 4) {
            score += dot(load_four(&state->keys[layer][t][i]),
                         *reinterpret_cast<const float4*>(state->query + i));
        }
        scores[t] = score / 8;
    }
    __syncthreads();
    float largest = -INFINITY;
    for (int j = 0; j <= last; ++j) largest = fmaxf(largest, scores[j]);
    if (t <= last) weights[t] = __expf(scores[t] - largest);
    __syncthreads();
    float sum = 0, mixed = 0;
#pragma unroll 8
    for (int j = 0; j <= last; ++j) {
        sum += weights[j];
        mixed += weights[j] * __half2float(state->values[layer][j][first + t]);
    }
    state->attended[first + t] = mixed / sum;
}

template <int cols>
__global__ void add_product(const __half (*matrix)[cols], const float* vector, float* x) {
    const float result = row_times(matrix, vector);
    if (threadIdx.x % 32 == 0) x[own_row()] += result;
}

__global__ void widen(const LayerWeights* weights, State* state) {
    const float result = row_times_normalised(weights->up, state->x);
    if (threadIdx.x % 32 == 0) state->widened[own_row()] = fmaxf(result, 0.0f);
}

__global__ void score_tokens(Job job, const State* state) {
    const int position = state->position;
    const float result = row_times_normalised(job.weights->to_logits, state->x);
    if (threadIdx.x % 32 == 0) job.logits[position * vocabulary + own_row()] = result;
}

// One block chooses the next token and embeds it. Each warp finds the largest logit for itself.
__global__ void choose(Job job, State* state) {
    const int next = state->position + 1;
    const float* logits = job.logits + (next - 1) * vocabulary;
    float best = -INFINITY;
    int token = 0;
    const auto consider = [&](float logit, int its_token) {
        if (logit < best || (logit == best && its_token > token)) return;
        best = logit;
        token = its_token;
    };
#pragma unroll
    for (int first = 0; first < vocabulary; first += 32) {
        consider(logits[first + threadIdx.x % 32], first + threadIdx.x % 32);
    }
    for (int distance = 16; distance > 0; distance /= 2) {
        consider(__shfl_xor_sync(0xffffffff, best, distance),
                 __shfl_xor_sync(0xffffffff, token, distance));
    }
    if (next < state->given) {
        token = job.tokens[next];
    } else if (threadIdx.x == 0) {
        job.tokens[next] = token;
    }
    __syncthreads();  // Every thread has read the position before it moves on.
    embed(job.weights, state, token, next);
}
// END YOUR WORK

class Decoder {
public:
    // Neither making a Decoder nor destroying it is timed, and both may wait. The weights are
    // ready.
    Decoder(Job job, cudaStream_t stream) : job_(job), stream_(stream) {
        // BEGIN YOUR WORK
        CUDA_CHECK(cudaMalloc(&state_, sizeof(State)));
        cudaGraph_t graph = nullptr;
        CUDA_CHECK(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
        queue_one_position();
        CUDA_CHECK(cudaStreamEndCapture(stream_, &graph));
        CUDA_CHECK(cudaGraphInstantiate(&step_, graph));
        CUDA_CHECK(cudaGraphDestroy(graph));
        // END YOUR WORK
    }
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    ~Decoder() {
        // BEGIN YOUR WORK
        cudaGraphExecDestroy(step_);
        cudaFree(state_);
        // END YOUR WORK
    }

    // The first `given` tokens are the prompt, and may still be on their way in the stream. For
    // each position from 0 to `positions` - 1, fill that row of the logits. Unless the next token
    // is part of the prompt, set it to the one with the largest logit.
    //
    // 1 <= given <= positions < context. Queue all your work in the stream. Each call starts a new
    // sequence.
    void generate(int given, int positions) {
        // BEGIN YOUR WORK
        begin<<<1, width, 0, stream_>>>(job_, state_, given);
        CUDA_CHECK(cudaGetLastError());
        for (int position = 0; position < positions; ++position) {
            CUDA_CHECK(cudaGraphLaunch(step_, stream_));
        }
        // END YOUR WORK
    }

private:
    Job job_;
    cudaStream_t stream_;
    // BEGIN YOUR WORK
    State* state_ = nullptr;
    cudaGraphExec_t step_ = nullptr;

    // Twelve kernels. Each needs all of the one before it, so no more can be fused without a
    // barrier across the whole grid.
    void queue_one_position() const {
        const auto blocks = [](int rows) { return rows / rows_per_block; };
        for (int layer = 0; layer < layers; ++layer) {
            const LayerWeights* weights = &job_.weights->layer[layer];
            project<<<blocks(3 * width), threads, 0, stream_>>>(weights, state_, layer);
            attend<<<heads, head_width, 0, stream_>>>(state_, layer);
            add_product<<<blocks(width), threads, 0, stream_>>>(weights->join, state_->attended,
                                                                state_->x);
            widen<<<blocks(hidden), threads, 0, stream_>>>(weights, state_);
            add_product<<<blocks(width), threads, 0, stream_>>>(weights->down, state_->widened,
                                                                state_->x);
        }
        score_tokens<<<blocks(vocabulary), threads, 0, stream_>>>(job_, state_);
        choose<<<1, width, 0, stream_>>>(job_, state_);
        CUDA_CHECK(cudaGetLastError());
    }
    // END YOUR WORK
};
