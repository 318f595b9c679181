#include "../../speed_checks.hpp"

namespace {

constexpr int radius = 3, span = 2 * radius + 1;

/// The weights are all different ways round, and every sum is exact.
Trial blurring(int width, int height) {
    const auto in = random_multiples(period, 1, 255);
    const auto weights = random_multiples(std::size_t{span} * span, 1, 64, 1.0F / 1024);
    const auto blurred = [=](std::size_t i) {
        const int x = static_cast<int>(i % width), y = static_cast<int>(i / width);
        const float *pixel = in.data(), *weight = weights.data();
        float sum = 0;
        for (int dy = -radius; dy <= radius; ++dy) {
            const int row = std::clamp(y + dy, 0, height - 1) * width;
            for (int col = x - radius; col <= x + radius; ++col) {
                const int inside = col < 0 ? 0 : col < width ? col : width - 1;
                sum += *weight++ * pixel[(row + inside) % period];
            }
        }
        return sum;
    };
    return {Scenario()
                .input("width", width)
                .input("height", height)
                .input("in", in)
                .input("weights", weights),
            [=](const Run& ran) {
                if (width * height > 0) check_done_on_device(ran, "blur");
                check_computed_values<float>(
                    ran, "out", blurred,
                    {.columns = static_cast<std::size_t>(width), .unwritten = -999});
                check_inputs_are_kept(ran);
            }};
}

const Trial& graded() {
    static const Trial trial = blurring(4096, 2048);
    return trial;
}

}  // namespace

TEST_CASE("the blur is still right" * points(0) * see("A halo in two dimensions")) {
    blurring(128, 128).check();
}

TEST_CASE("the image may have any size" * points(0) * see("A halo in two dimensions")) {
    check_alone_and_together({blurring(37, 70), blurring(2, 1), blurring(131, 5), blurring(0, 9)});
    check_calls_keep_nothing(blurring(1, 1).scenario);
    blurring(3, 4096).check_large();
}

TEST_CASE("it takes at most 95 us" * points(4) * on_speed() * see("A halo in two dimensions")) {
    check_speed(graded(), 95);
}

TEST_CASE("it takes at most 60 us" * points(4) * on_speed() * see("Several results a thread")) {
    check_speed(graded(), 60);
}
