#pragma once

// A recording's bits as a reader sees them. recording.js does the same for the page.

#include <span>

#include "record/steps.hpp"

namespace warpschool::report {

std::span<const steps::Event> events_of(const steps::Recording& recording, std::uint32_t step);
steps::Values row_of(const steps::Recording& recording, std::uint32_t row, std::uint32_t lanes);

/// A float has the fewest digits that tell it from its neighbours. A pointer is `&data[3]`.
std::string value_text(const steps::Recording& recording, steps::Type type, std::uint64_t bits);
/// "tile[2][5]". An offset that is no cell's start is given in bytes.
std::string element_text(const steps::Array& array, std::int64_t offset);
/// The indices alone: "[2][5]".
std::string index_text(const steps::Array& array, std::int64_t offset);

}  // namespace warpschool::report
