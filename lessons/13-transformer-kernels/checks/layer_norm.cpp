#include "../../speed_checks.hpp"

namespace {

/// The values lie within about `spread` of `middle`. Rounding a mean of 4,000 to a float already
/// moves a result by 0.0002, and adding the row up in order by a hundred times that.
Trial normalising(int rows, int cols, float middle = 3, float spread = 8) {
    auto in = random_multiples(period, -128, 128, spread / 128);
    for (float& value : in) value += middle;
    const auto gain = random_multiples(cols, 32, 128, 1.0F / 64),
               bias = random_multiples(cols, -64, 64, 1.0F / 64);
    const auto judge = [=](const Run& ran) {
        std::size_t known_row = rows;
        double mean = 0, scale = 0;
        const auto normalised = [&](std::size_t i) {
            if (i / cols != known_row) {
                known_row = i / cols;
                double sum = 0, squares = 0;
                for (std::size_t at = known_row * cols; at < (known_row + 1) * cols; ++at) {
                    const double offset = in[at % period] - middle;
                    sum += offset;
                    squares += offset * offset;
                }
                mean = middle + sum / cols;
                scale = 1 / std::sqrt(squares / cols - sum / cols * sum / cols + 1e-5);
            }
            return static_cast<float>((in[i % period] - mean) * scale * gain[i % cols] +
                                      bias[i % cols]);
        };
        check_done_on_device(ran, "layer_norm");
        check_computed_values<float>(ran, "out", normalised,
                                     {.tolerance = middle > 100 ? 0.05 : 1e-3,
                                      .columns = static_cast<std::size_t>(cols),
                                      .unwritten = -999});
        check_inputs_are_kept(ran);
    };
    return {Scenario()
                .input("rows", rows)
                .input("cols", cols)
                .input("in", in)
                .input("gain", gain)
                .input("bias", bias),
            judge};
}

}  // namespace

TEST_CASE("rows are normalised, even when their mean is large" * points(2) *
          see("Variance without cancellation")) {
    normalising(4, 2048).check();
    advised(described(normalising(8, 1024, 4000, 2), "rows of 1024 values from 3,998 to 4,002"),
            "Rows with a small mean came out right. Near 4,000 squared, floats are 1 or 2 apart, "
            "so the variance is lost in the squares. Subtract the mean before you square.",
            {"mean * mean"})
        .check();
    advised(described(normalising(2, 1024, 0, 1.0F / 256),
                      "rows whose variance is about as small as epsilon"),
            "Add epsilon to the variance, and then take the square root.", {"+ epsilon"})
        .check();
}

TEST_CASE("a row may have any width" * points(2) * once_it_works() * see("Rows of any width")) {
    check_alone_and_together({advised(normalising(9, 33),
                                      "A column past the end of the row must add nothing to either "
                                      "sum, and a stand-in of 0 less the mean is not nothing.",
                                      {}),
                              normalising(1, 1), normalising(3, 1001), normalising(5, 6),
                              normalising(2, 2500)});
    check_calls_keep_nothing(normalising(1, 1).scenario);
    normalising(2, 8192).check_large();
    described(normalising(3, 777, 4000, 2), "rows of 777 values from 3,998 to 4,002").check_large();
}

TEST_CASE("it takes at most 32 us" * points(4) * on_speed() * see("Keep the row on the chip")) {
    check_speed(normalising(4096, 2048), 32);
}
