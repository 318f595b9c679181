#pragma once

// Answers that are the same but for comments and layout. Anything cleverer is a detector's job.

#include <string>
#include <vector>

#include "classroom/intake/answer_store.hpp"
#include "classroom/roster.hpp"
#include "classroom/settings.hpp"

namespace warpschool::classroom {

struct SameAnswers {
    const Task* task = nullptr;
    std::vector<const Student*> students;
    /// How many the students wrote. Short work is often the same by chance.
    std::size_t statements = 0;
    bool is_the_solution = false;
};

/// The longest work first. Members of one group are not set against each other.
std::vector<SameAnswers> find_same_answers(const Settings& settings, const Roster& roster,
                                           const AnswerStore& store);

/// Writes `EXERCISE/submissions/ID/` and `EXERCISE/skeleton/` in `folder`, as JPlag and compare50
/// read them. A group's work is there once.
void write_similarity_folder(const fs::path& folder, const Settings& settings, const Roster& roster,
                             const AnswerStore& store);

}  // namespace warpschool::classroom
