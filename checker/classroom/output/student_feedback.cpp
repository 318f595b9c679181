#include "classroom/output/student_feedback.hpp"

#include <fmt/core.h>
#include <unicode/unistr.h>

#include "base/text.hpp"
#include "report/markup.hpp"
#include "report/page/progress_page.hpp"
#include "report/terminal/feedback.hpp"

namespace warpschool::classroom {
namespace {

constexpr std::string_view comment_opening = "[Warpschool: ";

std::string total_text(const StudentMarks& result, const Settings& settings) {
    return result.total.text() + (result.total.standing == Standing::graded
                                      ? " of " + number_text(settings.max_mark())
                                      : "");
}

std::string title_of(const StudentMarks& result, const Settings& settings) {
    return fmt::format("{}: {}{}", result.student->name, total_text(result, settings),
                       result.student->late ? " (late)" : "");
}

std::string mark_text(const TaskOutcome& outcome) {
    if (outcome.mark.standing != Standing::graded) return outcome.mark.text();
    return fmt::format("{} of {}{}", outcome.mark.text(), number_text(outcome.task->weight),
                       outcome.task->is_bonus ? ", as a bonus" : "");
}

std::string summary_for_student(const StudentMarks& result) {
    std::vector<std::string> sentences = result.reasons;
    if (!result.student->strays.empty())
        sentences.push_back(fmt::format("Not used: {}.", joined(result.student->strays, ", ")));
    return joined(sentences, " ");
}

/// With a sentence on how the checks became the mark.
grading::Marks as_returned(const TaskOutcome& outcome) {
    grading::Marks marks = outcome.for_student();
    if (outcome.mark.standing != Standing::graded) return marks;
    if (outcome.overridden) {
        marks.warning = "Your instructor set this mark: " + *outcome.overridden;
    } else if (marks.untouched) {
        marks.message = "This file was handed in unchanged.";
    } else if (outcome.task->speed) {
        marks.message =
            fmt::format("The checks gave {} of {}, which is worth {} of {}. {}", marks.points,
                        counted(marks.max_points, "point"),
                        number_text(outcome.mark.value - outcome.speed_mark),
                        number_text(outcome.task->checks_weight()), outcome.speed_text());
    } else if (marks.max_points != outcome.task->weight) {
        marks.message =
            fmt::format("The checks gave {} of {}, which makes a mark of {}.", marks.points,
                        counted(marks.max_points, "point"), mark_text(outcome));
    }
    return marks;
}

/// ASCII, so that a sheet in any encoding can hold it, and with no bracket to end the comment.
std::string as_comment_html(const std::string& text) {
    const icu::UnicodeString html = icu::UnicodeString::fromUTF8(report::xml_escaped(text));
    std::string ascii;
    for (int at = 0; at < html.length(); at = html.moveIndex32(at, 1)) {
        const UChar32 c = html.char32At(at);
        const bool plain = c >= ' ' && c <= '~' && c != '[' && c != ']';
        ascii += plain ? std::string(1, static_cast<char>(c)) : fmt::format("&#{};", c);
    }
    return ascii;
}

}  // namespace

std::string feedback_page(const StudentMarks& result, const course::Course& course,
                          const Settings& settings) {
    std::vector<grading::Marks> all;
    report::Returned returned{.summary = summary_for_student(result)};
    for (const TaskOutcome& outcome : result.outcomes) {
        all.push_back(as_returned(outcome));
        returned.marks.push_back(mark_text(outcome));
    }
    return report::progress_page(title_of(result, settings), course, all, &returned);
}

std::string feedback_text(const StudentMarks& result, const course::Course& course,
                          const Settings& settings) {
    std::string text =
        wrapped(printable(title_of(result, settings) + "\n" + summary_for_student(result)), 0);
    for (const TaskOutcome& outcome : result.outcomes) {
        const grading::Marks marks = as_returned(outcome);
        text +=
            "\n" + wrapped(printable(fmt::format("{}: {}. {} {}", marks.name, mark_text(outcome),
                                                 marks.message, marks.warning)),
                           0);
        if (!marks.checks.empty())
            text +=
                "\n" + report::feedback({.course = &course, .command = ""}, outcome.for_student());
    }
    return text;
}

std::string with_comment(const std::string& cell, const StudentMarks& result,
                         const Settings& settings) {
    std::vector<std::string> sentences{total_text(result, settings) + "."};
    for (const TaskOutcome& outcome : result.outcomes) {
        sentences.push_back(
            fmt::format("{}: {}.", outcome.task->exercise->stem, mark_text(outcome)));
        const grading::Marks marks = outcome.for_student();
        const grading::CheckMark* failed = marks.first_failure();
        if (outcome.overridden) {
            sentences.push_back(
                as_sentence("Your instructor set this mark: " + *outcome.overridden));
            continue;
        }
        if (has_error(marks.findings(), FindingKind::compile_error)) {
            sentences.emplace_back("It does not compile.");
        } else if (failed != nullptr) {
            const auto error =
                std::ranges::find(failed->findings, Severity::error, &Finding::severity);
            sentences.push_back(fmt::format(
                "It first fails '{}'{}.", failed->name,
                error == failed->findings.end() ? "" : fmt::format(" ({})", name_of(error->kind))));
        }
        if (outcome.task->speed && !marks.checks.empty()) sentences.push_back(outcome.speed_text());
    }
    sentences.insert(sentences.end(), result.reasons.begin(), result.reasons.end());
    const std::string comment =
        fmt::format("{}{}]", comment_opening, as_comment_html(joined(sentences, " ")));

    // An editor may have turned our escaped brackets back into brackets.
    const std::size_t begin = cell.find(comment_opening);
    int depth = 0;
    for (std::size_t end = begin; end < cell.size(); ++end) {
        depth += cell[end] == '[' ? 1 : cell[end] == ']' ? -1 : 0;
        if (depth == 0) return cell.substr(0, begin) + comment + cell.substr(end + 1);
    }
    return cell.empty() ? comment : cell + " " + comment;
}

}  // namespace warpschool::classroom
