#include "classroom/term/mistakes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/source_tokens.hpp"
#include "base/text.hpp"
#include "classroom/intake/names.hpp"
#include "classroom/output/classroom_files.hpp"
#include "report/explain.hpp"
#include "report/page/prose.hpp"

namespace warpschool::classroom {
namespace {

constexpr std::size_t most_causes = 10;

struct Sighting {
    const Lab* lab;
    const LabResult* result;
    const Mistake* mistake;
};

std::string heading_of(const Mistake& mistake) {
    if (mistake.kind.empty() && mistake.cause.empty())
        return fmt::format("{} fails \"{}\"", mistake.exercise, mistake.check);
    return fmt::format("{}{}{}", mistake.kind.empty() ? "a wrong result" : mistake.kind,
                       mistake.cause.empty() ? "" : ": ", mistake.cause);
}

/// The lines round the mistake, without comments, in which people sign their names.
std::string excerpt_of(const Mistake& mistake) {
    constexpr std::int64_t context = 3;
    constexpr std::size_t most_marked = 2, widest = 120;
    if (mistake.lines.empty() || !fs::exists(mistake.file)) return {};
    const std::string source = runner::read_source(mistake.file);
    std::string code;
    for (const SourceToken& token : source_tokens(source)) {
        code += token.kind == SourceToken::Kind::comment
                    ? std::string(std::ranges::count(token.text, '\n'), '\n')
                    : std::string(token.text);
    }
    const std::span marked(mistake.lines.data(), std::min(mistake.lines.size(), most_marked));
    std::string excerpt;
    std::int64_t number = 0;
    for (const std::string_view line : lines_of(code)) {
        ++number;
        const auto is_near = [&](std::uint32_t at) { return std::abs(at - number) <= context; };
        if (trimmed(line).empty() || std::ranges::none_of(marked, is_near)) continue;
        excerpt +=
            fmt::format("{} {:>4}  {}\n", std::ranges::count(marked, number) > 0 ? '>' : ' ',
                        number, line.substr(0, std::min(line.find_last_not_of(" \t") + 1, widest)));
    }
    return excerpt;
}

bool names_anyone(const std::string& text, const std::vector<Person>& people) {
    constexpr std::size_t shortest = 3;
    const std::string words = name_words(text);
    return std::ranges::any_of(people, [&](const Person& person) {
        std::string own = person.name + " " + person.id;
        for (const std::string& login : person.known_as)
            own += " " + login.substr(0, login.find('@'));
        own = name_words(own);
        return std::ranges::any_of(split(own, ' '), [&](std::string_view word) {
            return word.size() >= shortest && contains(words, word);
        });
    });
}

/// The latest that can show its lines, or else the latest of all.
void add_example(report::PageData data, const std::vector<Sighting>& sightings) {
    for (const bool needs_lines : {true, false}) {
        for (auto one = sightings.rbegin(); one != sightings.rend(); ++one) {
            const Mistake& mistake = *one->mistake;
            const std::string excerpt = needs_lines ? excerpt_of(mistake) : "";
            if ((needs_lines && excerpt.empty()) ||
                names_anyone(excerpt + mistake.message, one->result->authors))
                continue;
            const report::PageData example = data.add("example").set("exercise", mistake.exercise);
            if (!excerpt.empty()) example.add("printed").set("text", excerpt);
            if (mistake.kind == name_of(FindingKind::compile_error)) {
                example.add("printed").set("text", mistake.message);
            } else {
                report::add_paragraph(example, mistake.message);
            }
            return;
        }
    }
}

void describe_cause(report::PageData data, const std::vector<Sighting>& sightings) {
    const Mistake& first = *sightings.front().mistake;
    std::vector<std::string> where;
    for (auto one = sightings.begin(); one != sightings.end();) {
        const auto next = std::find_if(
            one, sightings.end(), [&](const Sighting& other) { return other.lab != one->lab; });
        where.push_back(fmt::format("{} in {}", next - one, one->lab->name));
        one = next;
    }
    data.set("heading", heading_of(first))
        .set("count",
             fmt::format("{}: {}.", counted(sightings.size(), "answer"), joined(where, ", ")));
    if (const auto kind = finding_kind_named(first.kind);
        kind && kind != FindingKind::compile_error)
        report::add_paragraph(data, report::usual_fix({.kind = *kind}));
    add_example(data, sightings);
}

}  // namespace

std::string mistakes_page(const std::vector<Lab>& labs) {
    std::map<std::string, std::vector<Sighting>> by_heading;
    for (const Lab& lab : labs) {
        for (const LabResult& result : lab.results) {
            for (const Mistake& mistake : result.mistakes)
                by_heading[heading_of(mistake)].push_back({&lab, &result, &mistake});
        }
    }
    std::vector<std::vector<Sighting>> causes;
    causes.reserve(by_heading.size());
    for (auto& entry : by_heading) causes.push_back(std::move(entry.second));
    std::ranges::stable_sort(causes, std::greater(), &std::vector<Sighting>::size);
    causes.resize(std::min(causes.size(), most_causes));
    const auto describe = [&](report::PageData page) {
        page.set("title", "The commonest mistakes");
        for (const std::vector<Sighting>& sightings : causes)
            describe_cause(page.add("cause"), sightings);
    };
    return report::filled_page("mistakes_page.html", describe, classroom_files);
}

}  // namespace warpschool::classroom
