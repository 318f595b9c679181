#include "classroom/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace warpschool::classroom {
namespace {

/// Twelve digits, so that a JSON reader's floating point holds it exactly.
std::uint64_t seed_from(const std::string& words) {
    return std::stoull(sha256(words).substr(0, 12), nullptr, 16);
}

SpeedScale read_speed(const course::Table& entry) {
    constexpr double longest = 1e9;
    const course::Table speed = entry.table("speed");
    speed.allow_only({"weight", "full_at_us", "zero_at_us"});
    SpeedScale scale{speed.number("weight", 0, 10'000), speed.number("full_at_us", 0, longest),
                     speed.number("zero_at_us", 0, longest), entry};
    if (scale.zero_at <= scale.full_at)
        throw speed.error("zero_at_us", "must be more than `full_at_us`");
    return scale;
}

Task read_task(const course::Course& course, const course::Table& entry, const fs::path& folder) {
    entry.allow_only({"name", "weight", "hidden", "speed", "bonus"});
    Task task{.exercise = &named_exercise(course, entry, "name")};
    task.weight = entry.has("weight") ? entry.number("weight", 0, 10'000) : task.exercise->points;
    task.is_bonus = entry.is_true("bonus");
    if (entry.has("speed")) task.weight += task.speed.emplace(read_speed(entry)).weight;
    if (!entry.has("hidden")) return task;
    task.hidden_checks = fs::absolute(folder / entry.text("hidden")).lexically_normal();
    if (!fs::is_regular_file(task.hidden_checks))
        throw entry.error("hidden", "names no file: " + task.hidden_checks.string());
    return task;
}

void read_late_keys(const course::Table& table, Settings& settings) {
    if (table.has("due")) settings.due = deadline_in(table, "due");
    for (const char* key : {"late", "extension", "handed_in"}) {
        if (table.has(key) && !settings.due) throw table.error(key, "needs a `due` above it");
    }
    if (!settings.due) return;
    if (table.has("late")) settings.late = late_policy_in(table.table("late"));
    settings.extensions = table.tables("extension");
    settings.times = table.tables("handed_in");
    for (const course::Table& entry : settings.extensions) extension_in(entry, *settings.due);
    for (const course::Table& entry : settings.times) time_handed_in(entry);
}

std::vector<Group> read_groups(const course::Table& table) {
    std::vector<Group> groups;
    std::set<std::string> names;
    for (const course::Table& entry : table.tables("group")) {
        entry.allow_only({"name", "members"});
        groups.push_back({entry.text_or_bare("name"), entry.texts_or_bare("members"), entry});
        if (groups.back().name.empty() || !names.insert(groups.back().name).second)
            throw entry.error("name", "is empty, or repeats an earlier group's");
        if (groups.back().members.empty() || std::ranges::count(groups.back().members, "") > 0)
            throw entry.error("members", "must list the students' ids");
    }
    return groups;
}

void read_class_keys(const course::Table& table, Settings& settings) {
    table.allow_only({"format", "seed", "due", "compile_seconds", "compile_megabytes",
                      "run_megabytes", "gradescope_minutes", "exercise", "late", "extension",
                      "handed_in", "group", "feedback_comments", "feedback_archive",
                      "bench_questions", "similarity_folder"});
    if (table.has("seed")) settings.secret = table.text_or_bare("seed");
    read_late_keys(table, settings);
    settings.groups = read_groups(table);
    settings.feedback_comments = table.is_true("feedback_comments");
    settings.feedback_archive = table.is_true("feedback_archive");
    settings.bench_questions = table.is_true("bench_questions");
    settings.similarity_folder = table.is_true("similarity_folder");
    if (table.has("gradescope_minutes"))
        settings.gradescope_minutes = table.number("gradescope_minutes", 0.01, 1440);
    if (table.has("compile_seconds"))
        settings.compile_seconds = static_cast<int>(table.integer("compile_seconds", 1, 1000));
    if (table.has("compile_megabytes"))
        settings.compile_megabytes = static_cast<int>(table.integer("compile_megabytes", 1, 65536));
    if (table.has("run_megabytes"))
        settings.run_megabytes = static_cast<int>(table.integer("run_megabytes", 1, 65536));
}

}  // namespace

std::uint64_t Settings::seed() const {
    return secret.empty() ? 1 : seed_from("shown " + secret);
}

std::uint64_t Settings::hidden_seed() const {
    return seed_from("hidden " + secret);
}

double Settings::max_mark() const {
    double sum = 0;
    for (const Task& task : tasks) sum += task.is_bonus ? 0 : task.weight;
    return sum;
}

const course::Exercise& named_exercise(const course::Course& course, const course::Table& entry,
                                       std::string_view key) {
    const std::string name = entry.text(key);
    try {
        return course.exercise(name);
    } catch (const Error& error) {
        throw entry.error(key, fmt::format("must name one exercise: {}", error.what()));
    }
}

Settings load_settings(const course::Course& course, const fs::path& file,
                       const std::vector<std::string>& names) {
    Settings settings{.file = file};
    std::map<const course::Exercise*, Task> listed;
    if (!file.empty()) {
        const course::Table table = course::Table::load(file);
        read_class_keys(table, settings);
        for (const course::Table& entry : table.tables("exercise")) {
            const Task task = read_task(course, entry, file.parent_path());
            if (!listed.emplace(task.exercise, task).second)
                throw entry.error("name", "repeats an earlier exercise");
        }
    }
    for (const course::Exercise* exercise : course.select(names)) {
        if (listed.contains(exercise)) {
            settings.tasks.push_back(listed.at(exercise));
        } else if (!names.empty() || listed.empty()) {
            settings.tasks.push_back({exercise, static_cast<double>(exercise->points)});
        }
    }
    for (const Task& task : settings.tasks) course::require_undamaged(*task.exercise);
    for (const course::Lesson& lesson : course.lessons) {
        if (names.empty() && listed.empty()) course::require_undamaged(lesson);
    }
    if (settings.max_mark() == 0)
        throw Error("the exercises to be graded are worth nothing, or are all for a bonus");
    return settings;
}

std::string settings_text(const Settings& settings) {
    std::string text = fmt::format(
        "format = 1\nseed = {}\ncompile_seconds = {}\ncompile_megabytes = {}\n",
        course::toml_string(settings.secret), settings.compile_seconds, settings.compile_megabytes);
    text += fmt::format("gradescope_minutes = {}\n", settings.gradescope_minutes);
    if (settings.run_megabytes != 0)
        text += fmt::format("run_megabytes = {}\n", settings.run_megabytes);
    for (const Task& task : settings.tasks) {
        text += fmt::format("\n[[exercise]]\nname = \"{}\"\nweight = {}\n", task.exercise->name(),
                            task.checks_weight());
        if (task.is_bonus) text += "bonus = true\n";
        if (task.speed) {
            text += fmt::format("speed = {{ weight = {}, full_at_us = {}, zero_at_us = {} }}\n",
                                task.speed->weight, task.speed->full_at, task.speed->zero_at);
        }
        if (!task.hidden_checks.empty())
            text += fmt::format("hidden = {}\n", course::toml_string(task.hidden_checks));
    }
    return text;
}

}  // namespace warpschool::classroom
