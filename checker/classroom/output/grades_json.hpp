#pragma once

#include <string>

#include "classroom/marking/gradebook.hpp"
#include "classroom/marking/same_answers.hpp"

namespace warpschool::classroom {

inline constexpr int grades_format = 1;

/// grades.json as far as the bracket that opens its list of students.
std::string grades_json_start(const Settings& settings, const Roster& roster, Device device,
                              const std::vector<SameAnswers>& same);
std::string student_json(const StudentMarks& result, const CourseSystem& system);

/// Gradescope's results.json, which the student reads.
std::string gradescope_json(const StudentMarks& result, const course::Course& course,
                            bool out_of_time);

}  // namespace warpschool::classroom
