#include "../../kernel_checks.hpp"

namespace {

constexpr int radius = 8;

Run check_smoothing(int n) {
    const auto in = random_floats(n);
    std::vector<float> averages(n);
    for (int i = 0; i < n; ++i) {
        for (int j = std::max(i - radius, 0); j <= std::min(i + radius, n - 1); ++j) {
            averages[i] += in[j];
        }
        averages[i] /= 2 * radius + 1;
    }

    Run smoothed = run(Scenario().input("in", in).described("n = " + std::to_string(n)));
    if (n > 0) check_done_on_device(smoothed);
    check_values("out", smoothed.values<float>("out"), averages,
                 {.tolerance = 1e-4, .unwritten = -999});
    return smoothed;
}

}  // namespace

TEST_CASE("each output is the average of its window" * points(2) * see("Tiles and halos")) {
    check_smoothing(2048);
}

TEST_CASE("the signal may end anywhere in a tile" * points(2) * see("Tiles and halos")) {
    for (const int n : {1027, 1023, 5, 1, 0}) check_smoothing(n);
}

TEST_CASE("a block fetches its samples once, into shared memory" * points(3) * once_it_works() *
          simulator_only() * see("Tiles and halos")) {
    constexpr int n = 8192;
    const Run smoothed = check_smoothing(n);
    const Counters counted = smoothed.counters();
    const auto one_pass = sectors_for<float>(n);
    CHECK_MESSAGE(counted.global_load_sectors <= 3 * one_pass, "The kernel loaded ",
                  counted.global_load_sectors, " sectors from global memory, and the signal fills ",
                  one_pass,
                  ". Let neighbouring threads fetch neighbouring samples, once, and take "
                  "every window from the tile.");
    CHECK_MESSAGE(counted.shared_load_requests > 0, "Nothing was read from shared memory.");
    check_several_blocks(smoothed);
}
