#include <limits>
#include <numeric>

#include "../../speed_checks.hpp"

namespace {

constexpr float masked = -std::numeric_limits<float>::infinity();

/// Looks at the first row, whose first element should be `first`.
void advise_on_sum(const std::vector<float>& out, int cols, double first) {
    const double sum = std::accumulate(out.begin(), out.begin() + cols, 0.0);
    if (std::abs(sum - 1) < 1e-3 || !(std::abs(out[0] / sum - first) < 1e-3 * first)) return;
    add_advice({}, message_of("The first row is in the right proportions, but adds up to ", sum,
                              ". So the sum that it was divided by is wrong. Whenever a maximum "
                              "rises, the sum that goes with it must shrink."));
}

/// `in` is repeated to fill the rows.
Trial softening(int rows, int cols, const std::vector<float>& in) {
    return {
        Scenario().input("rows", rows).input("cols", cols).input("in", in), [=](const Run& ran) {
            // A long double holds exp(10,000).
            std::vector<long double> exps(in.begin(), in.end());
            for (long double& e : exps) e = std::exp(e);
            const long double* exp_of = exps.data();
            const std::size_t count = exps.size();
            std::size_t row_end = 0;
            long double sum = 0;
            const auto probability = [&](std::size_t i) {
                if (i >= row_end || i + cols < row_end) {
                    row_end = (i / cols + 1) * cols;
                    sum = 0;
                    for (std::size_t at = row_end - cols; at < row_end; ++at)
                        sum += exp_of[at % count];
                }
                const double right = sum == 0 ? 0 : static_cast<double>(exp_of[i % count] / sum);
                return Near{right, right > 0.01 ? 1e-4 * right : 1e-6};
            };
            check_done_on_device(ran, "softmax");
            check_near(ran, "out", probability,
                       {.columns = static_cast<std::size_t>(cols), .unwritten = -999});
            if (check_has_failed())
                advise_on_sum(ran.values<float>("out"), cols, probability(0).value);
            check_inputs_are_kept(ran);
        }};
}

std::vector<float> scores(std::size_t count, int middle = 0) {
    return random_multiples(count, 64 * (middle - 6), 64 * (middle + 6), 1.0F / 64);
}

Trial softening(int rows, int cols) {
    return softening(rows, cols, scores(period));
}

}  // namespace

TEST_CASE("each row adds up to 1, however large its scores" * points(2) *
          see("Subtract the maximum")) {
    softening(8, 2048).check();
    // In the last row a few scores stand far above the rest, so only the whole row's maximum will
    // do.
    std::vector<float> in = scores(1024, 200);
    for (const auto& row : {scores(1024, -200), random_multiples(1024, -200, -199, 50),
                            random_multiples(1024, -200, 200, 50)}) {
        in.insert(in.end(), row.begin(), row.end());
    }
    const Trial large =
        described(softening(4, 1024, in),
                  "rows of scores near 200, near -200, near -10,000, and of any size");
    advised(large,
            "Small scores came out right. expf is infinite above 88 and 0 below -104, so subtract "
            "the whole row's maximum, and start looking for it below any score.",
            {"expf"})
        .check();
}

TEST_CASE("masked scores get 0, even a whole row of them" * points(1) * once_it_works() *
          see("Masks")) {
    constexpr int rows = 5, cols = 1200;
    std::vector<float> in = scores(std::size_t{rows} * cols);
    for (int col = 0; col < cols; ++col) {
        if (col > 2) in[col] = masked;
        if (col < cols - 3) in[cols + col] = masked;
        if (col % 3 == 0) in[2 * cols + col] = masked;
        in[3 * cols + col] = masked;
        in[4 * cols + col] = col == 77 ? -10'000 : masked;
    }
    const Trial masks = described(softening(rows, cols, in),
                                  "rows that are masked after the start, before the end, here and "
                                  "there, all through, and but for one score");
    advised(masks,
            "If all that a thread has seen is masked, its maximum may be minus infinity, and that "
            "less itself is NaN. So is 0 / 0, in a row that is all masked.",
            {"-INFINITY"})
        .check();
}

TEST_CASE("a row may have any width" * points(1) * once_it_works() * see("A running maximum")) {
    check_alone_and_together({softening(9, 100), softening(1, 4), softening(3, 2052)});
    check_calls_keep_nothing(softening(1, 4).scenario);
    softening(2, 65'536).check_large();
}

TEST_CASE("it takes at most 34 us" * points(4) * on_speed() * see("A running maximum")) {
    check_speed(softening(4096, 2048), 34);
}
