#include "classroom/marking/overrides.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "classroom/intake/people.hpp"
#include "course/toml.hpp"

namespace warpschool::classroom {
namespace {

constexpr std::string_view overrides_template =
    R"(# Marks that you set yourself. Grade again to apply them; no regrade changes this file.
format = 1

# [[override]]
# student = "the id in grades.csv"
# exercise = "its name"
# mark = 3.5
# reason = "The student reads this."

# [[bonus]]
# student = "the id in grades.csv, or a group's name"
# mark = 1
# reason = "The student reads this too."
)";

std::vector<std::size_t> students_named(const course::Table& entry, People& people) {
    std::vector<std::size_t> students = people.named(entry.text_or_bare("student"));
    if (students.empty()) throw entry.error("student", "is not the id of anyone in this class");
    return students;
}

void remark_on_group(const std::string& name, const std::vector<std::size_t>& students,
                     Roster& roster) {
    std::vector<std::string> members;
    for (const std::size_t index : students) {
        const Student& student = roster.students[index];
        for (const Member& member : student.members) members.push_back(member.who());
        if (!student.is_team) members.push_back(student.label());
    }
    const Student& first = roster.students[students.front()];
    roster.remarks.push_back(fmt::format("The override for {} is for the group {}: {}.", name,
                                         first.is_team ? first.name : name, joined(members, ", ")));
}

}  // namespace

Overrides load_overrides(const fs::path& file, const course::Course& course,
                         const Settings& settings, Roster& roster) {
    if (!fs::exists(file)) write_file(file, overrides_template);
    const course::Table table = course::Table::load(file);
    table.allow_only({"format", "override", "bonus"});
    Overrides overrides;
    if (!table.has("override") && !table.has("bonus")) return overrides;
    People people(roster);
    // First, so that what is for a whole group reaches each member who gets a mark of their own.
    for (const char* kind : {"override", "bonus"}) {
        for (const course::Table& entry : table.tables(kind)) students_named(entry, people);
    }
    std::set<std::pair<std::string, std::size_t>> seen;
    for (const course::Table& entry : own_entries_first(table.tables("override"), people)) {
        entry.allow_only({"student", "exercise", "mark", "reason"});
        const std::string name = entry.text_or_bare("student");
        const std::vector<std::size_t> students = students_named(entry, people);
        const Student& first = roster.students[students.front()];
        const course::Exercise* exercise = &named_exercise(course, entry, "exercise");
        const auto task = std::ranges::find(settings.tasks, exercise, &Task::exercise);
        if (task == settings.tasks.end()) {
            roster.remarks.push_back(fmt::format(
                "The override for {} is not applied: {} is not graded in this run.",
                first.is_team || !people.is_group(name) ? first.label() : name, exercise->stem));
            continue;
        }
        const std::size_t place = task - settings.tasks.begin();
        const Override given{entry.number("mark", 0, task->weight), entry.text("reason")};
        if (!seen.emplace(people.is_group(name) ? name : first.id, place).second)
            throw entry.error("student", "has an earlier override for this exercise");
        for (const std::size_t index : students)
            overrides.marks.try_emplace({roster.students[index].id, place}, given);
        if (people.is_group(name)) remark_on_group(name, students, roster);
    }
    for (const course::Table& entry : table.tables("bonus")) {
        entry.allow_only({"student", "mark", "reason"});
        const Override given{entry.number("mark", 0, settings.max_mark()), entry.text("reason")};
        for (const std::size_t index : students_named(entry, people))
            overrides.bonuses[roster.students[index].id].push_back(given);
    }
    return overrides;
}

}  // namespace warpschool::classroom
