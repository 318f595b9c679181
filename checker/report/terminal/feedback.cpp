#include "report/terminal/feedback.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "grading/reading.hpp"
#include "report/explain.hpp"
#include "report/timeline.hpp"
#include "report/wording.hpp"

namespace warpschool::report {
namespace {

using grading::CheckMark;
using grading::Marks;
using grading::Status;
using Sources = std::vector<runner::SourceFile>;

constexpr std::size_t columns = 80;
constexpr std::size_t most_findings_of_a_run = 20;
constexpr std::size_t output_lines_shown = 8;
constexpr std::size_t longest_quote = 120;

std::string paragraph(std::string_view text) {
    return wrapped(printable(text), 2, columns);
}

std::string quoted(std::string_view line) {
    return printable(line.size() > longest_quote
                         ? std::string(line.substr(0, longest_quote)) + "..."
                         : std::string(line));
}

std::string source_lines(const Style& style, const std::vector<Location>& locations,
                         const Sources& sources) {
    std::string text;
    for (const Location& location : locations) {
        if (location.file.empty()) continue;
        const std::vector<std::string_view> lines = lines_of(text_of(location.file, sources));
        const bool known = location.line >= 1 && location.line <= lines.size();
        const std::string place = printable(fmt::format("{}:{}", location.file, location.line));
        text += fmt::format("    {}{}\n", style.bold(place),
                            location.label.empty() ? "" : ", " + printable(location.label));
        if (known) text += fmt::format("      | {}\n", quoted(trimmed(lines[location.line - 1])));
    }
    return text;
}

std::string reading_line(const course::Reading& reading) {
    return paragraph(
        fmt::format("Read \"{}\" in lessons/{}/README.md.", reading.section, reading.lesson));
}

std::string compile_error_text(const Style& style, const Finding& finding, const Sources& sources) {
    // The compiler's words keep their own layout, with its caret under the mistake.
    std::string text;
    for (const std::string_view line : lines_of(finding.message)) {
        const bool verbatim = line.starts_with(' ') || (text.empty() && !finding.locations.empty());
        text += verbatim ? "  " + printable(line) + "\n" : paragraph(line);
    }
    // ptxas names no line itself.
    return finding.message.starts_with("ptxas ")
               ? text + source_lines(style, finding.locations, sources)
               : text;
}

std::string finding_text(const Terminal& terminal, const Finding& finding, const Sources& sources,
                         const std::string& others = "") {
    if (finding.kind == FindingKind::compile_error)
        return compile_error_text(terminal.style, finding, sources);
    const bool note = finding.severity == Severity::note;
    const std::string tag = fmt::format("{}{}:", name_of(finding.kind), note ? " (a note)" : "");
    const std::string repeats =
        finding.count > 1 ? fmt::format(" This happened {} times.", finding.count) : "";
    std::string text = paragraph(fmt::format("{} {}{}", tag, finding.message, repeats));
    text.replace(2, tag.size(), note ? terminal.style.caution(tag) : terminal.style.bad(tag));
    return text + source_lines(terminal.style, finding.locations, sources) + paragraph(others) +
           paragraph(usual_fix(finding));
}

std::string printed_text(const std::string& output) {
    const std::vector<std::string_view> lines = lines_of(output);
    if (lines.empty()) return {};
    const std::size_t skipped = lines.size() - std::min(lines.size(), output_lines_shown);
    std::string text =
        skipped > 0 ? "  The last that your program printed:\n" : "  Your program printed:\n";
    for (std::size_t i = skipped; i < lines.size(); ++i)
        text += fmt::format("      | {}\n", quoted(lines[i]));
    return text;
}

/// Writes the checks of one exercise, and says nothing twice.
class Checklist {
public:
    Checklist(const Terminal& terminal, const Marks& marks) : terminal_(terminal), marks_(marks) {}

    std::string text() {
        std::string text;
        for (const CheckMark& check : marks_.checks) {
            const std::string detail =
                check.status == Status::passed || check.held_back ? "" : details(check);
            text += fmt::format("{} {}\n{}", label(check), printable(check.name), detail);
            if (check.held_back && said_.insert(check.message).second)
                text += paragraph(check.message);
            if (lines_of(detail).size() > 1 && &check != &marks_.checks.back()) text += '\n';
        }
        return text;
    }

private:
    [[nodiscard]] std::string label(const CheckMark& check) const {
        if (check.held_back) return terminal_.style.faint("later  ");
        if (check.status == Status::passed) return terminal_.style.good("ok     ");
        if (check.status == Status::failed) return terminal_.style.bad("FAILED ");
        return terminal_.style.caution(check.status == Status::skipped ? "skipped" : "UNKNOWN");
    }

    bool is_new(const Finding& finding) {
        const auto same = [&](const Finding& shown) { return same_mistake(shown, finding); };
        if (std::any_of(shown_.begin(), shown_.end(), same)) return false;
        shown_.push_back(finding);
        return true;
    }

    std::string details(const CheckMark& check) {
        std::string text;
        const std::vector<KindOfMistake> kinds = by_kind(check.findings);
        for (const auto& [finding, others] :
             std::span(kinds).first(std::min(kinds.size(), grading::most_findings_shown))) {
            if (!is_new(finding)) continue;
            text += finding_text(terminal_, finding, marks_.sources, others);
        }
        const bool cause_told_above = text.empty() && has_error(check.findings);
        if (!check.message.empty() &&
            (check.status == Status::skipped || said_.insert(check.message).second)) {
            text += paragraph(check.message) +
                    source_lines(terminal_.style, check.locations, marks_.sources);
        }
        if (text.empty()) return "  For the same reason.\n";
        if (cause_told_above) {
            text += paragraph(
                fmt::format("The cause is the {} above.", name_of(check.findings.front().kind)));
        }
        if (check.status == Status::skipped) return text;

        if (!check.scenario.empty())
            text.insert(0, paragraph(fmt::format("With {}:", check.scenario)));
        if (marks_.sample.failed_on_timeline && marks_.sample.check == check.name) {
            const Trace& trace = marks_.sample.trace;
            text +=
                "\n" +
                timeline_text(trace, analysis::model_timeline(trace, marks_.sample.cost_scale)) +
                "\n";
        }
        if (!check.output.empty() && !std::exchange(output_shown_, true))
            text += printed_text(check.output);
        const std::optional<course::Reading> reading =
            terminal_.course != nullptr ? reading_for(*terminal_.course, marks_.name, check)
                                        : std::nullopt;
        if (reading && said_.insert(reading->section).second) text += reading_line(*reading);
        return text;
    }

    const Terminal& terminal_;
    const Marks& marks_;
    std::vector<Finding> shown_;
    std::set<std::string> said_;
    bool output_shown_ = false;
};

std::string warnings_text(const Terminal& terminal, const Marks& marks) {
    const std::size_t shown = std::min(marks.compile_warnings.size(), grading::most_findings_shown);
    std::string text;
    for (const Finding& warning : std::span(marks.compile_warnings).first(shown))
        text += "\n" + finding_text(terminal, warning, marks.sources);
    if (const std::size_t more = marks.compile_warnings.size() - shown; more > 0)
        text += fmt::format("  And {} more.\n", more);
    return text;
}

std::size_t checks_that_are(Status status, const Marks& marks) {
    return std::count_if(marks.checks.begin(), marks.checks.end(),
                         [&](const CheckMark& check) { return check.status == status; });
}

bool does_not_compile(const Marks& marks) {
    return has_error(marks.findings(), FindingKind::compile_error);
}

std::string standing(const Style& style, const Marks& marks) {
    if (marks.status == Status::not_graded) return style.caution("not graded");
    if (marks.untouched && marks.checks.empty()) return "not started";
    if (does_not_compile(marks)) return style.bad("does not compile");
    const std::string points =
        fmt::format("{} of {}", marks.points, counted(marks.max_points, "point"));
    if (marks.status == Status::passed) return fmt::format("{}, {}", style.good("passed"), points);
    return fmt::format("{} of {} checks pass, {}", checks_that_are(Status::passed, marks),
                       marks.checks.size() - checks_that_are(Status::skipped, marks), points);
}

std::string where_graded(const Marks& marks) {
    if (marks.checks.empty() || does_not_compile(marks)) return {};
    if (marks.device == Device::gpu) return "   (GPU)";
    if (marks.confirmed_on.empty()) return "   (simulated)";
    return fmt::format("   (confirmed on the {})", printable(marks.confirmed_on));
}

}  // namespace

std::string findings_text(const Terminal& terminal, const std::vector<Finding>& findings,
                          const Sources& sources) {
    std::string text;
    const std::size_t shown = std::min(findings.size(), most_findings_of_a_run);
    for (std::size_t i = 0; i < shown; ++i) {
        text += "\n" + finding_text(terminal, findings[i], sources);
        if (terminal.course == nullptr) continue;
        if (const auto reading = terminal.course->reading_on(findings[i]))
            text += reading_line(*reading);
    }
    if (shown < findings.size()) text += fmt::format("\n  And {} more.\n", findings.size() - shown);
    return text;
}

std::string headline(const Terminal& terminal, const Marks& marks) {
    return fmt::format("{}   {}{}\n", terminal.style.bold(marks.name),
                       standing(terminal.style, marks), terminal.style.faint(where_graded(marks)));
}

std::string feedback(const Terminal& terminal, const Marks& marks) {
    std::string text = headline(terminal, marks);
    if (!marks.warning.empty()) text += paragraph("Warning: " + marks.warning);
    if (marks.checks.empty()) return text + paragraph(marks.message);
    text += paragraph(timing_text(marks.timing)) + warnings_text(terminal, marks);
    if (marks.status == Status::passed && checks_that_are(Status::skipped, marks) == 0) return text;

    text += "\n" + (does_not_compile(marks)
                        ? finding_text(terminal, marks.findings().front(), marks.sources)
                        : Checklist(terminal, marks).text());
    if (marks.status == Status::not_graded && !marks.cut_short)
        text += "\nThis is a limit of the checker, and says nothing about your answer.\n";
    if (marks.status == Status::failed && !terminal.command.empty()) {
        const std::string stem = marks.name.substr(marks.name.find('/') + 1);
        text += fmt::format("\nEdit lessons/{}.cu. Stuck? {} hint {}\n", marks.name,
                            terminal.command, stem);
        if (std::ranges::any_of(marks.checks, &CheckMark::can_be_stepped))
            text += fmt::format("To watch it go wrong, line by line: {} step {}\n",
                                terminal.command, stem);
    }
    return text;
}

}  // namespace warpschool::report
