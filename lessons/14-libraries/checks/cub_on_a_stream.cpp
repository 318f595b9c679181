#include <map>

#include "in_stream.hpp"

namespace {

/// The shops' numbers use all 32 bits. CUB's unoptimised code is very slow, and has nothing to
/// show.
Trial adding_up(int sales, int most_shops) {
    std::vector<unsigned> names(most_shops), shops(sales);
    for (unsigned& name : names) name = static_cast<unsigned>(random_int(0, 0xffffffff));
    for (unsigned& shop : shops) shop = names[random_int(0, most_shops - 1)];
    const std::vector<int> amounts = random_ints(sales, -500, 5000);
    std::map<unsigned, int> totals;
    for (int i = 0; i < sales; ++i) totals[shops[i]] += amounts[i];

    const auto judge = [=](const Run& ran) {
        REQUIRE_AT(!ran.kernels().empty(), line_with("SortPairs") + definition_of("add_up_by_shop"),
                   "No kernel ran. A call of CUB whose scratch pointer is null only says how many "
                   "bytes it needs.");
        std::vector<unsigned> wanted_shops, got_shops = ran.values<unsigned>("shops");
        std::vector<int> wanted_amounts;
        for (const auto& [shop, total] : totals) {
            wanted_shops.push_back(shop);
            wanted_amounts.push_back(total);
        }
        const int count = ran.value<int>("count");
        REQUIRE_AT(count != -999, line_with("ReduceByKey") + definition_of("add_up_by_shop"),
                   "The count was never written. A call of CUB whose scratch pointer is null only "
                   "says how many bytes it needs.");
        REQUIRE_AT(count == std::ssize(totals), line_with("ReduceByKey") + line_with("SortPairs"),
                   "The count is ", count, ", and ", totals.size(),
                   " shops made a sale. ReduceByKey joins only "
                   "neighbours, so it needs the sorted arrays.");
        got_shops.resize(count);
        REQUIRE_AT(std::ranges::is_sorted(got_shops), line_with("SortPairs"),
                   "The shops are not in rising order. Sort by all 32 bits.");
        check_values("shops", got_shops, wanted_shops, {.unwritten = 999});
        std::vector<int> got_amounts = ran.values<int>("amounts");
        got_amounts.resize(count);
        check_values("amounts", got_amounts, wanted_amounts, {.unwritten = -999});
        check_inputs_are_kept(ran);
        for (const Operation& kernel : ran.kernels()) {
            CHECK_AT(kernel.kernel.find("cub::") != std::string::npos, queued_at(ran, kernel),
                     "This kernel is your own. Here CUB should do all the work.");
        }
    };
    return {Scenario()
                .input("sales", sales)
                .input("shops", shops)
                .input("amounts", amounts)
                .input("late", false)
                .described(std::to_string(sales) + " sales")
                .optimised_only(),
            judge};
}

}  // namespace

TEST_CASE("each shop gets its total" * points(3) * see("Ask, allocate, run")) {
    adding_up(1000, 40).check();
}

TEST_CASE("there may be any number of sales and shops" * points(2) * once_it_works() *
          see("Ask, allocate, run")) {
    check_alone_and_together({adding_up(1, 1), adding_up(900, 20'000), adding_up(300, 1)});
    check_calls_keep_nothing(adding_up(1, 1).scenario);
    adding_up(20'000, 9000).check_large();
}

TEST_CASE("all of it is queued in the stream, and the host never waits" * points(3) *
          once_it_works() * see("Libraries and streams")) {
    check_in_stream(adding_up(6000, 100));
}
