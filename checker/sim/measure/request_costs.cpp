#include "sim/measure/request_costs.hpp"

#include <algorithm>

#include "hardware/limits.hpp"

namespace warpschool::sim {
namespace {

using hardware::sector_bytes;
constexpr unsigned banks = 32, bank_bytes = 4;

/// The passes that one group of lanes needs. Each of `elements` is `width` banks wide.
unsigned passes(const Address* elements, unsigned count, unsigned width) {
    std::array<std::array<Address, warp_size>, banks> in_bank;
    std::array<std::uint8_t, banks> counts{};
    unsigned most = 0;
    for (unsigned at = 0; at < count; ++at) {
        const unsigned bank = elements[at] * width % banks;
        const Address* first = in_bank[bank].data();
        if (std::find(first, first + counts[bank], elements[at]) != first + counts[bank]) continue;
        in_bank[bank][counts[bank]++] = elements[at];
        most = std::max<unsigned>(most, counts[bank]);
    }
    return most;
}

}  // namespace

unsigned sectors_of(const Request& request) {
    if (const Piece& only = *request.begin();
        request.size() == 1 && window_of(only.address) == Window::global)
        return (only.address + only.bytes() - 1) / sector_bytes - only.address / sector_bytes + 1;
    struct Range {
        Address first, end;
        bool operator<(const Range& other) const { return first < other.first; }
    };
    std::array<Range, warp_size> ranges;
    auto* last = ranges.data();
    for (const Piece& piece : request) {
        if (window_of(piece.address) != Window::global) continue;
        const Range range{piece.address / sector_bytes,
                          (piece.address + piece.bytes() - 1) / sector_bytes + 1};
        if (last == ranges.data() || range.first != last[-1].first || range.end != last[-1].end)
            *last++ = range;
    }
    if (!std::is_sorted(ranges.data(), last)) std::sort(ranges.data(), last);
    unsigned total = 0;
    Address counted_to = 0;
    for (const auto* range = ranges.data(); range != last; ++range) {
        if (range->end <= counted_to) continue;
        total += range->end - std::max(range->first, counted_to);
        counted_to = range->end;
    }
    return total;
}

// Wide elements are served half or a quarter of the warp at a time.
unsigned bank_conflicts_of(const Request& request) {
    if (request.size() == 1) return 0;
    Address lowest = ~Address{0}, highest = 0;
    for (const Piece& piece : request) {
        lowest = std::min(lowest, piece.address / bank_bytes);
        highest = std::max(highest, (piece.address + piece.bytes() - 1) / bank_bytes);
    }
    if (highest - lowest < banks) return 0;

    const unsigned element_bytes = std::max(request.begin()->size, bank_bytes);
    const unsigned width = element_bytes / bank_bytes, shift = std::countr_zero(element_bytes);
    const unsigned group_lanes = warp_size / width;
    unsigned conflicts = 0;
    for (unsigned group = 0; group < width; ++group) {
        const Lanes members = bit_range(group * group_lanes, group_lanes);
        std::array<Address, warp_size> elements;
        unsigned count = 0;
        for (const Piece& piece : request) {
            const Lanes lanes = piece.lanes() & members;
            if (lanes == 0 || window_of(piece.address) != Window::shared) continue;
            const Address first = piece.address_of(first_of(lanes)) >> shift;
            const Address last = piece.address_of(std::bit_width(lanes) - 1) >> shift;
            for (Address element = first; element <= last; ++element) elements[count++] = element;
        }
        if (count != 0) conflicts += passes(elements.data(), count, width) - 1;
    }
    return conflicts;
}

}  // namespace warpschool::sim
