#include "report/page.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/text.hpp"
#include "report/explain.hpp"
#include "report/feedback.hpp"
#include "report/highlight.hpp"
#include "report/markup.hpp"
#include "report/progress.hpp"
#include "report/timeline.hpp"

namespace warpschool::report {
namespace {

using grading::CheckMark;
using grading::Marks;
using grading::Status;

std::string paragraph(std::string_view text, std::string_view style = "") {
    if (text.empty()) return {};
    // Messages put code between backticks.
    const std::vector<std::string_view> parts = split(text, '`');
    std::string html;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::string part = xml_escaped(parts[i]);
        html += i % 2 == 0 ? part : i + 1 < parts.size() ? "<code>" + part + "</code>" : "`" + part;
    }
    return fmt::format("<p class=\"{}\">{}</p>\n", style, html);
}

std::string class_of(std::string_view state) {
    return replaced(state, " ", "-");
}

std::string id_of(const Marks& marks) {
    return xml_escaped(replaced(marks.name, "/", "-"));
}

bool is_in_answer(const Location& location, const Marks& marks) {
    return !marks.sources.empty() && location.file == marks.sources.front().name;
}

std::string locations_html(const std::vector<Location>& locations, const Marks& marks) {
    std::string html;
    for (const Location& location : locations) {
        if (location.file.empty()) continue;
        std::string place =
            fmt::format("<code>{}:{}</code>", xml_escaped(location.file), location.line);
        if (is_in_answer(location, marks))
            place = fmt::format("<a href=\"#{}-{}\">{}</a>", id_of(marks), location.line, place);
        html += fmt::format("<li>{} {}</li>", place, xml_escaped(location.label));
    }
    return html.empty() ? "" : "<ul>" + html + "</ul>\n";
}

std::string check_html(const CheckMark& check, const Marks& marks) {
    const std::string state = check.held_back ? "later" : std::string(name_of(check.status));
    std::string html = fmt::format(
        "<li><b class=\"{0}\">{0}</b> {1} <span class=\"standing quiet\">{2} of {3}</span>\n",
        state, xml_escaped(check.name), check.points(), check.max_points);
    const std::string said =
        check.message.empty() && !check.findings.empty()
            ? fmt::format("{}, explained below.", name_of(check.findings.front().kind))
            : check.message;
    html += paragraph(
        check.scenario.empty() ? said : fmt::format("With {}: {}", check.scenario, said), "quiet");
    html += locations_html(check.locations, marks);
    if (!check.output.empty())
        html += fmt::format("<pre tabindex=\"0\">{}</pre>\n", xml_escaped(check.output));
    return html + "</li>\n";
}

std::string finding_html(const KindOfMistake& mistake, const Marks& marks,
                         const course::Course& course) {
    const Finding& finding = mistake.first;
    std::string html = fmt::format(
        "<h3 class=\"{}\">{}{}</h3>\n", name_of(finding.severity), name_of(finding.kind),
        finding.count > 1 ? fmt::format(", {} times", finding.count) : "");
    if (finding.kind == FindingKind::compile_error) {
        return html + fmt::format("<pre tabindex=\"0\">{}</pre>\n", xml_escaped(finding.message)) +
               paragraph(compile_advice(finding, marks.sources));
    }
    html += paragraph(finding.message) + locations_html(finding.locations, marks) +
            paragraph(mistake.others) + paragraph(usual_fix(finding));
    const std::string lesson = marks.lesson();
    if (const auto reading = course.reading_on(finding.kind, lesson);
        reading && reading->lesson <= lesson) {
        html += paragraph(
            fmt::format("Read \"{}\" in lesson {}.", reading->section, reading->lesson), "quiet");
    }
    return html;
}

/// What to write under each line of the answer.
std::map<std::size_t, std::set<std::string>> remarks_on(const Marks& marks) {
    std::map<std::size_t, std::set<std::string>> remarks;
    for (const Finding& finding : marks.findings()) {
        for (const Location& location : finding.locations) {
            if (!is_in_answer(location, marks)) continue;
            remarks[location.line].insert(fmt::format("{}{}{}", name_of(finding.kind),
                                                      location.label.empty() ? "" : ": ",
                                                      location.label));
        }
    }
    for (const CheckMark& check : marks.checks) {
        for (const Location& location : check.locations) {
            if (is_in_answer(location, marks))
                remarks[location.line].insert("failed: " + check.name);
        }
    }
    return remarks;
}

std::string source_html(const Marks& marks) {
    if (marks.sources.empty() || marks.sources.front().text.empty()) return {};
    auto remarks = remarks_on(marks);
    std::string html = fmt::format("<h3>{}</h3>\n<pre class=\"source\" tabindex=\"0\">",
                                   xml_escaped(marks.sources.front().name));
    std::size_t number = 0;
    for (const std::string& line : highlighted_lines(marks.sources.front().text)) {
        const std::set<std::string>& said = remarks[++number];
        html += fmt::format(R"(<span class="line{0}" id="{1}-{2}" data-number="{2}">{3}</span>)",
                            said.empty() ? "" : " flagged", id_of(marks), number, line);
        for (const std::string& remark : said)
            html += fmt::format("<span class=\"remark error\">{}</span>", xml_escaped(remark));
    }
    return html + "</pre>\n";
}

std::string timeline_html(const grading::Sample& sample) {
    if (sample.trace.operations.empty()) return {};
    return fmt::format(
        "<h3>The streams, in \"{}\"</h3>\n<figure>{}<figcaption aria-live=\"polite\">Point at a "
        "bar, or reach the first with Tab and use the arrow keys.</figcaption></figure>\n",
        xml_escaped(sample.check),
        timeline_svg(sample.trace, analysis::model_timeline(sample.trace, sample.cost_scale)));
}

std::string exercise_html(const course::Exercise& exercise, const Marks& marks,
                          const course::Course& course, const std::string& standing) {
    std::string body = paragraph(marks.message) + paragraph(marks.warning, "note");
    if (!marks.checks.empty()) {
        body += "<ul class=\"checks\">\n";
        for (const CheckMark& check : marks.checks) body += check_html(check, marks);
        body += "</ul>\n";
    }
    for (const KindOfMistake& mistake : by_kind(marks.findings()))
        body += finding_html(mistake, marks, course);
    body += timeline_html(marks.sample) + source_html(marks);
    if (body.empty())
        body = paragraph(fmt::format("The file to edit is lessons/{}.cu.", marks.name));

    return fmt::format(
        "<details id=\"{}\" data-file=\"{}\"{}><summary><b>{}</b> <span class=\"quiet\">{}</span> "
        "<span class=\"standing {}\">{}</span></summary><div>\n{}</div></details>\n",
        id_of(marks), exercise.file_name(),
        marks.status != Status::passed && !marks.untouched ? " open" : "", exercise.stem,
        xml_escaped(exercise.title), class_of(state_of(marks)), standing, body);
}

}  // namespace

std::string progress_page(std::string_view title, const course::Course& course,
                          const std::vector<Marks>& all, const Returned* returned) {
    const auto standing = [&](const Marks& marks) {
        if (returned != nullptr) return returned->marks.at(&marks - all.data());
        return fmt::format("{}, {} of {}", state_of(marks), marks.points, marks.max_points);
    };
    std::string body = paragraph(returned != nullptr ? returned->summary : totals(all)) +
                       "<nav aria-label=\"Exercises\">";
    for (const Marks& marks : all) {
        body += fmt::format(
            R"(<a href="#{0}" class="{1}" title="{2}: {3}" aria-label="{2}: {3}"></a>)",
            id_of(marks), class_of(state_of(marks)), xml_escaped(marks.name), state_of(marks));
    }
    body += "</nav>\n";
    for (const course::Lesson& lesson : course.lessons) {
        std::string exercises;
        for (const course::Exercise& exercise : lesson.exercises) {
            for (const Marks& marks : all) {
                if (marks.name == exercise.name())
                    exercises += exercise_html(exercise, marks, course, standing(marks));
            }
        }
        if (exercises.empty()) continue;
        body += fmt::format("<h2>{} <span class=\"quiet\">{}</span></h2>\n{}",
                            xml_escaped(lesson.title), lesson.name, exercises);
    }
    return html_document(title, body);
}

}  // namespace warpschool::report
