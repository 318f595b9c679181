#pragma once

#include <optional>
#include <string>
#include <vector>

#include "course/course.hpp"
#include "grading/grade.hpp"
#include "grading/ladder.hpp"

namespace warpschool::grading {

struct Verification {
    int wrong_answers = 0, correct_answers = 0, hidden_checks = 0;
    /// Empty if the exercise's marks can be trusted.
    std::vector<std::string> problems;
    /// Of the wrong answers that were graded: how many have feedback that points at their mistake,
    /// how many do so with its first line, and for how many the catalogue states the line.
    int graded = 0, pointed_at = 0, pointed_at_first = 0, stated = 0;
    /// For each of the others, where its feedback does point.
    std::vector<std::string> missed;
    /// The notes that the catalogue's correct answers get. The solution's are problems.
    std::vector<std::string> notes;
    Ladder ladder;
    /// The modelled times of the solution and the skeleton, or 0 for one that is not right or not
    /// timed.
    double solution_microseconds = 0, skeleton_microseconds = 0;
    /// With Options::keep_runs, the wrong answers that a comparison of outputs would pass.
    /// Nothing if the solution failed, which leaves no outputs to compare with.
    std::optional<std::vector<std::string>> passed_on_outputs;
};

/// Grades an exercise's solution, skeleton and catalogue, and holds its files to one another.
/// On a GPU, which cannot see every mistake, only the correct answers are graded.
Verification verify(const course::Course& course, const course::Exercise& exercise,
                    const Options& options, bool with_catalogue,
                    const fs::path& hidden_checks = {});

}  // namespace warpschool::grading
