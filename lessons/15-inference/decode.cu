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
// TODO: declare what you keep in device memory: the cache, the vectors between the steps, and the
// position.

// TODO: write the kernels: a matrix times a vector, attention for one query, and the choice of the
// next token.
// END YOUR WORK

class Decoder {
public:
    // Neither making a Decoder nor destroying it is timed, and both may wait. The weights are
    // ready.
    Decoder(Job job, cudaStream_t stream) : job_(job), stream_(stream) {
        // BEGIN YOUR WORK
        // TODO: allocate your memory. Once the results are right, capture one position as a graph.
        // END YOUR WORK
    }
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    ~Decoder() {
        // BEGIN YOUR WORK
        // TODO: free what you made.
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
        // TODO: queue the work of each position.
        // END YOUR WORK
    }

private:
    Job job_;
    cudaStream_t stream_;
    // BEGIN YOUR WORK
    // TODO: add the members that you need.
    // END YOUR WORK
};
