#pragma once

// What a learner reads in the terminal. Nothing that they wrote or printed can drive it.

#include <string>
#include <vector>

#include "course/course.hpp"
#include "grading/marks.hpp"
#include "report/terminal/style.hpp"

namespace warpschool::report {

/// Where text is shown, and to whom.
struct Terminal {
    Style style;
    /// Null where there is no course to point into.
    const course::Course* course = nullptr;
    /// How the reader starts Warpschool. Empty for work that they can no longer change.
    std::string command = "./warpschool";
};

/// What happened, at which lines, what usually fixes it and where to read more.
std::string findings_text(const Terminal& terminal, const std::vector<Finding>& findings,
                          const std::vector<runner::SourceFile>& sources);

/// One line: the exercise and how it stands.
std::string headline(const Terminal& terminal, const grading::Marks& marks);

/// The headline and, unless all is well, each check with what went wrong.
std::string feedback(const Terminal& terminal, const grading::Marks& marks);

}  // namespace warpschool::report
