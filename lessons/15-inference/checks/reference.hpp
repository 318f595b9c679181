// The model of model.h, in double precision.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "grading/checks.hpp"

inline constexpr int vocabulary = 256, context = 48, layers = 2, width = 128, head_width = 64,
                     hidden = 256;

/// In 512ths, in the order of `Weights`. The sizes keep each layer's results near 1, and make
/// attention prefer some positions strongly.
inline std::vector<int> random_weights() {
    std::vector<int> all;
    const auto add = [&](int rows, int most) {
        const std::vector<int> matrix =
            random_ints(static_cast<std::size_t>(rows) * width, -most, most);
        all.insert(all.end(), matrix.begin(), matrix.end());
    };
    add(vocabulary + context, 512);
    for (int layer = 0; layer < layers; ++layer) {
        add(3 * width, 112);
        add(width + 2 * hidden, 64);
    }
    add(vocabulary, 80);
    return all;
}

/// Takes one sequence, a token at a time.
class Reference {
public:
    using Vector = std::vector<double>;

    explicit Reference(const std::vector<int>& weights) : weights_(weights.data()) {}

    Vector logits_after(int token) {
        const int position = static_cast<int>(seen_[0].size());
        Vector x(width);
        for (int i = 0; i < width; ++i) {
            x[i] = (weights_[token * width + i] + weights_[(vocabulary + position) * width + i]) /
                   512.0;
        }
        next_ = weights_ + std::ptrdiff_t{vocabulary + context} * width;
        for (std::vector<Vector>& seen : seen_) {
            seen.push_back(times(3 * width, normalised(x)));
            add(x, times(width, attended(seen)));
            Vector widened = times(hidden, normalised(x));
            for (double& value : widened) value = std::max(value, 0.0);
            add(x, times(width, widened));
        }
        return times(vocabulary, normalised(x));
    }

private:
    static void add(Vector& x, const Vector& more) {
        for (int i = 0; i < width; ++i) x[i] += more[i];
    }

    static Vector normalised(Vector x) {
        double squares = 0;
        for (const double value : x) squares += value * value;
        for (double& value : x) value /= std::sqrt(squares / width + 1e-5);
        return x;
    }

    static Vector attended(const std::vector<Vector>& seen) {
        Vector mixed(width);
        for (int first = 0; first < width; first += head_width) {
            double sum = 0;
            for (const Vector& qkv : seen) {
                double dot = 0;
                for (int i = first; i < first + head_width; ++i)
                    dot += seen.back()[i] * qkv[width + i];
                const double weight = std::exp(dot / 8);
                sum += weight;
                for (int i = first; i < first + head_width; ++i)
                    mixed[i] += weight * qkv[2 * width + i];
            }
            for (int i = first; i < first + head_width; ++i) mixed[i] /= sum;
        }
        return mixed;
    }

    /// By the next matrix of the weights.
    Vector times(int rows, const Vector& x) {
        Vector results(rows);
        const double *first = x.data(), *end = first + x.size();
        for (double& result : results) {
            for (const double* value = first; value != end; ++value) result += *next_++ * *value;
            result /= 512;
        }
        return results;
    }

    const int *weights_, *next_ = nullptr;
    /// For each layer, each position's query, key and value.
    std::vector<std::vector<Vector>> seen_{layers};
};
