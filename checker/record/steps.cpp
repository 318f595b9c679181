#include "record/steps.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace warpschool::steps {
namespace {

constexpr unsigned evenly_spaced = 128;

std::uint64_t mask_of(unsigned width) {
    return ~std::uint64_t{0} >> (64 - 8 * width);
}

bool holds_row(const std::string& rows, std::uint32_t row, std::uint32_t lanes) {
    if (row == none) return true;
    if (row >= rows.size()) return false;
    const unsigned head = static_cast<unsigned char>(rows[row]), width = head % evenly_spaced;
    const std::size_t count = head >= evenly_spaced ? 2 : std::popcount(lanes);
    return width >= 1 && width <= 8 && count * width < rows.size() - row;
}

bool is_sound(const Recording& all, const Event& event) {
    const bool has_variable = event.action <= Action::used;
    const bool has_values = event.values != none;
    return event.step < all.steps.size() && event.action <= Action::shuffle && event.lanes != 0 &&
           holds_row(all.rows, event.values, event.lanes) &&
           holds_row(all.rows, event.offsets, event.lanes) &&
           (!has_variable ||
            (event.subject < all.variables.size() && event.call < all.calls.size())) &&
           (!event.is_access() || (event.subject < all.arrays.size() && event.offsets != none)) &&
           (has_values || event.is_access() || event.action == Action::used);
}

}  // namespace

std::uint32_t RowWriter::add(const Values& values, std::uint32_t lanes, unsigned width) {
    Values packed{};
    unsigned count = 0;
    for (; lanes != 0; lanes &= lanes - 1)
        packed[count++] = values[std::countr_zero(lanes)] & mask_of(width);
    const std::uint64_t difference = (packed[1] - packed[0]) & mask_of(width);
    bool is_even = count > 2;
    for (unsigned at = 2; at < count && is_even; ++at)
        is_even = ((packed[at] - packed[at - 1]) & mask_of(width)) == difference;
    if (is_even) packed[1] = difference;

    std::array<char, 1 + sizeof packed> bytes{
        static_cast<char>(width + (is_even ? evenly_spaced : 0))};
    count = is_even ? 2 : count;
    for (unsigned at = 0; at < count; ++at) std::memcpy(&bytes[1 + at * width], &packed[at], width);
    const std::string_view row(bytes.data(), 1 + count * width);
    const auto [known, added] =
        by_hash_.try_emplace(std::hash<std::string_view>()(row), rows_.size());
    if (!added && rows_.compare(known->second, row.size(), row) == 0) return known->second;
    rows_ += row;
    return rows_.size() - row.size();
}

void read_row(const std::string& rows, std::uint32_t row, std::uint32_t lanes, Values& values) {
    const unsigned head = static_cast<unsigned char>(rows[row]), width = head % evenly_spaced;
    const auto stored = [&](unsigned nth) {
        std::uint64_t value = 0;
        std::memcpy(&value, &rows[row + 1 + nth * width], width);
        return value;
    };
    for (unsigned nth = 0; lanes != 0; lanes &= lanes - 1, ++nth) {
        values[std::countr_zero(lanes)] =
            head >= evenly_spaced ? (stored(0) + nth * stored(1)) & mask_of(width) : stored(nth);
    }
}

bool is_sound(const Recording& all) {
    const auto may_name_line = [&](std::uint32_t line) {
        return line == none || line < all.lines.size();
    };
    const auto is_type = [](Type type) {
        return type.number <= Number::pointer && type.bytes <= 8;
    };
    // A parent comes before its children, so no chain goes round in a circle.
    for (std::size_t at = 0; at < all.scopes.size(); ++at) {
        const Scope& scope = all.scopes[at];
        if ((scope.parent != none && scope.parent >= at) || !may_name_line(scope.called_at))
            return false;
    }
    for (std::size_t at = 0; at < all.calls.size(); ++at) {
        const Call& call = all.calls[at];
        if ((call.caller != none && call.caller >= at) || !may_name_line(call.called_at) ||
            call.scope >= all.scopes.size())
            return false;
    }
    return std::ranges::all_of(all.variables,
                               [&](const Variable& one) {
                                   return one.scope < all.scopes.size() && is_type(one.type);
                               }) &&
           std::ranges::all_of(all.arrays, [&](const Array& one) { return is_type(one.cell); }) &&
           std::ranges::all_of(all.steps,
                               [&](const Step& one) {
                                   return one.warp < 32 && one.lanes != 0 &&
                                          one.line < all.lines.size() &&
                                          one.call < all.calls.size() &&
                                          one.scope < all.scopes.size();
                               }) &&
           std::ranges::all_of(all.events, [&](const Event& one) { return is_sound(all, one); }) &&
           std::ranges::is_sorted(all.events, {}, &Event::step);
}

}  // namespace warpschool::steps
