#pragma once

// The interpreter's own loops over the lanes of a row, in the host's widest vectors.

#include <bit>
#include <cstddef>
#include <cstdint>

#include "sim/alu/alu.hpp"

namespace warpschool::sim {

using alu::Row;

inline constexpr unsigned warp_size = 32;

/// A bit for each lane of a warp.
using Lanes = std::uint32_t;
inline constexpr Lanes all_lanes = ~Lanes{0};

constexpr unsigned first_of(Lanes lanes) {
    return std::countr_zero(lanes);
}
constexpr Lanes only(unsigned lane) {
    return Lanes{1} << lane;
}
template <class Visit>
void for_each_lane(Lanes lanes, Visit visit) {
    for (; lanes != 0; lanes &= lanes - 1) visit(first_of(lanes));
}

/// Calls `visit(first, count)` for each stretch of consecutive lanes.
template <class Visit>
[[gnu::always_inline]] inline void for_each_stretch(Lanes lanes, Visit visit) {
    while (lanes != 0) {
        const unsigned first = first_of(lanes), count = std::countr_one(lanes >> first);
        visit(first, count);
        lanes &= lanes + only(first);
    }
}

/// The lanes that equal `value` in the bits of `compared`.
Lanes lanes_equal(const Row& row, std::uint64_t value, std::uint64_t compared);

/// Calls `visit(value, lanes)` for each distinct value that `lanes` hold in a row.
template <class Value, class Visit>
void for_each_value(const Row& row, Lanes lanes, Visit visit) {
    while (lanes != 0) {
        const auto value = static_cast<Value>(row.lane[first_of(lanes)]);
        const Lanes same = lanes & lanes_equal(row, value, ~Value{0});
        visit(value, same);
        lanes &= ~same;
    }
}

/// The lanes whose next lane holds the same, and those whose next holds `step` more.
struct Neighbours {
    Lanes level = 0, rising = 0;
};
Neighbours compare_neighbours(const Row& row, std::uint64_t step, std::uint64_t compared);

void fill(Row& row, Lanes lanes, std::uint64_t value);
void fill_stretch(Row& row, unsigned lane, unsigned count, std::uint64_t value);
/// Lane n gets `first + n`.
void fill_rising(Row& row, Lanes lanes, std::uint64_t first);

/// These move consecutive unsigned 32-bit words to or from `count` lanes, starting at `lane`. The
/// store returns the lanes whose word it changed.
void load_words(Row& row, unsigned lane, unsigned count, const std::byte* from);
Lanes store_words(const Row& row, unsigned lane, unsigned count, std::byte* to);

}  // namespace warpschool::sim
