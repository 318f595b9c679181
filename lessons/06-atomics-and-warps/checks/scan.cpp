#include <numeric>

#include "../../kernel_checks.hpp"

namespace {

Run check_scan(int n, Scenario scenario = {}) {
    auto in = random_ints(n, -100, 1000);
    std::replace(in.begin(), in.end(), 0, 1);  // A 0 could go missing unnoticed.
    std::vector<int> totals(n);
    std::partial_sum(in.begin(), in.end(), totals.begin());

    Run scanned = run(scenario.input("in", in).described("n = " + std::to_string(n)));
    if (n > 0) check_done_on_device(scanned);
    if (on_simulator()) {
        const Counters counted = scanned.counters();
        CHECK_MESSAGE(counted.global_atomics + counted.shared_atomics == 0,
                      "This scan uses atomics. They let threads through one at a time, but in no "
                      "particular order, and a running total depends on the order.");
    }
    check_values("out", scanned.values<int>("out"), totals, {.unwritten = -999});
    return scanned;
}

}  // namespace

TEST_CASE("one warp's worth is scanned" * points(2) * see("Scans")) {
    for (const int n : {32, 19, 1, 0}) check_scan(n);
}

TEST_CASE("totals carry from warp to warp" * points(2) * see("Scans")) {
    for (const int n : {256, 33}) check_scan(n);
}

TEST_CASE("totals carry from block to block" * points(2) * see("From block to block")) {
    for (const int n : {257, 3001}) check_scan(n);
}

TEST_CASE("there may be more blocks than a block has threads" * points(2) * once_it_works() *
          see("From block to block")) {
    check_scan(99991, Scenario().optimised_only());
}

TEST_CASE("blocks share the work, and load the array only a few times" * points(2) *
          once_it_works() * simulator_only() * see("From block to block")) {
    constexpr int n = 16384;
    const Run scanned = check_scan(n, Scenario().optimised_only());
    const auto loaded = scanned.counters().global_load_sectors;
    const auto one_pass = sectors_for<int>(n);
    CHECK_MESSAGE(loaded <= 4 * one_pass, "The kernels loaded ", loaded,
                  " sectors, and the array fills ", one_pass,
                  ". Load each element once to scan its block, and once more to add the earlier "
                  "blocks' total, with neighbouring threads on neighbouring elements.");
    check_several_blocks(scanned);
}
