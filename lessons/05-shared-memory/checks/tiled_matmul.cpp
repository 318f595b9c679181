#include "../../kernel_checks.hpp"

namespace {

/// Odd multiples of 1/4, so small that the products add up exactly in any order.
std::vector<float> random_matrix(int rows, int cols) {
    std::vector<float> matrix;
    for (const int value : random_ints(rows * cols, -16, 15))
        matrix.push_back(value / 2.0F + 0.25F);
    return matrix;
}

Run check_product(int m, int k, int n, Scenario scenario = {}) {
    const auto a = random_matrix(m, k);
    const auto b = random_matrix(k, n);
    std::vector<float> c(m * n);
    for (int row = 0; row < m; ++row) {
        for (int col = 0; col < n; ++col) {
            for (int i = 0; i < k; ++i) c[row * n + col] += a[row * k + i] * b[i * n + col];
        }
    }

    Run multiplied =
        run(scenario.input("m", m).input("k", k).input("n", n).input("a", a).input("b", b));
    if (m * k * n > 0) check_done_on_device(multiplied);
    check_values("c", multiplied.values<float>("c"), c,
                 {.columns = static_cast<std::size_t>(n), .unwritten = -999});
    return multiplied;
}

}  // namespace

TEST_CASE("matrices of whole tiles are multiplied" * points(3) * see("Using a tile again")) {
    check_product(32, 64, 32);
}

TEST_CASE("the matrices may end anywhere in a tile" * points(3) * see("Using a tile again")) {
    check_product(19, 37, 35);
    check_product(33, 5, 15);
    check_product(1, 1, 1);
}

TEST_CASE("a sum of no products is 0" * points(1) * once_it_works()) {
    check_product(3, 0, 4);
}

TEST_CASE("each element fetched is used by a whole row or column of threads" * points(3) *
          once_it_works() * simulator_only() * see("Using a tile again")) {
    constexpr std::uint64_t m = 160, k = 32, n = 64;
    const Run multiplied = check_product(m, k, n, Scenario().optimised_only());
    const Counters counted = multiplied.counters();
    constexpr auto allowed = m * k * n / 48;
    CHECK_MESSAGE(counted.global_load_sectors <= allowed, "The kernel loaded ",
                  counted.global_load_sectors, " sectors, and tiles of 16 x 16 need fewer than ",
                  allowed,
                  ". Take both factors from shared tiles, and fill each with threadIdx.x "
                  "running along a row of its matrix.");
    CHECK_MESSAGE(counted.shared_load_requests > 0, "Nothing was read from shared memory.");
    check_several_blocks(multiplied);
}
