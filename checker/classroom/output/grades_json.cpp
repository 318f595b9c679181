#include "classroom/output/grades_json.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "classroom/output/notes.hpp"
#include "classroom/output/reports.hpp"
#include "classroom/systems/course_system.hpp"
#include "report/json.hpp"
#include "report/terminal/feedback.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::classroom {
namespace {

using Json = nlohmann::ordered_json;

Json number_json(double value) {
    return value == std::floor(value) ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json mark_json(const Mark& mark) {
    return mark.standing == Standing::not_graded ? Json() : number_json(mark.value);
}

/// What the student is told of first, if it is not a hidden check's.
Json mistake_json(const grading::Marks& marks) {
    const grading::CheckMark* check = marks.first_failure();
    if (check == nullptr || check->hidden) return {};
    const auto error = std::ranges::find(check->findings, Severity::error, &Finding::severity);
    const bool found = error != check->findings.end();
    Json lines = Json::array();
    for (const Location& place : found ? error->locations : check->locations) {
        if (place.file == marks.sources.at(0).name) lines.push_back(place.line);
    }
    return {{"check", check->name},
            {"kind", found             ? name_of(error->kind)
                     : check->too_slow ? "too-slow"
                                       : ""},
            {"cause", name_of(found ? error->cause : check->cause)},
            {"message", found ? error->message : check->message},
            {"lines", lines}};
}

Json same_answers_json(const std::vector<SameAnswers>& all) {
    Json list = Json::array();
    for (const SameAnswers& same : all) {
        Json ids = Json::array();
        for (const Student* student : same.students) ids.push_back(student->id);
        list.push_back({{"exercise", same.task->exercise->name()},
                        {"students", ids},
                        {"statements", same.statements},
                        {"is_the_solution", same.is_the_solution}});
    }
    return list;
}

/// Those who get the mark, with what may tell who they are in another lab.
Json people_json(const Student& student, const CourseSystem& system) {
    Json people = Json::array();
    const auto add = [&](const std::string& id, const std::string& name,
                         std::vector<std::string> known_as) {
        std::erase(known_as, "");
        people.push_back({{"id", id}, {"name", name}, {"known_as", known_as}});
    };
    for (const Member& member : student.members)
        add(member.id, member.name.empty() ? member.label : member.name, member.logins);
    if (student.is_team) return people;
    std::vector<std::string> known_as{student.email};
    known_as.insert(known_as.end(), student.logins.begin(), student.logins.end());
    if (!system.renumbers_each_lab)
        known_as.push_back(student.written_id.empty() && student.rows.empty() ? student.id
                                                                              : student.written_id);
    add(student.id, student.name_in_sheet.empty() ? student.name : student.name_in_sheet, known_as);
    return people;
}

Json outcome_json(const TaskOutcome& outcome) {
    const grading::Marks& marks = outcome.verdict.marks;
    Json json = report::exercise_json(marks);
    if (!outcome.handed->exists()) json["status"] = "missing";
    for (std::size_t i = 0; i < marks.checks.size(); ++i)
        json["checks"][i]["hidden"] = marks.checks[i].hidden;
    json["mistake"] = mistake_json(marks);
    json["speed_mark"] = outcome.task->speed ? number_json(outcome.speed_mark) : Json();
    json["bonus"] = outcome.task->is_bonus;
    json["mark"] = mark_json(outcome.mark);
    json["max_mark"] = number_json(outcome.task->weight);
    json["override"] = outcome.overridden ? Json(*outcome.overridden) : Json();
    json["file"] = outcome.handed->file;
    json["headers"] = outcome.handed->headers;
    json["source_sha256"] = outcome.handed->hash;
    json["checks_hash"] = outcome.checks_hash;
    json["device"] = outcome.verdict.device;
    json["sandbox"] = outcome.verdict.sandbox;
    return json;
}

}  // namespace

std::string grades_json_start(const Settings& settings, const Roster& roster, Device device,
                              const std::vector<SameAnswers>& same) {
    const runner::Toolchain& tools = runner::toolchain();
    const std::string text = report::json_text({{"format", grades_format},
                                                {"warpschool", tools.version},
                                                {"toolkit", tools.nvcc_release},
                                                {"host_compiler", tools.host_compiler_version},
                                                {"device", name_of(device)},
                                                {"seed", settings.seed()},
                                                {"hidden_seed", settings.hidden_seed()},
                                                {"layout", roster.system->name},
                                                {"max_points", number_json(settings.max_mark())},
                                                {"unmatched_files", roster.strays},
                                                {"same_answers", same_answers_json(same)},
                                                {"students", Json::array()}});
    return text.substr(0, text.rfind(']')) + "\n";
}

std::string student_json(const StudentMarks& result, const CourseSystem& system) {
    Json exercises = Json::array();
    for (const TaskOutcome& outcome : result.outcomes) exercises.push_back(outcome_json(outcome));
    const Student& student = *result.student;
    Json members = Json::array();
    for (const Member& member : student.members) members.push_back(member.who());
    return std::string(trimmed(
        report::json_text({{"id", student.id},
                           {"name", student.name},
                           {"status", name_of(result.total.standing)},
                           {"late", student.late},
                           {"late_seconds", student.late_by ? Json(*student.late_by) : Json()},
                           {"points", mark_json(result.total)},
                           {"raw_points", mark_json({result.total.standing, result.raw})},
                           {"late_penalty", number_json(result.penalty)},
                           {"bonus", number_json(result.bonus)},
                           {"reasons", result.reasons},
                           {"feedback", feedback_path(student.id)},
                           {"unmatched_files", student.strays},
                           {"members", members},
                           {"group", student.group},
                           {"team", student.team()},
                           {"work_from", student.work_from},
                           {"people", people_json(student, system)},
                           {"notes", notes_on(result)},
                           {"exercises", exercises}})));
}

std::string gradescope_json(const StudentMarks& result, const course::Course& course,
                            bool out_of_time) {
    Json tests = Json::array();
    for (const TaskOutcome& outcome : result.outcomes) {
        const grading::Marks marks = outcome.for_student();
        const bool graded = outcome.mark.standing != Standing::not_graded;
        Json test{
            {"name", marks.name + (graded ? "" : " (not graded)")},
            {"status", marks.status == grading::Status::passed ? "passed" : "failed"},
            {"output", report::feedback({.course = &course}, marks) +
                           (graded && outcome.task->speed ? outcome.speed_text() + "\n" : "")}};
        if (graded) {
            test["score"] = number_json(outcome.mark.value);
            test["max_score"] = number_json(outcome.task->is_bonus ? 0 : outcome.task->weight);
        }
        tests.push_back(test);
    }
    std::string output;
    if (result.total.standing == Standing::not_graded)
        output =
            "Some of this work was not graded, so the score is not final. Tell your instructor.\n";
    if (out_of_time && result.total.standing == Standing::not_graded)
        output += "The autograder ran out of time, and these are the results so far.\n";
    if (!result.student->strays.empty())
        output += "Not used: " + joined(result.student->strays, ", ");
    return report::json_text({{"score", number_json(result.total.value)},
                              {"output", output},
                              {"output_format", "text"},
                              {"test_output_format", "text"},
                              {"test_name_format", "text"},
                              {"stdout_visibility", "hidden"},
                              {"tests", tests}});
}

}  // namespace warpschool::classroom
