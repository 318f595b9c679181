#include "../../speed_checks.hpp"

namespace {

/// Of each 50 rows, one has `longest` entries, ten have none, and the rest have fewer than `usual`.
/// A row's columns rise, and are spread over the whole matrix. Every sum is exact.
Trial multiplying(int rows, int usual, int longest) {
    const auto values = random_multiples(period, 1, 16), x = random_multiples(rows, -99, 99);
    const std::vector<int> jitter = random_ints(period, 0, 1 << 20);
    std::vector<int> row_start{0};
    for (int row = 0, long_one = 0; row < rows; ++row) {
        if (row % 50 == 0)
            long_one = row + static_cast<int>(random_int(0, std::min(49, rows - row - 1)));
        const int length = row == long_one ? longest
                           : row % 5 == 1  ? 0
                                           : static_cast<int>(random_int(0, usual - 1));
        row_start.push_back(row_start.back() + length);
    }
    std::vector<int> columns(row_start.back());
    std::vector<float> y(rows);
    int* column = columns.data();
    const int* offset = jitter.data();
    const float *value = values.data(), *of_x = x.data();
    for (int row = 0; row < rows; ++row) {
        const int first = row_start[row], length = row_start[row + 1] - first;
        float sum = 0;
        for (int i = first; i < first + length; ++i) {
            column[i] = (i - first) * (rows / length) + offset[i % period] % (rows / length);
            sum += value[i % period] * of_x[column[i]];
        }
        y[row] = sum;
    }
    return {Scenario()
                .input("rows", rows)
                .input("longest row", longest)
                .input("row_start", row_start)
                .input("columns", columns)
                .input("values", values)
                .input("x", x),
            [=](const Run& ran) {
                check_done_on_device(ran, "multiply");
                check_computed_values<float>(ran, "y", [&](std::size_t row) { return y[row]; },
                                             {.unwritten = -999});
                check_inputs_are_kept(ran);
            }};
}

}  // namespace

TEST_CASE("the product is still right" * points(0) * see("Uneven rows")) {
    multiplying(256, 40, 100).check();
}

TEST_CASE("any number of rows, of any length, will do" * points(0) * see("Uneven rows")) {
    check_alone_and_together(
        {multiplying(101, 9, 101), multiplying(1, 1, 1), multiplying(7, 1, 3)});
    check_calls_keep_nothing(multiplying(1, 1, 1).scenario);
    multiplying(2051, 3, 2048).check_large();
}

TEST_CASE("it takes at most 34 us" * points(6) * on_speed() * see("Uneven rows")) {
    check_speed(multiplying(32'768, 160, 2048), 34);
}
