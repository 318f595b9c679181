#pragma once

#include <map>
#include <string>
#include <vector>

#include "classroom/marking/gradebook.hpp"

namespace warpschool::classroom {

/// The marks of the last run, to say what this one changed.
class History {
public:
    explicit History(fs::path file);

    /// Also finds out which of their overrides were set for another answer.
    void note(StudentMarks& marks);
    /// Stores what was noted, and gives a line for each change. A first run has none.
    std::vector<std::string> finish();
    /// The students of the last run who were not noted.
    [[nodiscard]] std::vector<std::string> gone() const;
    [[nodiscard]] bool is_first_run() const { return first_run_; }

private:
    void note_adjustments(const StudentMarks& marks,
                          const std::map<std::string, std::string>* earlier);

    fs::path file_;
    /// By student, then exercise: the mark, and each thing that could explain another.
    std::map<std::string, std::map<std::string, std::string>> before_;
    bool first_run_ = true;
    std::string now_;
    std::vector<std::string> changes_;
};

}  // namespace warpschool::classroom
