#pragma once

// The files that a class's marks are written to. Each takes one student at a time, so that memory
// does not grow with the class.

#include <string>
#include <vector>

#include "base/files.hpp"
#include "classroom/marking/gradebook.hpp"
#include "classroom/marking/same_answers.hpp"

namespace warpschool::classroom {

/// grades.csv, grades.json, junit.xml and a page for each student.
class Reports {
public:
    Reports(const fs::path& out, const course::Course& course, const Settings& settings,
            const Roster& roster, Device device, bool has_bonuses,
            const std::vector<SameAnswers>& same);

    void add(const StudentMarks& result);
    void finish();

private:
    fs::path out_;
    const course::Course& course_;
    const Settings& settings_;
    const CourseSystem& system_;
    /// Whether grades.csv has the columns for penalties and bonuses.
    bool adjusted_;
    Draft csv_, json_, junit_;
    bool first_ = true;
};

/// The page of the student with this id, relative to the output folder.
std::string feedback_path(const std::string& id);

}  // namespace warpschool::classroom
