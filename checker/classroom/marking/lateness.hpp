#pragma once

#include <string>
#include <vector>

#include "classroom/roster.hpp"
#include "classroom/settings.hpp"

namespace warpschool::classroom {

/// Gives the students the times and extensions that the settings have for them. Throws Error,
/// naming the line, for one who is not in the sheet.
void apply_exceptions(const Settings& settings, Roster& roster);

/// Marks the work that missed the deadline as late. Gives sentences on how the times were read, and
/// on the submissions that have none.
std::vector<std::string> apply_deadline(const Deadline& due, Roster& roster,
                                        const std::optional<LatePolicy>& policy = {});

struct Penalty {
    double marks = 0;
    /// For the student. Empty for work that was on time without an extension.
    std::string reason;
};

Penalty penalty_for(const Student& student, const Settings& settings, double raw_mark);

}  // namespace warpschool::classroom
