// Shared by the checks of the matrix products that are graded on speed.
#pragma once

#include "speed_checks.hpp"

/// The inputs are whole numbers, up to `most_in_a` and `most_in_b` in size. The sums are then exact
/// in float, in any order, while k times both of those is within 2 to the 24th.
struct Product {
    int m = 0, k = 0, n = 0;
    int most_in_a = 8, most_in_b = 8;
    /// Whether b has n rows of k, and not k rows of n.
    bool b_by_rows = false;
};

inline Trial multiplying(const Product& size) {
    const auto [m, k, n, most_in_a, most_in_b, b_by_rows] = size;
    // A large matrix repeats a short pattern. So then does the result, every so many rows and
    // columns.
    constexpr int large = 40'000, rows_apart = 61, cols_apart = 67;
    const bool repeats = m * k > large || k * n > large;
    const int a_count = repeats ? rows_apart : m * k, b_count = repeats ? cols_apart : k * n;
    const auto a = random_multiples(a_count, -most_in_a, most_in_a);
    const auto b = random_multiples(b_count, -most_in_b, most_in_b);
    const int rows = repeats ? rows_apart : m, cols = repeats ? cols_apart : n;

    const auto judge = [=](const Run& ran) {
        std::vector<float> sums(static_cast<std::size_t>(rows) * cols);
        const float *of_a = a.data(), *of_b = b.data();
        const int b_step = size.b_by_rows ? 1 : size.n, col_step = size.b_by_rows ? size.k : 1;
        for (int cell = 0; cell < rows * cols; ++cell) {
            const int a_first = cell / cols * size.k, b_first = cell % cols * col_step;
            float sum = 0;
            for (int i = 0; i < size.k; ++i) {
                sum += of_a[(a_first + i) % a_count] * of_b[(b_first + i * b_step) % b_count];
            }
            sums[cell] = sum;
        }
        check_done_on_device(ran, "multiply");
        const auto sum_at = [&](std::size_t i) {
            return sums[i / size.n % rows * cols + i % size.n % cols];
        };
        check_computed_values<float>(
            ran, "c", sum_at, {.columns = static_cast<std::size_t>(size.n), .unwritten = -999.5});
        check_inputs_are_kept(ran);
    };
    return {Scenario().input("m", m).input("k", k).input("n", n).input("a", a).input("b", b),
            judge};
}

/// These have more digits than a half or a TF32 holds, first in a and then in b.
inline void check_full_precision() {
    for (const Product& size : {Product{8, 32, 8, 100'000, 4}, Product{8, 32, 8, 4, 100'000}}) {
        advised(multiplying(size),
                "Small numbers came out right, so these have been rounded on the way. Keep all of "
                "a float's digits.",
                {})
            .check_large();
    }
}

/// Each size in turn at its largest. `least` is the smallest product that the exercise allows.
inline void check_largest_sizes(const Product& least) {
    for (int Product::*size : {&Product::m, &Product::k, &Product::n}) {
        Product thin = least;
        thin.*size = size == &Product::k ? 1024 : 2048;
        multiplying(thin).check_large();
    }
    check_calls_keep_nothing(multiplying(least).scenario);
}
