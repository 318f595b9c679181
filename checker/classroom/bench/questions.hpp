#pragma once

// Questions on a student's own kernel, for a short talk at the bench. The simulator answers them.

#include <string>
#include <vector>

#include "grading/grade.hpp"

namespace warpschool::classroom {

struct BenchQuestion {
    std::string question;
    /// The line that it is about.
    std::string code;
    std::string answer;
};

/// Builds the answer in the sandbox, and runs it with one of `inputs`. There are at most three, and
/// none if no kernel ran a line of the student's. `seed` picks among the lines and threads.
std::vector<BenchQuestion> bench_questions(const grading::Attempt& attempt,
                                           const std::vector<grading::KeptRun>& inputs,
                                           const runner::Sandbox& sandbox, std::uint64_t seed);

}  // namespace warpschool::classroom
