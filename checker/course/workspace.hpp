#pragma once

// The learner's own files, and what Warpschool keeps about them in .warpschool/.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "course/copy.hpp"
#include "course/course.hpp"

namespace warpschool::course {

/// Counts one more hint as seen, and gives how many have been, up to all of them.
std::size_t reveal_hint(const Exercise& exercise);

/// Notes a modelled time for one of the exercise's scenarios, and gives the least so far. A
/// workspace that cannot be written to remembers nothing.
double best_time(const Exercise& exercise, const std::string& scenario, double microseconds);

/// Puts the skeleton back. Gives the copy that it kept of the answer, if there was one to keep.
std::optional<fs::path> reset(const Exercise& exercise);

/// Writes a learner's workspace or an instructor's own course, or brings one up to date. It
/// replaces a file only if that is still as an earlier call wrote it.
CopyUpdate update_workspace(const fs::path& root, const Files& files, bool is_own_course);

/// Whether `update_workspace` made it, of either kind.
bool is_workspace(const fs::path& root);
bool is_own_course(const fs::path& root);
/// Whether it ever wrote this file there.
bool was_written(const fs::path& root, const std::string& file);

}  // namespace warpschool::course
