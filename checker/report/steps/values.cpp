#include "report/steps/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace warpschool::report {
namespace {

float from_half(std::uint64_t bits) {
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<float>(bits & 1023);
    const float size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                       : exponent == 0 ? std::ldexp(fraction, -24)
                                       : std::ldexp(1024 + fraction, exponent - 25);
    return (bits >> 15 & 1) != 0 ? -size : size;
}

/// The sign of a NaN means nothing, and differs from a GPU's.
std::string real_text(auto value) {
    return std::isnan(value) ? "nan" : fmt::format("{}", value);
}

std::string pointer_text(const steps::Recording& recording, std::uint64_t address) {
    // Arrays lie further apart than this, and the top byte of an address says which memory it is
    // in.
    constexpr std::uint64_t reach = 1 << 19, local_window = 1;
    if (address == 0) return "null";
    if (address >> 56 == local_window) return "(local memory)";
    const steps::Array* nearest = nullptr;
    std::uint64_t least = reach;
    for (const steps::Array& array : recording.arrays) {
        const std::uint64_t end = array.address + array.bytes;
        const std::uint64_t distance =
            address < array.address ? array.address - address : address - std::min(address, end);
        if (distance < least) std::tie(nearest, least) = std::pair(&array, distance);
    }
    if (nearest == nullptr) return fmt::format("{:#x}", address);
    return "&" + element_text(*nearest, static_cast<std::int64_t>(address - nearest->address));
}

}  // namespace

std::span<const steps::Event> events_of(const steps::Recording& recording, std::uint32_t step) {
    const auto found = std::ranges::equal_range(recording.events, step, {}, &steps::Event::step);
    return {found.begin(), found.end()};
}

steps::Values row_of(const steps::Recording& recording, std::uint32_t row, std::uint32_t lanes) {
    steps::Values values{};
    steps::read_row(recording.rows, row, lanes, values);
    return values;
}

std::string value_text(const steps::Recording& recording, steps::Type type, std::uint64_t bits) {
    const unsigned unused = (64 - 8 * type.bytes) % 64;
    switch (type.number) {
        case steps::Number::boolean:
            return (bits & 255) != 0 ? "true" : "false";
        case steps::Number::integer:
            return std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
        case steps::Number::natural:
            return std::to_string(bits);
        case steps::Number::real:
            if (type.bytes == 8) return real_text(std::bit_cast<double>(bits));
            return real_text(type.bytes == 2
                                 ? from_half(bits)
                                 : std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
        case steps::Number::bfloat:
            return real_text(std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16)));
        case steps::Number::pointer:
            return pointer_text(recording, bits);
        default:
            return fmt::format("{:#x}", bits);
    }
}

std::string index_text(const steps::Array& array, std::int64_t offset) {
    const std::int64_t cell = array.cell.bytes, columns = array.columns;
    if (cell == 0 || offset % cell != 0) return fmt::format("[byte {}]", offset);
    const std::int64_t index = offset / cell;
    return columns == 0 ? fmt::format("[{}]", index)
                        : fmt::format("[{}][{}]", index / columns, index % columns);
}

std::string element_text(const steps::Array& array, std::int64_t offset) {
    const bool is_scalar = array.shared && offset == 0 && array.bytes == array.cell.bytes;
    return is_scalar ? array.name : array.name + index_text(array, offset);
}

}  // namespace warpschool::report
