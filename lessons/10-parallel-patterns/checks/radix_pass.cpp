#include "../../speed_checks.hpp"

namespace {

/// The keys' bits outside `mask` are all 1, so a narrow mask gives many keys the same digit.
Trial sorting(int n, int shift, unsigned mask = ~0U) {
    constexpr int most_distinct = 100'003;
    std::vector<unsigned> keys(std::min(n, most_distinct));
    for (unsigned& key : keys) key = static_cast<unsigned>(random_int(0, 0xffffffff)) | ~mask;
    return {Scenario().input("n", n).input("shift", shift).input("keys", keys),
            [=](const Run& ran) {
                std::vector<unsigned> sorted(n);
                std::vector<int> starts(257);
                const unsigned* key = keys.data();
                unsigned* to = sorted.data();
                int* next = starts.data();
                for (int i = 0; i < n; ++i) ++next[1 + (key[i % most_distinct] >> shift & 255)];
                for (int digit = 0; digit < 256; ++digit) next[digit + 1] += next[digit];
                for (int i = 0; i < n; ++i) {
                    const unsigned one = key[i % most_distinct];
                    to[next[one >> shift & 255]++] = one;
                }
                check_done_on_device(ran, "sort_by_digit");
                check_computed_values<unsigned>(ran, "out", [&](std::size_t i) { return to[i]; },
                                                {.unwritten = 999});
                if (check_has_failed() && n < most_distinct) {
                    const std::vector<unsigned> out = ran.values<unsigned>("out");
                    const auto digit_of = [&](unsigned one) { return one >> shift & 255; };
                    if (std::ranges::is_sorted(out, {}, digit_of) && is_shuffle_of(out, sorted)) {
                        add_advice(line_with("atomicAdd") + line_with("in["),
                                   "The digits are in order, but keys with the same digit have "
                                   "changed places. A key's rank must count just the keys that "
                                   "come before it in `in`.");
                    }
                }
                check_inputs_are_kept(ran);
            }};
}

}  // namespace

TEST_CASE("the pass is stable, whichever thread runs first" * points(3) * see("A stable pass")) {
    sorting(4096, 0).check();
    Trial backwards = sorting(2 * 4096, 0);
    backwards.scenario.backwards();
    backwards.check_large();
}

TEST_CASE("any number of keys and any digit will do" * points(2) * once_it_works() *
          see("A stable pass")) {
    check_alone_and_together({sorting(4096 + 33, 24), sorting(1, 8), sorting(700, 16, 0xff01ffff)});
    sorting(9000, 8, 0xffff00ff).check_large();
    check_calls_keep_nothing(sorting(1, 0).scenario);
}

TEST_CASE("it takes at most 70 us" * points(3) * on_speed() * see("Sort the tile first")) {
    check_speed(sorting(1 << 23, 8), 70);
}
