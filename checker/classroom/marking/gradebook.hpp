#pragma once

// From verdicts to the marks that an instructor hands back.

#include <optional>
#include <string>
#include <vector>

#include "classroom/marking/marker.hpp"
#include "classroom/marking/overrides.hpp"

namespace warpschool::classroom {

enum class Standing : std::uint8_t { graded, missing, not_graded };

/// The name in JSON, such as "not-graded".
std::string_view name_of(Standing standing);

struct Mark {
    Standing standing = Standing::missing;
    double value = 0;

    /// A number, "missing" or "not graded".
    [[nodiscard]] std::string text() const;
};

/// With a full stop, since an instructor's reason may have none.
std::string as_sentence(std::string text);
double to_hundredths(double value);
/// With at most two decimals, and no zeros after them.
std::string number_text(double value);

/// One student's outcome on one task.
struct TaskOutcome {
    const Task* task = nullptr;
    const HandedIn* handed = nullptr;
    std::string checks_hash;
    Verdict verdict;
    /// What the checks gave, and what counts.
    Mark earned, mark;
    /// The part of `earned` that is from the task's scale of times.
    double speed_mark = 0;
    /// The instructor's reason, if they set the mark.
    std::optional<std::string> overridden;
    /// Whether they set it for an answer that has been replaced since.
    bool override_is_stale = false;

    /// "earns 5, above the override of 2".
    [[nodiscard]] std::string against_override() const;
    /// A sentence on `speed_mark`, for a task that has a scale.
    [[nodiscard]] std::string speed_text() const;
    /// The marks as the student may see them: of a hidden check, only whether it passed.
    [[nodiscard]] grading::Marks for_student() const;
};

struct StudentMarks {
    const Student* student = nullptr;
    std::vector<TaskOutcome> outcomes;
    /// The outcomes' sum, less the penalty and with the bonus.
    Mark total;
    double raw = 0, penalty = 0, bonus = 0;
    /// Sentences for the student on those, and on any extension.
    std::vector<std::string> reasons;
};

/// Not graded if any outcome is, and missing if all are.
Mark sum_of(const std::vector<TaskOutcome>& outcomes);

StudentMarks marks_of(const Student& student, const Settings& settings, const Marker& marker,
                      const Overrides& overrides);

}  // namespace warpschool::classroom
