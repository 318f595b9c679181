#pragma once

// The settings' [late], [[extension]] and [[handed_in]]. Each function throws Error, naming the
// line and key of a mistake.

#include <string>

#include "classroom/deadline.hpp"
#include "course/toml.hpp"

namespace warpschool::classroom {

struct LatePolicy {
    /// Each period that has begun costs this much.
    double percent = 0;
    std::string period;
    std::time_t period_seconds = 0, grace_seconds = 0;
    double most_percent = 100;
    /// Whether the percentage is of the student's mark, and not of the maximum.
    bool of_mark = false;
};

/// One with no zone of its own takes that of `like`, if that is given.
Deadline deadline_in(const course::Table& table, std::string_view key,
                     const Deadline* like = nullptr);
LatePolicy late_policy_in(const course::Table& table);
Extension extension_in(const course::Table& entry, const Deadline& due);
WrittenTime time_handed_in(const course::Table& entry);

}  // namespace warpschool::classroom
