#pragma once

// An exercise's known answers from slow to fast, on the model and on a real card.

#include <map>
#include <string>
#include <vector>

#include "course/card_times.hpp"
#include "grading/marks.hpp"

namespace warpschool::grading {

class Ladder {
public:
    /// Leaves out an answer that was not timed, as one with wrong results is not.
    void add(const std::string& answer, const Marks& marks);

    /// What the card ran at least as fast as the solution must pass, and what it ran at half that
    /// speed or less must fail. This names each answer that breaks the rule.
    [[nodiscard]] std::vector<std::string> disagreements(const std::string& solution) const;
    /// Empty if speed is not graded.
    [[nodiscard]] std::string table() const;

    course::CardTimes card_times;

private:
    struct Rung {
        std::string answer;
        bool passed = false;
        int points = 0, max_points = 0;
    };

    std::string modelled_card_;
    std::multimap<double, Rung, std::greater<>> rungs_;
};

/// Times each known answer whose results are right on this machine's GPU, by the exercise's own
/// `main`. Empty if speed is not graded. Throws Error if there is no GPU, or an answer fails there.
course::CardTimes measure_on_gpu(const course::Exercise& exercise);

}  // namespace warpschool::grading
