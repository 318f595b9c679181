#pragma once

// What a student is told of their marks, in each of its forms.

#include <string>

#include "classroom/marking/gradebook.hpp"

namespace warpschool::classroom {

std::string feedback_page(const StudentMarks& result, const course::Course& course,
                          const Settings& settings);
std::string feedback_text(const StudentMarks& result, const course::Course& course,
                          const Settings& settings);

/// A sheet's comment, which is HTML, with a few sentences on the marks at its end. They stand in
/// brackets, and take the place of those that an earlier run put there.
std::string with_comment(const std::string& cell, const StudentMarks& result,
                         const Settings& settings);

}  // namespace warpschool::classroom
