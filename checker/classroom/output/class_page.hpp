#pragma once

#include <map>
#include <string>
#include <vector>

#include "classroom/marking/gradebook.hpp"
#include "classroom/marking/same_answers.hpp"
#include "classroom/output/upload.hpp"
#include "report/page/page_template.hpp"

namespace warpschool::classroom {

/// How the class did on each exercise and what it got wrong most, to plan the next lecture from.
class ClassPage {
public:
    explicit ClassPage(const Settings& settings)
        : settings_(settings), tallies_(settings.tasks.size()) {}

    void add(const StudentMarks& result);
    /// `remarks` are sentences on the run as a whole. `upload` may be null.
    [[nodiscard]] std::string html(const std::vector<std::string>& remarks, const Roster& roster,
                                   const Upload* upload,
                                   const std::vector<SameAnswers>& same) const;

private:
    /// Each counts students.
    struct TaskTally {
        std::map<double, std::size_t> marks;
        std::size_t missing = 0, not_graded = 0;
        std::map<std::string, std::size_t> failed_checks, findings;
        /// The modelled times of right answers, by Student::team.
        std::map<std::string, double> times;
    };

    struct StudentLine {
        const Student* student = nullptr;
        std::string mark, notes;
    };

    void describe_task(report::PageData data, const Task& task, const TaskTally& tally) const;

    const Settings& settings_;
    std::vector<TaskTally> tallies_;
    std::vector<StudentLine> students_;
};

}  // namespace warpschool::classroom
