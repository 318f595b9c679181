#include "../../speed_checks.hpp"

namespace {

constexpr std::size_t width = 64;

/// Each array is a few rows, over and over. Their numbers are primes, so the three seldom line up.
struct Inputs {
    static constexpr std::size_t queries = 61, keys = 67, values = 71;

    std::vector<float> q = random_multiples(queries * width, -128, 128, 1.0F / 64);
    std::vector<float> k = random_multiples(keys * width, -128, 128, 1.0F / 64);
    std::vector<float> v = random_multiples(values * width, -128, 128, 1.0F / 64);
};

class Reference {
public:
    Reference(const Inputs& in, std::size_t tokens) : in_(in), tokens_(tokens) {
        for (std::size_t pair = 0; pair < Inputs::queries * Inputs::keys; ++pair) {
            const float *q = &in.q[pair / Inputs::keys * width],
                        *k = &in.k[pair % Inputs::keys * width];
            double dot = 0;
            for (std::size_t d = 0; d < width; ++d) dot += q[d] * k[d];
            exp_scores_.push_back(std::exp(dot / 8));  // A double holds this with ease.
        }
    }

    float operator()(std::size_t i) {
        const std::size_t row = i / width;
        double* weight = weights_.data();
        if (row != known_row_) {
            known_row_ = row;
            std::ranges::fill(weights_, 0);
            sum_ = 0;
            const double* exp_score = &exp_scores_[row % Inputs::queries * Inputs::keys];
            for (std::size_t j = row - row % tokens_; j <= row; ++j) {
                weight[j % Inputs::values] += exp_score[j % Inputs::keys];
                sum_ += exp_score[j % Inputs::keys];
            }
        }
        const float* v = &in_.v[i % width];
        double mixed = 0;
        for (std::size_t j = 0; j < Inputs::values; ++j) mixed += weight[j] * v[j * width];
        return static_cast<float>(mixed / sum_);
    }

private:
    const Inputs& in_;
    std::size_t tokens_, known_row_ = SIZE_MAX;
    std::vector<double> exp_scores_, weights_ = std::vector<double>(Inputs::values);
    double sum_ = 0;
};

/// The tolerance allows for weights that are rounded to halves, each by up to one part in 2048.
Trial attending(int heads, int tokens, const Inputs& in = {}) {
    return {Scenario()
                .input("heads", heads)
                .input("tokens", tokens)
                .input("q", in.q)
                .input("k", in.k)
                .input("v", in.v),
            [=](const Run& ran) {
                check_done_on_device(ran, "attend");
                check_computed_values<float>(
                    ran, "out", Reference(in, tokens),
                    {.tolerance = 4e-3, .columns = width, .unwritten = -999});
                check_inputs_are_kept(ran);
            }};
}

/// Adds 160 to all of a query's scores, or takes it away.
Inputs with_large_scores() {
    Inputs in;
    for (std::size_t row = 0; row < Inputs::queries; ++row)
        in.q[row * width] = row % 2 == 0 ? 32 : -32;
    for (std::size_t row = 0; row < Inputs::keys; ++row) in.k[row * width] = 40;
    return in;
}

const Trial& graded() {
    static const Trial trial = attending(32, 1024);
    return trial;
}

}  // namespace

TEST_CASE("the results are still right" * points(0) * see("Attention without the matrix")) {
    attending(1, 64).check();
    advised(attending(2, 256),
            "With 64 tokens all was right. When a later key raises a query's maximum, both its sum "
            "and its result so far must shrink. Each head has tokens of its own, too.",
            {})
        .check_large();
}

TEST_CASE("any number of tokens, and large scores, will do" * points(0) * see("The mask's edge")) {
    check_alone_and_together({attending(2, 33), attending(3, 1), attending(1, 137)});
    advised(described(attending(1, 80, with_large_scores()), "scores near 160 and near -160"),
            "Small scores came out right. Subtract each query's largest score so far before exp, "
            "and start that below any score.",
            {})
        .check_large();
    check_calls_keep_nothing(attending(1, 1).scenario);
}

TEST_CASE("the scores are never all in memory" * points(2) * on_speed() *
          see("Attention without the matrix")) {
    // Room for a copy of the results and a little more, but not for half of the scores as halves.
    check_memory_is_within(
        attending(1, 448).check_large(), 160 << 10,
        "The scores grow with the square of the tokens, so use each tile of them and let it go.");
}

TEST_CASE("it takes at most 600 us" * points(4) * on_speed() *
          see("Attention without the matrix")) {
    check_speed(graded(), 600);
}

TEST_CASE("it takes at most 42 us" * points(3) * on_speed() *
          see("Attention on the tensor cores")) {
    check_speed(graded(), 42);
}
