#include "classroom/term/lab.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "classroom/output/grades_json.hpp"
#include "classroom/systems/course_system.hpp"

namespace warpschool::classroom {
namespace {

using nlohmann::json;

/// The first release wrote no `people`, and a member as "Ana Quill (101)".
std::vector<Person> people_in(const json& student, const std::string& layout) {
    std::vector<Person> people;
    if (student.contains("people")) {
        for (const json& one : student.at("people"))
            people.push_back({one.at("id"), one.at("name"), one.at("known_as")});
        return people;
    }
    for (const std::string member : student.value("members", json::array()))
        people.push_back({.id = member, .name = member.substr(0, member.rfind(" ("))});
    if (!people.empty()) return people;
    people.push_back({student.at("id"), student.at("name")});
    if (layout != moodle.name) people.back().known_as = {people.back().id};
    return people;
}

/// Nor did it write `mistake`, which is worked out from the checks and findings.
json mistake_from_checks(const json& exercise, const std::string& file_name) {
    const json& checks = exercise.at("checks");
    const auto check =
        std::ranges::find_if(checks, [](const json& one) { return one.at("status") == "failed"; });
    if (check == checks.end() || check->at("hidden")) return {};
    const json& findings = exercise.at("findings");
    const auto finding = std::ranges::find_if(findings, [&](const json& one) {
        return one.at("severity") == "error" && one.at("message") == check->at("message");
    });
    json lines = json::array();
    for (const json& place : (finding != findings.end() ? *finding : *check).at("locations")) {
        if (place.at("file") == file_name) lines.push_back(place.at("line"));
    }
    return {{"check", check->at("name")},
            {"kind", finding != findings.end() ? finding->at("kind") : ""},
            {"cause", ""},
            {"message", check->at("message")},
            {"lines", lines}};
}

LabResult result_in(const json& student, const std::string& layout, const fs::path& folder) {
    LabResult result{people_in(student, layout)};
    for (const Standing standing : {Standing::graded, Standing::not_graded}) {
        if (student.at("status").get<std::string>() == name_of(standing))
            result.mark.standing = standing;
    }
    if (result.mark.standing == Standing::graded) result.mark.value = student.at("points");
    for (const json& exercise : student.at("exercises")) {
        const std::string stem = fs::path(exercise.at("name").get<std::string>()).filename();
        const std::string hash = exercise.at("source_sha256");
        const json found = exercise.contains("mistake")
                               ? exercise.at("mistake")
                               : mistake_from_checks(exercise, stem + ".cu");
        if (found.is_null() || exercise.at("status") != "failed" || !course::is_plain_name(hash))
            continue;
        result.mistakes.push_back(
            {stem, found.at("check"), found.at("kind"), found.at("cause"), found.at("message"),
             folder / ".state/answers" / hash / (stem + ".cu"), found.at("lines")});
    }
    return result;
}

}  // namespace

Lab load_lab(const fs::path& folder) {
    const fs::path file = folder / "grades.json";
    if (!fs::is_regular_file(file)) {
        throw Error(fmt::format("{} has no grades.json. Name the folders that `grade --out` wrote",
                                folder.string()));
    }
    try {
        const json grades = json::parse(as_plain_text(read_file(file)));
        if (grades.at("format").get<int>() > grades_format)
            throw Error(
                fmt::format("{} is newer than this Warpschool can read; update it", file.string()));
        Lab lab{fs::canonical(folder).filename(), grades.at("layout"), grades.at("max_points")};
        std::map<std::string, std::size_t> firsts;
        for (const json& student : grades.at("students")) {
            LabResult& result = lab.results.emplace_back(result_in(student, lab.layout, folder));
            const std::string team = student.value("team", student.at("id").get<std::string>());
            LabResult& first =
                lab.results[firsts.try_emplace(team, lab.results.size() - 1).first->second];
            first.authors.insert(first.authors.end(), result.people.begin(), result.people.end());
            if (&first != &result) result.mistakes.clear();
        }
        return lab;
    } catch (const json::exception& error) {
        throw Error(
            fmt::format("{} is damaged, so grade that lab again: {}", file.string(), error.what()));
    }
}

}  // namespace warpschool::classroom
