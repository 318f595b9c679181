#include "classroom/output/reports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "classroom/intake/names.hpp"
#include "classroom/intake/spreadsheet.hpp"
#include "classroom/output/grades_json.hpp"
#include "classroom/output/notes.hpp"
#include "classroom/output/student_feedback.hpp"
#include "report/markup.hpp"

namespace warpschool::classroom {
namespace {

using grading::Status;
using report::xml_escaped;

std::string csv_heading(const Settings& settings, bool adjusted) {
    std::vector<std::string> cells{"id", "name", "status", "late", "points", "max_points"};
    for (const Task& task : settings.tasks) cells.push_back(task.exercise->name());
    cells.emplace_back("notes");
    if (adjusted) cells.insert(cells.end(), {"raw_points", "late_penalty", "bonus"});
    return csv_heading_line(cells);
}

std::string csv_row(const StudentMarks& result, const Settings& settings, bool adjusted) {
    std::vector<std::string> cells{result.student->id,
                                   result.student->name,
                                   std::string(name_of(result.total.standing)),
                                   result.student->late ? "late" : "",
                                   result.total.text(),
                                   number_text(settings.max_mark())};
    for (const TaskOutcome& outcome : result.outcomes) cells.push_back(outcome.mark.text());
    cells.push_back(joined(notes_on(result), " "));
    if (adjusted && result.total.standing == Standing::graded)
        cells.insert(cells.end(), {number_text(result.raw), number_text(result.penalty),
                                   number_text(result.bonus)});
    if (adjusted && result.total.standing != Standing::graded) cells.insert(cells.end(), 3, "");
    return csv_line(cells);
}

/// A suite for the student, and a case for each exercise.
std::string junit_suite(const StudentMarks& result) {
    std::string cases;
    std::map<std::string, int> counts;
    for (const TaskOutcome& outcome : result.outcomes) {
        const grading::Marks& marks = outcome.verdict.marks;
        std::string details = marks.message;
        for (const grading::CheckMark& check : marks.checks) {
            if (check.status == Status::failed)
                details += fmt::format("{}: {}\n", check.name, check.summary());
        }
        const std::string element = outcome.mark.standing == Standing::not_graded ? "error"
                                    : outcome.mark.standing == Standing::missing  ? "skipped"
                                    : outcome.mark.value < to_hundredths(outcome.task->weight)
                                        ? "failure"
                                        : "";
        ++counts[element];
        cases += fmt::format(R"(    <testcase classname="{}" name="{}">)",
                             xml_escaped(result.student->id), marks.name);
        if (!element.empty())
            cases += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", element, outcome.mark.text(),
                                 xml_escaped(details));
        cases += "</testcase>\n";
    }
    return fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  "
        "</testsuite>\n",
        xml_escaped(result.student->name), result.outcomes.size(), counts["failure"],
        counts["error"], counts["skipped"], cases);
}

}  // namespace

Reports::Reports(const fs::path& out, const course::Course& course, const Settings& settings,
                 const Roster& roster, Device device, bool has_bonuses,
                 const std::vector<SameAnswers>& same)
    : out_(out),
      course_(course),
      settings_(settings),
      system_(*roster.system),
      adjusted_(settings.late || has_bonuses),
      csv_(out / "grades.csv", csv_heading(settings, adjusted_)),
      json_(out / "grades.json", grades_json_start(settings, roster, device, same)),
      junit_(out / "junit.xml", "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n") {}

void Reports::add(const StudentMarks& result) {
    csv_.add(csv_row(result, settings_, adjusted_));
    json_.add((std::exchange(first_, false) ? "" : ",\n") + student_json(result, system_));
    junit_.add(junit_suite(result));
    write_file(out_ / feedback_path(result.student->id), feedback_page(result, course_, settings_));
}

void Reports::finish() {
    csv_.finish();
    json_.finish("]}\n");
    junit_.finish("</testsuites>\n");
}

std::string feedback_path(const std::string& id) {
    return "feedback/" + file_name_for(id) + ".html";
}

}  // namespace warpschool::classroom
