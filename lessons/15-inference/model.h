// The shape of a small transformer, and its weights. The lesson's text says what it computes.
#pragma once

#include <cuda_fp16.h>

constexpr int vocabulary = 256;  // A token is a number from 0 to 255.
constexpr int context = 48;      // The most tokens in one sequence.
constexpr int layers = 2;
constexpr int width = 128;  // The floats that stand for one token on its way through the layers.
constexpr int heads = 2, head_width = width / heads;
constexpr int hidden = 256;
constexpr float epsilon = 1e-5f;

// A matrix has a row for each of its outputs. Every row starts on a multiple of 16 bytes.
struct LayerWeights {
    __half qkv[3 * width][width];  // The rows for the query, then the key, then the value.
    __half join[width][width];
    __half up[hidden][width];
    __half down[width][hidden];
};

struct alignas(16) Weights {
    __half of_token[vocabulary][width];
    __half of_position[context][width];
    LayerWeights layer[layers];
    __half to_logits[vocabulary][width];
};
