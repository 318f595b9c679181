#include "grading/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "course/catalogue.hpp"
#include "grading/outputs_only.hpp"
#include "grading/reading.hpp"

namespace warpschool::grading {
namespace {

using Problems = std::vector<std::string>;

std::string all_words(const CheckMark& check) {
    std::string words = check.scenario.empty() ? "" : fmt::format("With {}: ", check.scenario);
    for (const Finding& finding : check.findings)
        words += fmt::format("{}: {} ", name_of(finding.kind), finding.message);
    return std::string(trimmed(words + check.message));
}

std::string what_failed(const Marks& marks) {
    std::string text;
    for (const CheckMark& check : marks.checks) {
        if (check.status != Status::failed || check.held_back) continue;
        text += fmt::format("\n  \"{}\" failed. {}", check.name, all_words(check));
    }
    return text;
}

/// Empty if the marks are those that the answer should get.
std::string unexpected(const course::Answer& answer, const Marks& marks) {
    if (marks.status == Status::not_graded) return "was not graded: " + marks.message;
    if (!answer.failure)
        return marks.status == Status::passed ? "" : "should pass." + what_failed(marks);
    if (marks.status == Status::passed) return "passes, and should not.";
    if (marks.untouched && marks.points != 0)
        return fmt::format("earns {}.", counted(marks.points, "point"));

    const course::Failure& failure = *answer.failure;
    const auto check =
        std::find_if(marks.checks.begin(), marks.checks.end(),
                     [&](const CheckMark& mark) { return mark.name == failure.caught_by; });
    if (check == marks.checks.end())
        return fmt::format(
            "names \"{}\", and there is no such check. A hidden one needs --settings.",
            failure.caught_by);
    if (check->status != Status::failed || check->held_back) {
        return fmt::format("should be caught by \"{}\".{}", failure.caught_by, what_failed(marks));
    }
    const auto wanted = [&](const Finding& finding) { return finding.kind == failure.finding; };
    if (failure.finding && std::none_of(check->findings.begin(), check->findings.end(), wanted)) {
        return fmt::format("should meet {}, but: {}", name_of(*failure.finding), all_words(*check));
    }
    if (!contains(all_words(*check), failure.says)) {
        return fmt::format("should be told \"{}\", but: {}", failure.says, all_words(*check));
    }
    return {};
}

/// The first few lines of the answer that are shown under a check: those of the first finding of
/// each kind, and then its own.
std::vector<std::uint32_t> lines_shown(const CheckMark& check, const std::string& file) {
    constexpr std::size_t most_that_count = 4;
    std::vector<Location> all;
    std::set<std::pair<FindingKind, Severity>> kinds;
    for (const Finding& finding : check.findings) {
        if (kinds.emplace(finding.kind, finding.severity).second &&
            kinds.size() <= most_findings_shown)
            all.insert(all.end(), finding.locations.begin(), finding.locations.end());
    }
    all.insert(all.end(), check.locations.begin(), check.locations.end());
    std::vector<std::uint32_t> lines;
    for (const Location& place : all) {
        if (place.file == file && lines.size() < most_that_count &&
            std::ranges::count(lines, place.line) == 0)
            lines.push_back(place.line);
    }
    return lines;
}

std::string listed(const auto& lines) {
    std::vector<std::string> numbers;
    numbers.reserve(lines.size());
    for (const std::uint32_t line : lines) numbers.push_back(std::to_string(line));
    if (numbers.empty()) return "no line";
    return (numbers.size() == 1 ? "line " : "lines ") + joined(numbers, ", ");
}

void check_lines(const course::Answer& answer, const CheckMark& check, const std::string& file,
                 Verification& result) {
    const course::Failure& failure = *answer.failure;
    const std::vector<std::uint32_t> shown = lines_shown(check, file);
    const auto is_touched = [&](std::uint32_t line) { return failure.lines.contains(line); };
    ++result.graded;
    result.stated += failure.lines_stated ? 1 : 0;
    if (std::ranges::any_of(shown, is_touched)) {
        ++result.pointed_at;
        result.pointed_at_first += is_touched(shown.front()) ? 1 : 0;
        return;
    }
    (failure.lines_held ? result.problems : result.missed)
        .push_back(fmt::format("\"{}\" is shown {}, and {}.", answer.name, listed(shown),
                               failure.lines.empty()
                                   ? "its entry needs `at` to say where its mistake is"
                                   : "its mistake is at " + listed(failure.lines)));
}

void check_reading(const course::Course& course, const course::Answer& answer, const Marks& marks,
                   Problems& problems) {
    const auto reading = reading_for(course, marks.name, *marks.first_failure());
    const std::string heading = reading ? reading->section : "";
    if (answer.failure->read.empty() || heading == answer.failure->read) return;
    problems.push_back(fmt::format(R"("{}" should be sent to "{}", and is sent to "{}".)",
                                   answer.name, answer.failure->read, heading));
}

void list_notes(const std::string& who, const Marks& marks, std::vector<std::string>& list) {
    for (const std::vector<Finding>* notes : {&marks.compile_warnings, &marks.clean_run_notes}) {
        for (const Finding& note : *notes) {
            const Location place = note.locations.empty() ? Location() : note.locations.front();
            list.push_back(fmt::format(
                "{} gets a note, {}{}: {}", who, name_of(note.kind),
                place.file.empty() ? "" : fmt::format(" at {}:{}", place.file, place.line),
                note.message));
        }
    }
}

void compare_outside_work(const std::string& solution, const std::string& skeleton,
                          Problems& problems) {
    const std::vector<std::string> solved = course::split_at_work(solution);
    const std::vector<std::string> blank = course::split_at_work(skeleton);
    if (blank.size() == 1 || blank.size() % 2 == 0 || solved.size() != blank.size()) {
        problems.emplace_back(
            "skeleton and solution need the same pairs of `// BEGIN YOUR WORK` and `// END YOUR "
            "WORK`.");
        return;
    }
    std::size_t line = 1;
    for (std::size_t i = 0; i < blank.size(); ++i) {
        if (i % 2 == 0 && solved[i] != blank[i]) {
            const auto differs =
                std::mismatch(blank[i].begin(), blank[i].end(), solved[i].begin(), solved[i].end())
                    .first;
            problems.push_back(fmt::format(
                "the solution differs outside the learner's work, at the skeleton's line {}.",
                line + std::count(blank[i].begin(), differs, '\n')));
        }
        if (i % 2 == 1 && !contains(blank[i], "TODO")) {
            problems.push_back(fmt::format("the skeleton's work at line {} has no TODO.", line));
        }
        line += lines_of(blank[i]).size();
    }
}

void check_headings(const course::Exercise& exercise, const std::set<std::string>& named,
                    Problems& problems) {
    const fs::path readme = exercise.lesson_dir() / "README.md";
    const std::string text = fs::exists(readme) ? runner::read_source(readme) : "";
    for (const std::string& heading : named) {
        if (!heading.empty() && !contains(text, fmt::format("# {}\n", heading))) {
            problems.push_back(
                fmt::format("the lesson's README.md has no heading \"{}\".", heading));
        }
    }
}

void check_terms(const course::Course& course, const course::Exercise& exercise,
                 const Marks& solution, Problems& problems) {
    if (solution.checks.empty()) return;
    int points = 0;
    std::set<std::string> names;
    std::set<std::string> headings;
    const bool is_on_speed = std::ranges::any_of(solution.checks, &CheckMark::on_speed);
    for (const CheckMark& check : solution.checks) {
        points += check.hidden ? 0 : check.max_points;
        headings.insert(check.section);
        // Where the skeleton is right but slow, right results can earn nothing.
        if (check.max_points < 1 && (check.on_speed || !is_on_speed))
            problems.push_back(fmt::format("\"{}\" has no points.", check.name));
        if (!names.insert(check.name).second)
            problems.push_back(fmt::format("two checks are called \"{}\".", check.name));
    }
    if (points != exercise.points) {
        problems.push_back(fmt::format("the checks' points add up to {}, and lesson.toml says {}.",
                                       points, exercise.points));
    }
    for (const course::Lesson& lesson : course.lessons) {
        if (lesson.name != exercise.lesson) continue;
        for (const auto& entry : lesson.explains) headings.insert(entry.second);
    }
    for (const auto& entry : exercise.explains) headings.insert(entry.second);
    check_headings(exercise, headings, problems);
}

}  // namespace

Verification verify(const course::Course& course, const course::Exercise& exercise,
                    const Options& options, bool with_catalogue, const fs::path& hidden_checks) {
    if (!exercise.problem.empty()) return {.problems = {exercise.problem}};
    std::vector<course::Answer> answers = course::known_answers(exercise);
    if (!with_catalogue) answers.resize(2);
    Verification result;
    compare_outside_work(answers[0].source, answers[1].source, result.problems);

    std::vector<course::Answer> wrong;
    std::vector<std::size_t> graded;
    std::vector<Attempt> attempts;
    for (std::size_t i = 0; i < answers.size(); ++i) {
        if (i > 1) ++(answers[i].failure ? result.wrong_answers : result.correct_answers);
        if (i > 1 && answers[i].failure) wrong.push_back(answers[i]);
        if (answers[i].failure && options.device == Device::gpu) continue;
        graded.push_back(i);
        attempts.push_back({.exercise = &exercise,
                            .file = exercise.solution(),
                            .text = answers[i].source,
                            .hidden_checks = hidden_checks});
    }

    std::vector<Marks> correct;
    grade_each(attempts, options, [&](std::size_t attempt, const Marks& marks) {
        const std::size_t index = graded[attempt];
        const course::Answer& answer = answers[index];
        if (index == 0) {
            check_terms(course, exercise, marks, result.problems);
            result.hidden_checks =
                static_cast<int>(std::ranges::count(marks.checks, true, &CheckMark::hidden));
            if (!hidden_checks.empty() && marks.status == Status::passed &&
                result.hidden_checks == 0)
                result.problems.push_back(
                    fmt::format("{} has no check in it.", hidden_checks.string()));
        }
        // A student is shown nothing of a hidden check, so it has no lines to get right.
        const CheckMark* check = marks.first_failure();
        if (check != nullptr && !check->hidden && answer.failure) {
            check_reading(course, answer, marks, result.problems);
            if (index > 1) check_lines(answer, *check, exercise.file_name(), result);
        }
        if (!answer.failure && marks.status == Status::passed && (index == 0 || !correct.empty()))
            correct.push_back(marks);
        const std::string who = index > 1 ? '"' + answer.name + '"' : answer.name;
        if (!answer.failure) list_notes(who, marks, index == 0 ? result.problems : result.notes);
        if (index < 2 && marks.is_right_and_timed())
            (index == 0 ? result.solution_microseconds : result.skeleton_microseconds) =
                marks.timing.microseconds;
        result.ladder.add(answer.name, marks);
        const std::string problem = unexpected(answer, marks);
        if (!problem.empty()) result.problems.push_back(fmt::format("{} {}", who, problem));
    });
    result.ladder.card_times = course::load_card_times(exercise);
    std::ranges::move(result.ladder.disagreements(answers[0].name),
                      std::back_inserter(result.problems));
    if (options.keep_runs && !correct.empty())
        result.passed_on_outputs = passed_on_outputs(exercise, wrong, correct, options);
    return result;
}

}  // namespace warpschool::grading
