#include "classroom/marking/gradebook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "classroom/marking/lateness.hpp"

namespace warpschool::classroom {
namespace {

using grading::Status;

constexpr const char* unfinished = "The job that was to grade this answer did not finish.";

double speed_mark_of(const grading::Marks& marks, const SpeedScale& scale) {
    if (marks.status == Status::passed && marks.timing.card.empty())
        throw scale.entry.error("speed",
                                "needs an exercise whose checks have a target for its time");
    if (!marks.is_right_and_timed()) return 0;
    const double share =
        (scale.zero_at - marks.timing.microseconds) / (scale.zero_at - scale.full_at);
    return to_hundredths(scale.weight * std::clamp(share, 0.0, 1.0));
}

TaskOutcome outcome_of(const HandedIn& handed, std::size_t index, const Task& task,
                       const Marker& marker) {
    TaskOutcome outcome{.task = &task, .handed = &handed, .checks_hash = marker.checks_hash(index)};
    grading::Marks& marks = outcome.verdict.marks;
    marks = {.name = task.exercise->name(),
             .max_points = task.exercise->points,
             .message = handed.problem};
    if (!handed.exists()) {
        marks.status = Status::failed;
        marks.untouched = true;
        marks.message = fmt::format("No file called {} was handed in.", task.exercise->file_name());
        return outcome;
    }
    if (handed.problem.empty()) {
        marks.message = unfinished;
        outcome.verdict = marker.verdict_on({index, handed.hash}).value_or(outcome.verdict);
    }
    if (marks.status == Status::not_graded) {
        outcome.mark = {Standing::not_graded};
    } else {
        const double share = static_cast<double>(marks.points) / std::max(marks.max_points, 1);
        if (task.speed) outcome.speed_mark = speed_mark_of(marks, *task.speed);
        outcome.mark = {Standing::graded, std::round(100 * task.checks_weight() * share) / 100};
        outcome.mark.value = to_hundredths(outcome.mark.value + outcome.speed_mark);
    }
    return outcome;
}

}  // namespace

std::string_view name_of(Standing standing) {
    constexpr std::array<std::string_view, 3> names{"graded", "missing", "not-graded"};
    return names.at(static_cast<std::size_t>(standing));
}

std::string as_sentence(std::string text) {
    if (text.find_last_of(".!?") + 1 != text.size()) text += '.';
    return text;
}

double to_hundredths(double value) {
    return std::round(100 * value) / 100;
}

std::string number_text(double value) {
    std::string text = fmt::format("{:.2f}", value);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
    return text;
}

std::string Mark::text() const {
    return standing == Standing::graded ? number_text(value)
                                        : replaced(name_of(standing), "-", " ");
}

std::string TaskOutcome::against_override() const {
    if (earned.standing != Standing::graded)
        return fmt::format("is {}, and has the override of {}", earned.text(), mark.text());
    const char* side = earned.value > mark.value   ? "above"
                       : earned.value < mark.value ? "below"
                                                   : "the same as";
    return fmt::format("earns {}, {} the override of {}", earned.text(), side, mark.text());
}

std::string TaskOutcome::speed_text() const {
    const SpeedScale& scale = task->speed.value();
    if (!verdict.marks.is_right_and_timed())
        return fmt::format("Speed earns 0 of {}: only right results are timed.",
                           number_text(scale.weight));
    return fmt::format(
        "Its modelled time of {:.1f} us earns {} of {}, on a scale from {:g} us (all) to {:g} us "
        "(none).",
        verdict.marks.timing.microseconds, number_text(speed_mark), number_text(scale.weight),
        scale.full_at, scale.zero_at);
}

grading::Marks TaskOutcome::for_student() const {
    grading::Marks marks = verdict.marks;
    for (grading::CheckMark& check : marks.checks) {
        if (!check.hidden) continue;
        if (marks.sample.check == check.name) marks.sample = {};
        check = {
            .name = check.name,
            .status = check.status,
            .max_points = check.max_points,
            .held_back = check.held_back,
            .hidden = true,
            .message = check.status == Status::passed ? "" : "This check's details are hidden."};
    }
    // The cause may quote a hidden check, or the solution.
    if (marks.status == Status::not_graded && handed->problem.empty() &&
        marks.message != unfinished)
        marks.message = "This answer could not be graded. Your instructor can see why.";
    return marks;
}

Mark sum_of(const std::vector<TaskOutcome>& outcomes) {
    Mark sum;
    for (const TaskOutcome& outcome : outcomes) {
        sum.value += outcome.mark.value;
        if (outcome.mark.standing != Standing::missing && sum.standing != Standing::not_graded)
            sum.standing = outcome.mark.standing;
    }
    sum.value = to_hundredths(sum.value);
    return sum;
}

StudentMarks marks_of(const Student& student, const Settings& settings, const Marker& marker,
                      const Overrides& overrides) {
    StudentMarks result{.student = &student};
    for (std::size_t task = 0; task < settings.tasks.size(); ++task) {
        TaskOutcome outcome = outcome_of(student.answers[task], task, settings.tasks[task], marker);
        outcome.earned = outcome.mark;
        if (const auto found = overrides.marks.find({student.id, task});
            found != overrides.marks.end()) {
            outcome.mark = {Standing::graded, found->second.mark};
            outcome.overridden = found->second.reason;
        }

        result.outcomes.push_back(std::move(outcome));
    }
    result.total = sum_of(result.outcomes);
    result.raw = result.total.value;
    if (result.total.standing == Standing::not_graded) return result;

    const Penalty penalty = penalty_for(student, settings, result.raw);
    result.penalty = penalty.marks;
    if (!penalty.reason.empty()) result.reasons.push_back(penalty.reason);
    if (const auto found = overrides.bonuses.find(student.id); found != overrides.bonuses.end()) {
        for (const auto& [mark, reason] : found->second) {
            result.bonus = to_hundredths(result.bonus + mark);
            result.reasons.push_back(
                as_sentence(fmt::format("A bonus of {}: {}", number_text(mark), reason)));
        }
        result.total.standing = Standing::graded;
    }
    result.total.value = to_hundredths(result.raw - result.penalty + result.bonus);
    return result;
}

}  // namespace warpschool::classroom
