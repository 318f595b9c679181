#include "course/course.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "course/toml.hpp"
#include "hardware/card.hpp"
#include "runner/compile/source_file.hpp"
#include "runner/compile/user_flags.hpp"

namespace warpschool::course {
namespace {

constexpr const char* manifest_name = "lesson.toml";
constexpr std::size_t most_hints = 5;

Headings read_headings(const Table& owner) {
    Headings headings;
    if (!owner.has("explains")) return headings;
    const Table explains = owner.table("explains");
    for (const std::string& key : explains.keys()) {
        if (!finding_kind_named(key) && !cause_kind_named(key))
            throw explains.error(key, "is not a kind of finding, nor a cause");
        headings[key] = explains.text(key);
    }
    return headings;
}

/// Its section is empty if the course says that it does not teach this.
std::optional<Reading> mention_of(std::string_view name, const Course& course,
                                  const std::string& exercise) {
    std::optional<Reading> reading;
    const auto take = [&](const Lesson& lesson, const Headings& headings) {
        if (const auto found = headings.find(name); found != headings.end())
            reading = Reading{lesson.name, found->second};
    };
    for (const Lesson& lesson : course.lessons) {
        if (!reading || exercise.starts_with(lesson.name + "/")) take(lesson, lesson.explains);
        for (const Exercise& own : lesson.exercises) {
            if (own.name() == exercise) take(lesson, own.explains);
        }
    }
    return reading;
}

std::optional<Reading> if_taught(const std::optional<Reading>& reading) {
    return reading && !reading->section.empty() ? reading : std::nullopt;
}

void read_build(const Table& entry, Exercise& exercise) {
    const hardware::Card& card = hardware::card_named(hardware::default_card);
    const std::string name = entry.text_or("target", exercise.target.name());
    const std::optional<runner::Target> target = runner::target_named(name);
    if (!target || target->name() != name || !target->exists() ||
        !target->runs_on(static_cast<int>(card.limits.capability))) {
        throw entry.error("target", fmt::format("must be one that an {} can run, such as sm_75, "
                                                "sm_80, sm_90 or sm_90a",
                                                card.name));
    }
    exercise.target = *target;
    exercise.links_device_code = entry.is_true("rdc");
    if (entry.has("libraries")) exercise.libraries = entry.texts("libraries");
    if (!std::ranges::all_of(exercise.libraries, runner::is_toolkit_library))
        throw entry.error("libraries", "may name only the CUDA Toolkit's, as in [\"cublas\"]");
}

Exercise read_exercise(const Table& entry, const fs::path& root, const Lesson& lesson) {
    entry.allow_only({"name", "title", "points", "hints", "host_races", "explains", "target", "rdc",
                      "libraries"});
    Exercise exercise{.root = root,
                      .lesson = lesson.name,
                      .stem = entry.text("name"),
                      .title = entry.text("title"),
                      .points = static_cast<int>(entry.integer("points", 1, 1000)),
                      .hints = entry.texts("hints"),
                      .finds_host_races = entry.is_true("host_races"),
                      .explains = read_headings(entry)};
    if (!is_plain_name(exercise.stem))
        throw entry.error("name", "may hold only letters, digits, _ and -");
    read_build(entry, exercise);
    if (exercise.hints.empty() || exercise.hints.size() > most_hints)
        throw entry.error("hints", fmt::format("must hold from 1 to {} hints", most_hints));
    for (const Exercise& earlier : lesson.exercises) {
        if (earlier.stem == exercise.stem)
            throw entry.error("name", "repeats an earlier exercise's");
    }
    return exercise;
}

Lesson read_lesson(const fs::path& root, const fs::path& folder) {
    const Table manifest = Table::load(folder / manifest_name);
    manifest.allow_only({"format", "title", "explains", "exercise"});
    Lesson lesson{.name = folder.filename(), .title = manifest.text("title")};
    if (!is_plain_name(lesson.name)) {
        throw Error(fmt::format("{}: a lesson's name may hold only letters, digits, _ and -",
                                folder.string()));
    }
    lesson.explains = read_headings(manifest);
    for (const Table& entry : manifest.tables("exercise")) {
        lesson.exercises.push_back(read_exercise(entry, root, lesson));
    }
    return lesson;
}

/// Its exercises are known by their skeletons, so that a name still means what it did.
Lesson damaged_lesson(const fs::path& root, const fs::path& folder, const std::string& problem) {
    Lesson lesson{.name = folder.filename(), .problem = problem};
    if (!is_plain_name(lesson.name)) return lesson;
    std::error_code ignored;
    for (const fs::path& file :
         std::set<fs::path>(fs::directory_iterator(folder / "checks", ignored), {})) {
        if (file.extension() != ".skeleton" || !is_plain_name(file.stem())) continue;
        lesson.exercises.push_back({.root = root,
                                    .lesson = lesson.name,
                                    .stem = file.stem(),
                                    .title = file.stem(),
                                    .problem = problem});
    }
    return lesson;
}

std::set<fs::path> lesson_folders(const fs::path& root) {
    std::set<fs::path> folders;
    std::error_code ignored;
    for (const fs::path& folder : fs::directory_iterator(root / "lessons", ignored)) {
        if (fs::exists(folder / manifest_name, ignored)) folders.insert(folder);
    }
    return folders;
}

bool holds_course(const fs::path& root) {
    std::error_code ignored;
    return !lesson_folders(root).empty() || fs::exists(root / "lessons/harness.h", ignored);
}

/// What the shell completes, such as `lessons/03-x/chunks.cu`, reduced to a name.
std::string without_path(std::string name) {
    if (const std::size_t at = name.rfind("lessons/"); at != std::string::npos) {
        name.erase(0, name.find('/', at) + 1);
    }
    if (name.ends_with(".cu")) name.erase(name.rfind('.'));
    if (name.ends_with('/')) name.pop_back();
    return name;
}

Error unknown_name(const std::string& name, const std::vector<const Exercise*>& all) {
    std::vector<std::string> known;
    for (const Exercise* exercise : all)
        known.insert(known.end(), {exercise->stem, exercise->name(), exercise->lesson});
    const std::string meant = closest(name, known);
    return Error(fmt::format("there is no lesson or exercise called `{}`.{}", name,
                             meant.empty() ? "" : fmt::format(" Did you mean `{}`?", meant)));
}

Error ambiguous_name(const std::string& name, const std::set<std::string>& meanings) {
    return Error(
        fmt::format("`{}` could be {}", name, joined({meanings.begin(), meanings.end()}, " or ")));
}

std::vector<const Exercise*> matches(const std::string& name,
                                     const std::vector<const Exercise*>& all) {
    const std::size_t slash = name.find('/');
    const std::string head = name.substr(0, slash);
    const std::string tail = slash == std::string::npos ? name : name.substr(slash + 1);
    const auto in_lesson = [&](const Exercise& e) {
        return slash == std::string::npos || e.lesson.starts_with(head);
    };
    // From the closest reading to the loosest. Each gives what the name would stand for.
    const std::vector<std::function<std::string(const Exercise&)>> readings{
        [&](const Exercise& e) { return in_lesson(e) && e.stem == tail ? e.name() : ""; },
        [&](const Exercise& e) { return e.lesson == name ? e.lesson : ""; },
        [&](const Exercise& e) {
            return e.lesson.starts_with(name) || e.lesson.starts_with("0" + name + "-") ? e.lesson
                                                                                        : "";
        },
        [&](const Exercise& e) { return in_lesson(e) && e.stem.starts_with(tail) ? e.name() : ""; },
        [&](const Exercise& e) {
            return contains(e.lesson, name) ? e.lesson : contains(e.stem, name) ? e.name() : "";
        },
    };
    for (const auto& reading : readings) {
        std::vector<const Exercise*> found;
        std::set<std::string> meanings;
        for (const Exercise* exercise : all) {
            const std::string meaning = reading(*exercise);
            if (meaning.empty()) continue;
            found.push_back(exercise);
            meanings.insert(meaning);
        }
        if (meanings.size() > 1) throw ambiguous_name(name, meanings);
        if (!found.empty()) return found;
    }
    throw unknown_name(name, all);
}

}  // namespace

std::string Exercise::nvcc_flags() const {
    std::vector<std::string> flags;
    if (target != runner::Target{}) flags.push_back(target.flag());
    if (links_device_code) flags.emplace_back("-rdc=true");
    for (const std::string& library : libraries) flags.push_back("-l" + library);
    return joined(flags, " ");
}

bool Exercise::is_untouched(std::string_view answer) const {
    return trimmed(answer) == trimmed(runner::read_source(skeleton()));
}

std::vector<const Exercise*> Course::exercises() const {
    std::vector<const Exercise*> all;
    for (const Lesson& lesson : lessons) {
        for (const Exercise& exercise : lesson.exercises) all.push_back(&exercise);
    }
    return all;
}

std::vector<const Exercise*> Course::select(const std::vector<std::string>& names) const {
    std::vector<const Exercise*> all = exercises();
    if (names.empty()) return all;
    std::set<const Exercise*> chosen;
    for (const std::string& name : names) {
        for (const Lesson& lesson : lessons) {
            if (lesson.exercises.empty() && lesson.name.starts_with(without_path(name)) &&
                is_plain_name(lesson.name)) {
                require_undamaged(lesson);
            }
        }
        for (const Exercise* exercise : matches(without_path(name), all)) chosen.insert(exercise);
    }
    std::erase_if(all, [&](const Exercise* exercise) { return !chosen.contains(exercise); });
    return all;
}

const Exercise& Course::exercise(const std::string& name) const {
    const std::vector<const Exercise*> found = select({name});
    if (found.size() == 1) return *found.front();
    std::set<std::string> stems;
    for (const Exercise* exercise : found) stems.insert(exercise->stem);
    throw ambiguous_name(name, stems);
}

std::optional<Reading> Course::reading_on(FindingKind kind, const std::string& exercise) const {
    return if_taught(mention_of(name_of(kind), *this, exercise));
}

std::optional<Reading> Course::reading_on(CauseKind cause, const std::string& exercise) const {
    return if_taught(mention_of(name_of(cause), *this, exercise));
}

std::optional<Reading> Course::reading_on(const Finding& finding,
                                          const std::string& exercise) const {
    const std::optional<Reading> on_cause = mention_of(name_of(finding.cause), *this, exercise);
    return on_cause ? if_taught(on_cause) : reading_on(finding.kind, exercise);
}

Course load_course(const fs::path& root) {
    Course course{.root = fs::absolute(root)};
    for (const fs::path& folder : lesson_folders(course.root)) {
        try {
            course.lessons.push_back(read_lesson(course.root, folder));
        } catch (const std::runtime_error& error) {
            course.lessons.push_back(damaged_lesson(
                course.root, folder, replaced(error.what(), (course.root / "").string(), "")));
        }
    }
    if (!holds_course(course.root))
        throw Error(fmt::format("there are no lessons in {}", (root / "lessons").string()));
    return course;
}

std::optional<fs::path> find_course_root(const fs::path& start) {
    for (fs::path folder = fs::absolute(start);; folder = folder.parent_path()) {
        if (holds_course(folder)) return folder;
        if (folder == folder.root_path()) return std::nullopt;
    }
}

bool is_plain_name(const std::string& name) {
    const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
    return !name.empty() && name.front() != '-' && std::all_of(name.begin(), name.end(), plain);
}

}  // namespace warpschool::course
