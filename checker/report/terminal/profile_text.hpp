#pragma once

#include "report/profile.hpp"
#include "report/terminal/feedback.hpp"

namespace warpschool::report {

/// Each kernel with its limit, its units and its costliest lines, and then all side by side.
std::string profile_text(const Terminal& terminal, const Profile& profile);

}  // namespace warpschool::report
