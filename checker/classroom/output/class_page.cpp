#include "classroom/output/class_page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "classroom/intake/intake.hpp"
#include "classroom/output/classroom_files.hpp"
#include "classroom/output/notes.hpp"
#include "classroom/output/reports.hpp"

namespace warpschool::classroom {

namespace {

using report::PageData;
using Counts = std::vector<std::pair<std::string, std::size_t>>;

Counts commonest_first(const std::map<std::string, std::size_t>& counts) {
    Counts sorted(counts.begin(), counts.end());
    std::stable_sort(sorted.begin(), sorted.end(),
                     [](const auto& a, const auto& b) { return a.second > b.second; });
    return sorted;
}

void add_bars(PageData chart, const Counts& counts) {
    for (const auto& [label, count] : counts)
        chart.add("bar").set("label", label).set("count", count);
}

/// Times that read the same share a place.
void add_ranking(PageData task, const std::map<std::string, double>& times) {
    std::map<long, std::size_t> by_tenths;
    for (const auto& entry : times) ++by_tenths[std::lround(10 * entry.second)];
    std::size_t place = 1;
    for (const auto& [tenths, count] : by_tenths) {
        task.add("rank")
            .set("place", place)
            .set("time", fmt::format("{}.{}", tenths / 10, tenths % 10))
            .set("ratio", fmt::format("{:.2f}", static_cast<double>(tenths) /
                                                    static_cast<double>(
                                                        std::max(by_tenths.begin()->first, 1L))))
            .set("count", count);
        place += count;
    }
}

void describe_same(PageData data, const SameAnswers& same) {
    data.set("exercise", same.task->exercise->stem).set("statements", same.statements);
    if (same.is_the_solution) data.set("solution", "");
    for (const Student* student : same.students)
        data.add("who").set("name", student->label()).set("page", feedback_path(student->id));
}

void describe_sheet(PageData data, const Upload& upload) {
    data.set("summary", upload.summary());
    for (const CellAccount& cell : upload.accounts()) {
        data.add("cell")
            .set("row", cell.row)
            .set("who", cell.who)
            .set("before", cell.before)
            .set("after", cell.after)
            .set("fate", cell.fate)
            .set("why", cell.why);
    }
}

}  // namespace

void ClassPage::add(const StudentMarks& result) {
    students_.push_back({result.student, result.total.text(), joined(notes_on(result), " ")});
    for (std::size_t task = 0; task < tallies_.size(); ++task) {
        const TaskOutcome& outcome = result.outcomes[task];
        TaskTally& tally = tallies_[task];
        if (outcome.mark.standing != Standing::graded) {
            ++(outcome.mark.standing == Standing::missing ? tally.missing : tally.not_graded);
            continue;
        }
        ++tally.marks[outcome.mark.value];
        if (outcome.verdict.marks.is_right_and_timed())
            tally.times.try_emplace(result.student->team(),
                                    outcome.verdict.marks.timing.microseconds);
        std::set<FindingKind> kinds;
        for (const Finding& finding : outcome.verdict.marks.findings()) kinds.insert(finding.kind);
        for (const FindingKind kind : kinds) ++tally.findings[std::string(name_of(kind))];
        if (kinds.contains(FindingKind::compile_error))
            continue;  // It says nothing of any one check.
        for (const grading::CheckMark& check : outcome.verdict.marks.checks) {
            if (check.status == grading::Status::failed && !check.held_back)
                ++tally.failed_checks[check.name];
        }
    }
}

void ClassPage::describe_task(PageData data, const Task& task, const TaskTally& tally) const {
    Counts marks;
    double sum = 0;
    for (auto mark = tally.marks.rbegin(); mark != tally.marks.rend(); ++mark) {
        marks.emplace_back(number_text(mark->first) + " of " + number_text(task.weight),
                           mark->second);
        sum += mark->first * static_cast<double>(mark->second);
    }
    const std::size_t graded = students_.size() - tally.missing - tally.not_graded;
    data.set("title", task.exercise->title)
        .set("name", task.exercise->name())
        .set("weight", number_text(task.weight))
        .set("graded", graded)
        .set("missing", tally.missing)
        .set("not-graded", tally.not_graded);
    if (graded > 0) data.set("mean", number_text(sum / static_cast<double>(graded)));
    add_ranking(data, tally.times);
    add_bars(data.add("marks"), marks);
    add_bars(data.add("checks"), commonest_first(tally.failed_checks));
    add_bars(data.add("findings"), commonest_first(tally.findings));
}

std::string ClassPage::html(const std::vector<std::string>& remarks, const Roster& roster,
                            const Upload* upload, const std::vector<SameAnswers>& same) const {
    const auto describe = [&](PageData page) {
        page.set("title", fmt::format("A class of {}", students_.size()))
            .set("max", number_text(settings_.max_mark()))
            .set("files", summary_of(roster.files))
            .set("hidden", joined(roster.hidden, ", "));
        for (std::size_t task = 0; task < tallies_.size(); ++task)
            describe_task(page.add("task"), settings_.tasks[task], tallies_[task]);
        for (const std::string& remark : remarks) page.add("remark").set("text", remark);
        for (const auto& [student, mark, notes] : students_) {
            const PageData line = page.add("student")
                                      .set("page", feedback_path(student->id))
                                      .set("name", student->name)
                                      .set("mark", mark)
                                      .set("notes", notes);
            if (student->late) line.set("late", "");
        }
        for (const SameAnswers& one : same) describe_same(page.add("same"), one);
        if (upload != nullptr) describe_sheet(page.add("sheet"), *upload);
    };
    return report::filled_page("class_page.html", describe, classroom_files);
}

}  // namespace warpschool::classroom
