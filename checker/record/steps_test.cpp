#include "record/steps.hpp"

#include <doctest/doctest.h>

#include <random>

namespace warpschool::steps {

TEST_CASE("a row gives back any lanes' values, of any width") {
    std::mt19937_64 random(1);
    std::string rows;
    RowWriter writer(rows);
    for (int trial = 0; trial < 2000; ++trial) {
        const unsigned width = 1U << random() % 4;
        const std::uint32_t lanes =
            trial % 3 == 0 ? ~0U : static_cast<std::uint32_t>(random()) | 1U << random() % 32;
        const std::uint64_t first = random(), difference = random() % 9 - 4;
        Values values{}, expected{}, got{};
        for (unsigned lane = 0; lane < 32; ++lane) {
            values[lane] = trial % 2 == 0 ? first + lane * difference : random();
            if ((lanes >> lane & 1) != 0)
                expected[lane] = values[lane] << (64 - 8 * width) >> (64 - 8 * width);
        }
        const std::uint32_t row = writer.add(values, lanes, width);
        read_row(rows, row, lanes, got);
        REQUIRE(got == expected);
        REQUIRE(writer.add(values, lanes, width) == row);
    }
}

TEST_CASE("a recording whose indices lead nowhere is refused") {
    Recording whole{
        .lines = {{}}, .scopes = {{}}, .variables = {{}}, .calls = {{}}, .steps = {{.lanes = 3}}};
    whole.events.push_back({.lanes = 3, .values = RowWriter(whole.rows).add({7, 9}, 3, 4)});
    CHECK(is_sound(whole));
    for (const auto damage : {+[](Recording& one) { one.rows.pop_back(); },
                              +[](Recording& one) { one.events[0].lanes = 7; },
                              +[](Recording& one) { one.events[0].subject = 1; },
                              +[](Recording& one) { one.steps[0].call = 1; },
                              +[](Recording& one) { one.calls[0].caller = 0; }}) {
        Recording damaged = whole;
        damage(damaged);
        CHECK_FALSE(is_sound(damaged));
    }
}

}  // namespace warpschool::steps
