#include "classroom/output/notes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace warpschool::classroom {
namespace {

/// The header that the compiler could not find, if that is why an answer failed.
std::string missing_header(const TaskOutcome& outcome) {
    constexpr std::string_view before = "fatal error: ", after = ": No such file";
    for (const Finding& finding : outcome.verdict.marks.findings()) {
        const std::size_t end = finding.message.find(after),
                          begin = finding.message.rfind(before, end);
        if (finding.kind == FindingKind::compile_error && end != std::string::npos && begin < end)
            return finding.message.substr(begin + before.size(), end - begin - before.size());
    }
    return {};
}

std::string note_on(const TaskOutcome& outcome) {
    const course::Exercise& exercise = *outcome.task->exercise;
    if (outcome.overridden) {
        return fmt::format(
            "Override for {}: {} The answer {}{}.", exercise.stem, *outcome.overridden,
            outcome.override_is_stale ? "has changed since, and " : "", outcome.against_override());
    }
    if (outcome.mark.standing == Standing::not_graded) return outcome.verdict.marks.message;
    const std::string header = missing_header(outcome);
    return header.empty() ? ""
                          : fmt::format("{} includes {}, which was not handed in with it.",
                                        exercise.file_name(), header);
}

}  // namespace

std::vector<std::string> notes_on(const StudentMarks& marks) {
    std::vector<std::string> notes = marks.student->notes;
    if (!marks.student->work_from.empty())
        notes.push_back(
            fmt::format("This is the group's work, handed in as {}.", marks.student->work_from));
    notes.insert(notes.end(), marks.reasons.begin(), marks.reasons.end());
    for (const TaskOutcome& outcome : marks.outcomes) {
        const std::string note = note_on(outcome);
        if (!note.empty() && std::ranges::count(notes, note) == 0) notes.push_back(note);
    }
    if (!marks.student->strays.empty())
        notes.push_back(fmt::format("Not used: {}.", joined(marks.student->strays, ", ")));
    return notes;
}

bool needs_a_look(const StudentMarks& marks) {
    const std::vector<std::string>& strays = marks.student->strays;
    const bool stray_source = std::ranges::any_of(
        strays, [](const std::string& path) { return lower_case(path).ends_with(".cu"); });
    return !marks.student->notes.empty() || marks.penalty > 0 || marks.bonus > 0 ||
           std::ranges::any_of(marks.outcomes, [&](const TaskOutcome& outcome) {
               // The work may be in a file of another name.
               const bool absent = outcome.mark.standing == Standing::missing && !strays.empty();
               return absent || (outcome.verdict.marks.untouched && stray_source) ||
                      !note_on(outcome).empty();
           });
}

}  // namespace warpschool::classroom
