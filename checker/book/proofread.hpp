#pragma once

// Holds a page of the course to the product. The last section of docs/writing-exercises.md gives
// the comments with which a page names the source of each block and figure.

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace warpschool::book {

enum class Stale : bool { report, rewrite };

/// A ladder takes a whole catalogue to check, so it is checked apart from the rest. `manual` is
/// like `text`, but a block or a picture need not name a source.
enum class Part : std::uint8_t { text, ladders, manual };

/// All that is wrong with a page, each fault starting with the page's name and a line number.
/// Stale::rewrite repairs outputs and figures in place, and leaves a block that still holds alone.
std::vector<std::string> proofread(const fs::path& page, Stale stale, Part part = Part::text);

bool has_ladders(const fs::path& page);

}  // namespace warpschool::book
