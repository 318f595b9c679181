#include "classroom/marking/lateness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "classroom/intake/people.hpp"
#include "classroom/marking/gradebook.hpp"
#include "classroom/systems/course_system.hpp"

namespace warpschool::classroom {
namespace {

/// "1 day 2 hours 5 minutes". A minute that has begun counts.
std::string duration_text(std::time_t seconds) {
    std::time_t minutes = (seconds + 59) / 60;
    std::vector<std::string> parts;
    for (const auto& [length, unit] : {std::pair{24 * 60, "day"}, {60, "hour"}, {1, "minute"}}) {
        if (minutes >= length) parts.push_back(counted(minutes / length, unit));
        minutes %= length;
    }
    return joined(parts, " ");
}

/// Calls `apply` with each entry and each student whom it is for.
void for_each_named(const std::vector<course::Table>& entries, Roster& roster, const auto& apply) {
    if (entries.empty()) return;
    People people(roster);
    std::set<std::size_t> done;
    std::set<std::string> groups;
    for (const course::Table& entry : own_entries_first(entries, people)) {
        const std::string name = entry.text_or_bare("student");
        const std::vector<std::size_t> students = people.named(name);
        if (students.empty()) {
            const Error unknown = entry.error("student", "is not the id of anyone in this class");
            if (roster.is_whole_class) throw Error(unknown);
            roster.remarks.push_back(
                fmt::format("{}. They may not have handed in yet.", unknown.what()));
        } else if (people.is_group(name) ? !groups.insert(name).second
                                         : done.contains(students.front())) {
            throw entry.error("student", "has an earlier entry of this kind");
        }
        for (const std::size_t index : students) {
            if (done.insert(index).second) apply(entry, roster.students[index]);
        }
    }
}

void judge_time(const Deadline& due, std::time_t grace, Student& student) {
    const WrittenTime& time = student.submitted.value();
    std::time_t past = due.seconds_until(time);
    // A time without a zone is in the class's, whichever the extension names.
    if (student.extension)
        past = student.extension->due.seconds_until(
            {time.clock, time.zone.empty() ? due.zone() : time.zone, time.local});
    if (student.has_extension && past > 0) {
        // The course system granted it, and so decides whether the work is late at all.
        if (!student.late)
            student.notes.emplace_back("This is after `due`, but within an extension.");
        if (!student.late || !student.extended_until) return;
        past = std::min(past, time.clock - student.extended_until->clock);
    }
    student.late_by = std::max<std::time_t>(past, 0);
    if (past > 0 || student.extension) student.late = past > grace;
}

void note_doubts(bool has_policy, Student& student) {
    if (student.extension && student.late && !student.submitted) {
        student.late = false;
        student.notes.emplace_back(
            "This has an extension and no time, so it is taken to be within the extension.");
    }
    if (!has_policy || !student.late || student.late_by > 0) return;
    student.notes.push_back(
        student.late_by
            ? "The course system calls this late, but it is not after `due`, so it has no penalty."
            : "This is late, but has no time that can be read, so it has no penalty. Give its time "
              "in a [[handed_in]] entry of the settings.");
}

}  // namespace

void apply_exceptions(const Settings& settings, Roster& roster) {
    if (settings.late) People(roster).take_out_members_with_extensions();
    // A time is the work's, whichever of those who share it is named.
    std::map<std::string, WrittenTime> times;
    for_each_named(settings.times, roster, [&](const course::Table& entry, const Student& student) {
        const WrittenTime time = time_handed_in(entry);
        if (!student.submission.empty() &&
            times.try_emplace(student.submission, time).first->second.clock != time.clock)
            throw entry.error("at", "differs from an earlier entry's for the same work");
    });
    for (Student& student : roster.students) {
        if (times.contains(student.submission)) student.submitted = times.at(student.submission);
    }
    for_each_named(settings.extensions, roster, [&](const course::Table& entry, Student& student) {
        student.extension = extension_in(entry, settings.due.value());
    });
}

std::vector<std::string> apply_deadline(const Deadline& due, Roster& roster,
                                        const std::optional<LatePolicy>& policy) {
    std::set<std::string> timed, untimed;
    bool any_zoned = false, any_unzoned = false;
    for (Student& student : roster.students) {
        if (student.submission.empty()) continue;
        (student.submitted ? timed : untimed).insert(student.submission);
        if (student.submitted) {
            any_unzoned |= student.submitted->zone.empty();
            any_zoned |= !student.submitted->zone.empty() && !student.submitted->local;
            judge_time(due, policy ? policy->grace_seconds : 0, student);
        }
        note_doubts(policy.has_value(), student);
    }
    std::vector<std::string> remarks;
    if (!untimed.empty()) {
        remarks.push_back(fmt::format("`due` could not be applied to {}: {}.",
                                      counted(untimed.size(), "submission"),
                                      roster.system->without_times));
    }
    if (timed.empty() || (!due.has_zone() && !any_zoned)) return remarks;
    remarks.push_back(fmt::format(
        "`due` is {}{}.{}", due.text(),
        due.has_zone() ? "" : ", since it has no zone and that is this machine's",
        any_unzoned ? " Times that name no zone were taken to be in the same one." : ""));
    return remarks;
}

Penalty penalty_for(const Student& student, const Settings& settings, double raw_mark) {
    std::vector<std::string> sentences;
    if (const auto& extension = student.extension) {
        sentences.push_back(
            as_sentence(fmt::format("Extended to {}{}{}", extension->due.clock_text(),
                                    extension->reason.empty() ? "" : ": ", extension->reason)));
    }
    Penalty penalty;
    if (const std::time_t past = student.late_by.value_or(0); settings.late && past > 0) {
        const LatePolicy& policy = *settings.late;
        const std::time_t periods = (past + policy.period_seconds - 1) / policy.period_seconds;
        const double uncapped = policy.percent * static_cast<double>(periods);
        const double percent = std::min(uncapped, policy.most_percent);
        const double base = policy.of_mark ? raw_mark : settings.max_mark();
        if (student.late) penalty.marks = std::min(to_hundredths(base * percent / 100), raw_mark);
        sentences.push_back(
            !student.late
                ? fmt::format("Late by {}, which is within the grace.", duration_text(past))
                : fmt::format("Late by {}: {} at {}% each{} takes {}% of {} from the raw mark of "
                              "{}, a penalty of {}.",
                              duration_text(past), counted(periods, policy.period),
                              number_text(policy.percent),
                              percent < uncapped ? ", up to the limit," : "", number_text(percent),
                              number_text(base), number_text(raw_mark),
                              number_text(penalty.marks)));
    }
    penalty.reason = joined(sentences, " ");
    return penalty;
}

}  // namespace warpschool::classroom
