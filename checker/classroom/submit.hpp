#pragma once

// What a student hands in. A learner's build has this, so it uses none of the classroom's
// libraries.

#include <string>
#include <vector>

#include "classroom/zip.hpp"
#include "course/course.hpp"

namespace warpschool::classroom {

struct PackedAnswer {
    /// The answer and its own headers, by their paths in the course. Empty if it was not started.
    Files files;
    /// Sentences on headers that it includes, and that grading will not see as they are here.
    std::vector<std::string> warnings;
};

/// Throws Error for a file that `check` could not read either.
PackedAnswer pack_answer(const course::Exercise& exercise);

/// A handout's list of its headers, as `sha256sum` writes it, by which `submit` knows a changed
/// one.
inline constexpr const char* header_list_path = "lessons/headers.sha256";
std::string header_list(const Files& handout);

}  // namespace warpschool::classroom
