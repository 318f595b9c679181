#include "classroom/output/handout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "classroom/intake/names.hpp"
#include "classroom/output/leaks.hpp"
#include "classroom/submit.hpp"
#include "grading/own_headers.hpp"
#include "runner/compile/source_file.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::classroom {
namespace {

using course::add_folder;

/// What each file of a handout was when it was written, and so which ones someone has changed.
constexpr const char* ledger_name = ".handout.toml";

/// The top of a checkout is where instructors keep their own files, so only these leave it.
void add_checker(Files& files) {
    const fs::path& root = runner::toolchain().course_dir;
    if (runner::toolchain().build_dir.empty()) {
        // An installed Warpschool has no source to give, so students install it too.
        files.merge(course::starter_files({}));
        files[".gitignore"] += "/.warpschool/\n";
        return add_folder(files, root, "docs", true);
    }
    for (const char* name : {"LICENSE", ".gitignore", ".gitattributes", ".clang-format",
                             "meson.build", "meson_options.txt", "warpschool",
                             "lessons/meson.build", "lessons/.clangd", "lessons/clangd-flags.in"}) {
        if (fs::exists(root / name)) files[name] = read_file(root / name);
    }
    for (const char* folder : {"checker", "docs", ".devcontainer"})
        add_folder(files, root, folder, true);
}

/// The manifest with the entries of only these exercises.
std::string manifest_for(const course::Lesson& lesson, const std::string& text,
                         const std::set<std::string>& wanted) {
    std::string kept;
    std::size_t entries = 0;
    bool keeping = true;
    for (const std::string_view line : lines_of(text)) {
        if (trimmed(line).starts_with("[explains]")) keeping = true;
        if (trimmed(line).starts_with("[[exercise]]"))
            keeping = wanted.contains(lesson.exercises.at(entries++).name());
        if (keeping) kept.append(line) += '\n';
    }
    return kept;
}

/// Of what lies among the lessons and belongs to no exercise: settings, further checks, and
/// programs, which may have been built from a finished answer.
bool is_instructors_own(const Files::value_type& file) {
    const auto& [path, contents] = file;
    return path.ends_with(".toml") || contents.starts_with("\177ELF") ||
           (path.ends_with(".cpp") && contains(contents, "TEST_CASE"));
}

void add_lesson(Files& files, const fs::path& root, const course::Lesson& lesson,
                const std::set<std::string>& wanted) {
    const fs::path folder = fs::path("lessons") / lesson.name;
    Files own;
    add_folder(own, root, folder, true);
    std::erase_if(own, is_instructors_own);
    for (const course::Exercise& exercise : lesson.exercises) {
        for (const fs::path& path :
             {exercise.answer(), exercise.skeleton(), exercise.main(), exercise.checks()}) {
            const std::string name = path.lexically_relative(root);
            own[name] = read_file(path == exercise.answer() ? exercise.skeleton() : path);
            if (!wanted.contains(exercise.name())) own.erase(name);
        }
    }
    own[folder / "lesson.toml"] =
        manifest_for(lesson, runner::read_source(root / folder / "lesson.toml"), wanted);
    files.merge(own);
}

/// A header in `checks/` that no check of the handout includes may be a hidden check's.
void drop_unused_check_headers(Files& files) {
    for (std::size_t before = 0; std::exchange(before, files.size()) != files.size();) {
        std::erase_if(files, [&](const Files::value_type& header) {
            const fs::path path = header.first;
            if (!header.first.starts_with("lessons/") || !contains(header.first, "/checks/") ||
                !grading::has_header_ending(header.first))
                return false;
            const std::string mention = path.filename().string() + '"';
            return std::none_of(files.lower_bound("lessons/"), files.lower_bound("lessons0"),
                                [&](const auto& file) { return contains(file.second, mention); });
        });
    }
}

std::string readme_for(const course::Course& course, const std::set<std::string>& wanted,
                       const Files& files) {
    const fs::path opening = course.root / "handout.md";
    std::string text = fs::exists(opening) ? std::string(trimmed(runner::read_source(opening)))
                                           : "# A CUDA course";
    text += fmt::format(R"(

## Getting started

You need Linux, and no GPU. {} In this folder:

```sh
./warpschool          # shows your first exercise
./warpschool watch    # grades it each time that you save
./warpschool hint     # if you are stuck
./warpschool submit   # writes submission.zip, which you hand in
```

Edit only the exercises' `.cu` files. Then `git pull`, if your course uses git, brings the next lesson and
keeps your work. The manual covers [installing](docs/installing.md), [the commands](docs/commands.md) and
[the mistakes that are found](docs/findings.md).

## Lessons

| Lesson | Exercises |
|---|---|
)",
                        files.contains("checker/meson.build")
                            ? "The first command installs what is missing, and takes a few minutes."
                            : "Install Warpschool first, so that `warpschool` is on your `PATH`.");
    for (const course::Lesson& lesson : course.lessons) {
        std::vector<std::string> links;
        for (const course::Exercise& exercise : lesson.exercises) {
            if (wanted.contains(exercise.name()))
                links.push_back(fmt::format("[{}](lessons/{}.cu)", exercise.stem, exercise.name()));
        }
        if (links.empty()) continue;
        text += fmt::format("| [{}](lessons/{}/README.md) | {} |\n",
                            replaced(one_line(lesson.title), "|", "\\|"), lesson.name,
                            joined(links, ", "));
    }
    return text;
}

/// The settings, with the exercises of an earlier handout too.
Settings with_earlier_tasks(Settings settings, const course::Course& course,
                            const course::Course& earlier) {
    const std::vector<const course::Exercise*> before = earlier.exercises(),
                                               now = course.exercises();
    for (const course::Exercise* exercise : before) {
        if (std::ranges::count(now, exercise->name(), &course::Exercise::name) > 0) continue;
        throw Error(fmt::format(
            "{} was handed out, and is no longer in the course. Put it back under that name, "
            "or take it out of the handout yourself.",
            exercise->name()));
    }
    for (const course::Exercise* exercise : now) {
        if (std::ranges::count(before, exercise->name(), &course::Exercise::name) == 0 ||
            std::ranges::count(settings.tasks, exercise, &Task::exercise) > 0)
            continue;
        course::require_undamaged(*exercise);
        settings.tasks.push_back({exercise});
    }
    return settings;
}

/// The first release kept none, so all its files count as unchanged, and a copy is kept of each
/// that is to be replaced.
course::Entries ledger_of(const fs::path& folder, const Files& files) {
    if (fs::exists(folder / ledger_name)) return course::load_entries(folder / ledger_name);
    course::Entries as_written;
    for (const auto& [name, text] : files) {
        if (!fs::exists(folder / name)) continue;
        const std::string present = read_file(folder / name);
        as_written[name] = sha256(present);
        if (present != text) write_file(folder / ".warpschool/replaced" / name, present);
    }
    return as_written;
}

HandoutUpdate update_handout(const fs::path& folder, const course::Course& earlier, Files files) {
    HandoutUpdate update{.is_update = true};
    // A student's pull would stop at a change to a file that they have edited.
    std::set<std::string> answers;
    for (const course::Exercise* exercise : earlier.exercises()) {
        const std::string name = exercise->answer().lexically_relative(earlier.root);
        if (!fs::exists(exercise->answer())) continue;
        answers.insert(name);
        if (files.contains(name) && files.at(name) != read_file(exercise->skeleton()))
            update.new_skeletons.push_back(exercise->name());
        files.erase(name);
    }
    course::Entries as_written = ledger_of(folder, files);
    std::erase_if(as_written, [&](const auto& entry) {
        const auto& [name, hash] = entry;
        if (files.contains(name) || answers.contains(name)) return false;
        const fs::path path = fs::path(name).lexically_normal();
        if (path.is_relative() && *path.begin() != ".." && fs::is_regular_file(folder / path) &&
            sha256(read_file(folder / path)) == hash)
            fs::remove(folder / path);
        return true;
    });
    update.files = course::update_copy(folder, files, as_written);
    course::save_entries(folder / ledger_name, as_written);
    return update;
}

}  // namespace

Files handout_files(const course::Course& course, const Settings& settings) {
    std::set<std::string> wanted;
    for (const Task& task : settings.tasks)
        wanted.insert({task.exercise->name(), task.exercise->lesson});
    Files files;
    add_folder(files, course.root, "lessons", false);
    std::erase_if(files, is_instructors_own);
    add_checker(files);
    for (const course::Lesson& lesson : course.lessons) {
        if (wanted.contains(lesson.name)) add_lesson(files, course.root, lesson, wanted);
    }
    for (const Task& task : settings.tasks)
        files.erase(task.hidden_checks.lexically_relative(course.root.lexically_normal()));
    drop_unused_check_headers(files);
    files[header_list_path] = header_list(files);
    files["README.md"] = readme_for(course, wanted, files);
    course::drop_dead_links(files);
    refuse_leaks(files, course, settings);
    return files;
}

HandoutUpdate write_handout(const course::Course& course, const Settings& settings,
                            const fs::path& folder) {
    const fs::path target = fs::weakly_canonical(fs::absolute(folder));
    std::optional<course::Course> earlier;
    const bool was_handed_out =
        fs::exists(target / ledger_name) ||
        (fs::exists(target / "checker/cli") && fs::exists(target / "lessons"));
    if (was_handed_out && !fs::exists(target / "solutions") && !fs::equivalent(target, course.root))
        earlier = course::load_course(target);
    // A clone of an empty repository has only `.git`.
    const bool is_new = !fs::exists(target) ||
                        (fs::is_directory(target) &&
                         std::all_of(fs::directory_iterator(target), {}, [](const fs::path& entry) {
                             return entry.filename() == ".git";
                         }));
    if (!earlier && !is_new)
        throw Error(fmt::format("{} is there already, and is no handout; name a new folder",
                                folder.string()));
    const Settings whole = earlier ? with_earlier_tasks(settings, course, *earlier) : settings;
    const Files files = handout_files(course, whole);

    fs::create_directories(target.parent_path());
    const TempDir draft((target / "..").lexically_normal());
    course::Entries as_written;
    course::update_copy(draft / "copy", files, as_written);
    course::save_entries(draft / "copy" / ledger_name, as_written);
    const course::Course copy = course::load_course(draft / "copy");
    for (const course::Lesson& lesson : copy.lessons) course::require_undamaged(lesson);
    if (copy.exercises().size() != whole.tasks.size())
        throw Error("a lesson.toml could not be cut down: start each entry with [[exercise]]");

    HandoutUpdate update;
    if (earlier) {
        update = update_handout(target, *earlier, files);
    } else if (fs::exists(target / ".git")) {
        for (const fs::path& entry :
             std::vector<fs::path>(fs::directory_iterator(draft / "copy"), {}))
            fs::rename(entry, target / entry.filename());
    } else {
        fs::rename(draft / "copy", target);
    }
    update.exercises = whole.tasks.size();
    return update;
}

}  // namespace warpschool::classroom
