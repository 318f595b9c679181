#include "../../speed_checks.hpp"

namespace {

/// The readings are from -100 to 100, and one of them is the threshold itself.
Trial keeping(int n, float threshold) {
    auto in = random_floats(period);
    in[5] = std::clamp(threshold, -100.0F, 100.0F);
    return {
        Scenario().input("n", n).input("threshold", threshold).input("in", in),
        [=](const Run& ran) {
            std::vector<float> kept(n);
            const float* reading = in.data();
            float* next = kept.data();
            for (int i = 0; i < n; ++i) {
                if (reading[i % period] > threshold) *next++ = reading[i % period];
            }
            kept.resize(next - kept.data());
            check_done_on_device(ran, "keep_above");
            if (!check_value("The count", ran.value<int>("count"), static_cast<int>(kept.size()))) {
                return add_advice(line_with("= threshold"),
                                  "A reading that equals the threshold is not kept, and nor is a "
                                  "stand-in past the end.");
            }
            std::vector<float> out = ran.values<float>("out");
            out.resize(kept.size());
            if (!check_values("out", out, kept, {.unwritten = -999}) && n < 100'000 &&
                is_shuffle_of(out, kept)) {
                add_advice(
                    line_with("atomicAdd"),
                    "The right readings were kept, in the wrong order. A place must depend only on "
                    "the readings before it, and not on which thread gets there first.");
            }
            check_inputs_are_kept(ran);
        }};
}

}  // namespace

TEST_CASE("the readings stay in order, whichever thread runs first" * points(3) *
          see("Count, scan, scatter")) {
    keeping(1024, 0).check();
    Trial several_tiles = keeping(5 * 4096, 0);
    several_tiles.scenario.backwards();
    several_tiles.check_large();
}

TEST_CASE("there may be any number, and all or none may be kept" * points(2) * once_it_works() *
          see("Count, scan, scatter")) {
    check_alone_and_together(
        {keeping(4133, 60), keeping(1, -200), keeping(70, 200), keeping(1000, -200)});
    check_calls_keep_nothing(keeping(1, 0).scenario);
    keeping(300'007, -50).check_large();
}

TEST_CASE("it takes at most 34 us" * points(3) * on_speed() * see("Counting with a ballot")) {
    Trial graded = keeping(1 << 22, 0);
    graded.scenario.profiled_whole();
    check_speed(graded, 34);
}
