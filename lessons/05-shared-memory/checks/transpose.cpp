#include "../../kernel_checks.hpp"

namespace {

Run check_transpose(int rows, int cols) {
    const auto in = random_floats(rows * cols);
    std::vector<float> mirrored(in.size());
    for (int row = 0; row < rows; ++row) {
        for (int col = 0; col < cols; ++col) mirrored[col * rows + row] = in[row * cols + col];
    }

    Run transposed = run(Scenario().input("rows", rows).input("cols", cols).input("in", in));
    if (!in.empty()) check_done_on_device(transposed);
    check_values("out", transposed.values<float>("out"), mirrored,
                 {.columns = static_cast<std::size_t>(rows), .unwritten = -999});
    return transposed;
}

Counters check_coalesced() {
    constexpr int rows = 64, cols = 96;
    const Run transposed = check_transpose(rows, cols);
    const Counters counted = transposed.counters();
    const auto filled = sectors_for<float>(rows * cols);
    const auto allowed = filled + filled / 4;
    CHECK_MESSAGE(counted.global_load_sectors <= allowed, "The kernel loaded ",
                  counted.global_load_sectors, " sectors, and the matrix fills ", filled,
                  ". When threadIdx.x goes up by one, the index into `in` should go up by one.");
    CHECK_MESSAGE(counted.global_store_sectors <= allowed, "The kernel stored to ",
                  counted.global_store_sectors, " sectors, and the matrix fills ", filled,
                  ". When threadIdx.x goes up by one, the index into `out` should go up by one: "
                  "do the mirroring in the tile.");
    CHECK_MESSAGE(counted.shared_load_requests > 0, "Nothing was read from shared memory.");
    check_several_blocks(transposed);
    return counted;
}

}  // namespace

TEST_CASE("a matrix of whole squares is transposed" * points(2) * see("Grids in two dimensions")) {
    check_transpose(64, 64);
}

TEST_CASE("the matrix may have any shape" * points(2) * see("Grids in two dimensions")) {
    check_transpose(37, 70);
    check_transpose(65, 31);
    check_transpose(1, 1);
    check_transpose(0, 5);
}

TEST_CASE("loads and stores both run along rows" * points(2) * once_it_works() * simulator_only() *
          see("Warps and sectors")) {
    check_coalesced();
}

TEST_CASE("the way through the tile has no bank conflicts" * points(2) * once_it_works() *
          simulator_only() * see("Banks")) {
    const Counters counted = check_coalesced();
    const std::string advice =
        " bank conflicts. Work out the bank of each element in one column of the tile.";
    CHECK_MESSAGE(counted.shared_load_conflicts == 0, "Reading the tile cost ",
                  counted.shared_load_conflicts, advice);
    CHECK_MESSAGE(counted.shared_store_conflicts == 0, "Filling the tile cost ",
                  counted.shared_store_conflicts, advice);
}
