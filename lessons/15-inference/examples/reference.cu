// The model on the CPU, as plainly as it can be written. It runs no kernel.
//
// Run it: ./warpschool run lessons/15-inference/examples/reference.cu
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <random>
#include <vector>

#include "../model.h"

using Vector = std::vector<float>;

// One layer's keys and values, for each position so far.
struct Cache {
    std::vector<Vector> keys, values;
};

template <int rows, int cols>
Vector times(const __half (&matrix)[rows][cols], const Vector& x) {
    Vector y(rows);
    for (int row = 0; row < rows; ++row) {
        for (int col = 0; col < cols; ++col) y[row] += __half2float(matrix[row][col]) * x[col];
    }
    return y;
}

Vector normalised(Vector x) {
    float squares = 0;
    for (const float value : x) squares += value * value;
    for (float& value : x) value /= std::sqrt(squares / width + epsilon);
    return x;
}

void add(Vector& x, const Vector& more) {
    for (int i = 0; i < width; ++i) x[i] += more[i];
}

// Head 0 has elements 0 to 63 of every vector here, and head 1 has the rest.
Vector attend(const Vector& query, const Cache& cache) {
    Vector mixed(width);
    for (int first = 0; first < width; first += head_width) {
        Vector scores;
        for (const Vector& key : cache.keys) {
            float dot = 0;
            for (int i = first; i < first + head_width; ++i) dot += query[i] * key[i];
            scores.push_back(dot / 8);
        }
        const float largest = *std::max_element(scores.begin(), scores.end());
        float sum = 0;
        for (const float score : scores) sum += std::exp(score - largest);
        for (size_t j = 0; j < scores.size(); ++j) {
            const float weight = std::exp(scores[j] - largest) / sum;
            for (int i = first; i < first + head_width; ++i)
                mixed[i] += weight * cache.values[j][i];
        }
    }
    return mixed;
}

Vector logits_after(const Weights& weights, Cache* caches, int token, int position) {
    Vector x(width);
    for (int i = 0; i < width; ++i) {
        x[i] = __half2float(weights.of_token[token][i]) +
               __half2float(weights.of_position[position][i]);
    }
    for (int layer = 0; layer < layers; ++layer) {
        const LayerWeights& own = weights.layer[layer];
        const Vector qkv = times(own.qkv, normalised(x));
        const auto query = qkv.begin(), key = query + width, value = key + width;
        caches[layer].keys.emplace_back(key, key + width);
        caches[layer].values.emplace_back(value, value + width);
        add(x, times(own.join, attend({query, query + width}, caches[layer])));

        Vector widened = times(own.up, normalised(x));
        for (float& element : widened) element = std::max(element, 0.0f);
        add(x, times(own.down, widened));
    }
    return times(weights.to_logits, normalised(x));
}

int main() {
    // These weights are random, so the tokens mean nothing.
    const auto weights = std::make_unique<Weights>();
    std::mt19937 random(1);
    std::generate_n(
        reinterpret_cast<__half*>(weights.get()), sizeof(Weights) / sizeof(__half),
        [&] { return __float2half(static_cast<float>(random() % 129) / 512 - 0.125f); });

    std::vector<int> tokens{72, 105};
    Cache caches[layers];
    for (int position = 0; position < 8; ++position) {
        const Vector logits = logits_after(*weights, caches, tokens[position], position);
        if (position + 1 < static_cast<int>(tokens.size())) continue;  // Still in the prompt.
        tokens.push_back(
            static_cast<int>(std::max_element(logits.begin(), logits.end()) - logits.begin()));
    }
    for (const int token : tokens) std::printf("%d ", token);
    std::puts("");
}
