#include <cmath>

#include "../../speed_checks.hpp"

namespace {

/// The coarsest step that an answer may take is `__tanhf`, which is good to one part in 2048.
constexpr double tolerance = 1e-3;

Trial activating(int n, float spread, float least_cap = 1) {
    const auto in = random_floats(period);
    const float mean = random_floats(1)[0] / 16,
                cap = least_cap + static_cast<float>(random_int(0, 2)) / 2;
    const auto activated = [=](std::size_t i) {
        const double x = (static_cast<double>(in[i]) - mean) / spread;
        const double gelu = 0.5 * x * (1 + std::tanh(0.7978845608 * (x + 0.044715 * x * x * x)));
        return std::min(static_cast<float>(gelu), cap);
    };
    return {Scenario()
                .input("n", n)
                .input("in", in)
                .input("mean", mean)
                .input("spread", spread)
                .input("cap", cap),
            [=](const Run& ran) {
                if (n > 0) check_done_on_device(ran, "activate");
                check_computed_values<float>(ran, "out", repeating<float>(activated),
                                             {.tolerance = tolerance, .unwritten = -999});
                check_inputs_are_kept(ran);
            }};
}

constexpr int most = 1 << 23;

const Trial& graded() {
    static const Trial trial = activating(most, 25);
    return trial;
}

}  // namespace

TEST_CASE("the results are still right" * points(0) * see("Fusing passes")) {
    activating(2048, 14).check();
}

TEST_CASE("any size and any spread will do" * points(0) * see("Wide loads")) {
    check_alone_and_together({activating(1025, 0.5), activating(600, 2, 300), activating(3, 100),
                              activating(5002, 30), activating(0, 1), activating(1, 7)});
    check_calls_keep_nothing(activating(1, 1).scenario);
    activating(600'007, 20).check_large();
}

TEST_CASE("it takes at most 110 us" * points(4) * on_speed() * see("Fusing passes")) {
    check_speed(graded(), 110);
}

TEST_CASE("it takes at most 33 us" * points(4) * on_speed() * see("Double by accident")) {
    check_speed(graded(), 33);
}
