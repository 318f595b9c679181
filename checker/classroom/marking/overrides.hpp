#pragma once

#include <map>
#include <string>
#include <vector>

#include "classroom/roster.hpp"
#include "classroom/settings.hpp"

namespace warpschool::classroom {

/// A mark that the instructor set, or added.
struct Override {
    double mark = 0;
    std::string reason;
};

struct Overrides {
    /// By student and task.
    std::map<std::pair<std::string, std::size_t>, Override> marks;
    std::map<std::string, std::vector<Override>> bonuses;
};

/// Reads the instructor's overrides, or starts a file for them. Those that do not apply to this run
/// are named in the roster's remarks. Throws Error, naming the line, for one that fits no student
/// or exercise.
Overrides load_overrides(const fs::path& file, const course::Course& course,
                         const Settings& settings, Roster& roster);

}  // namespace warpschool::classroom
