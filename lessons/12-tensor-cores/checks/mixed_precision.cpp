#include "../../speed_checks.hpp"

namespace {

/// A sum in float is out by at most one part in 2 to the 24th, for each term, of the sum of the
/// terms' sizes. Real errors mostly cancel, so this is ample. A half is out by 25 times as much.
constexpr double tolerance = 2e-5;

void advise(const std::vector<float>& y, const std::function<Near(std::size_t)>& right) {
    bool overflows = false, is_close = true;
    for (std::size_t row = 0; row < std::min<std::size_t>(y.size(), 16); ++row) {
        overflows |= !std::isfinite(y[row]);
        is_close &= std::abs(y[row] - right(row).value) < right(row).allowed / tolerance / 256;
    }
    Where halves;
    for (const char* name :
         {"__hfma2", "__hmul2", "__hadd", "__float2half", "__floats2half2_rn", "__nv_bfloat16"}) {
        halves = halves + line_with(name);
    }
    if (overflows) {
        add_advice(halves,
                   "A half holds nothing above 65,504, and x and the sums are larger. Do the "
                   "arithmetic in float.");
    } else if (is_close) {
        add_advice(halves,
                   "The first two or three digits are right, so something was rounded to 16 bits. "
                   "Only the weights may be, and only to __half.");
    }
}

/// The weights have all 11 of a half's bits. If `lowest` is not negative, every term is positive.
Trial multiplying(int rows, int cols, int lowest, float most_in_x) {
    const auto weights = random_multiples(period, lowest, 2047, 1.0F / 1024);
    const auto x = random_multiples(cols, lowest * 512, 1 << 20, most_in_x / (1 << 20));
    const auto row_times_x = [=](std::size_t row) {
        const float *weight = weights.data(), *of_x = x.data();
        Near sum;
        for (int col = 0; col < cols; ++col) {
            const double term =
                static_cast<double>(weight[(row * cols + col) % period]) * of_x[col];
            sum.value += term;
            sum.allowed += tolerance * (term < 0 ? -term : term);
        }
        return sum;
    };
    return {
        Scenario().input("rows", rows).input("cols", cols).input("weights", weights).input("x", x),
        [=](const Run& ran) {
            check_done_on_device(ran, "multiply");
            check_near(ran, "y", row_times_x, {.unwritten = -999});
            if (check_has_failed()) advise(ran.values<float>("y"), row_times_x);
            check_inputs_are_kept(ran);
        }};
}

}  // namespace

TEST_CASE("the results are still as good as float" * points(0) * see("What a half can hold")) {
    multiplying(16, 256, -2047, 1).check();
}

TEST_CASE("long sums and large numbers come out right" * points(0) *
          see("Store in half, add in float")) {
    multiplying(4, 4096, 1024, 1).check();
    multiplying(4, 256, -2047, 1e6).check();
}

TEST_CASE("the matrix may have any size" * points(0) * see("Store in half, add in float")) {
    check_alone_and_together(
        {multiplying(37, 264, -2047, 9), multiplying(1, 8, 1, 9), multiplying(6, 1000, -2047, 9)});
    check_calls_keep_nothing(multiplying(1, 8, 1, 1).scenario);
}

TEST_CASE("it takes at most 36 us" * points(6) * on_speed() * see("Store in half, add in float")) {
    check_speed(multiplying(8192, 4096, -2047, 10), 36);
}
