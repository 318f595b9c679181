#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace warpschool::course {

/// Markdown in which each link to a file that is not there has become its own words. `exists` is
/// given a target's path from the root of the copy, in which the page lies at `page`.
std::string without_dead_links(std::string_view markdown, const fs::path& page,
                               const std::function<bool(const std::string&)>& exists);

}  // namespace warpschool::course
