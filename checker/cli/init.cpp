// A learner's workspace, and an instructor's own course.
#include <fmt/core.h>

#include <random>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "course/workspace.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::cli {
namespace {

using course::Files;

/// With untouched skeletons, whatever has been done to the answers.
void add_lesson(Files& files, const course::Course& course, const course::Lesson& lesson) {
    course::add_folder(files, course.root, fs::path("lessons") / lesson.name, true);
    for (const course::Exercise& exercise : lesson.exercises)
        files[exercise.answer().lexically_relative(course.root)] = read_file(exercise.skeleton());
}

/// All but the lessons.
Files common_files(const course::Course& course) {
    Files files = course::starter_files(fs::read_symlink("/proc/self/exe"));
    course::add_folder(files, runner::toolchain().course_dir, "docs", true);
    course::add_folder(files, course.root, "lessons", false);
    if (fs::exists(course.root / "lessons/.clangd"))
        files["lessons/.clangd"] = read_file(course.root / "lessons/.clangd");
    return files;
}

Files workspace_files(const course::Course& course) {
    Files files = common_files(course);
    course::add_folder(files, course.root, "lessons", true);
    for (const course::Lesson& lesson : course.lessons) add_lesson(files, course, lesson);
    return files;
}

/// The lessons that are named, and those that were taken before.
Files own_course_files(const course::Course& course, const std::vector<std::string>& names,
                       const fs::path& root) {
    Files files = common_files(course);
    const auto named =
        names.empty() ? std::vector<const course::Exercise*>() : course.select(names);
    for (const course::Lesson& lesson : course.lessons) {
        const bool taken = course::was_written(root, "lessons/" + lesson.name + "/lesson.toml") &&
                           fs::exists(root / "lessons" / lesson.name);
        if (!taken && std::ranges::count(named, lesson.name, &course::Exercise::lesson) == 0)
            continue;
        if (!fs::exists(course.root / "solutions" / lesson.name)) {
            throw Error(fmt::format(
                "this copy of Warpschool has no solutions for {}. Take it from a checkout, with "
                "--course",
                lesson.name));
        }
        add_lesson(files, course, lesson);
        course::add_folder(files, course.root, fs::path("solutions") / lesson.name, true);
        course::add_folder(files, course.root, "solutions", false);
    }
    return files;
}

std::string first_settings() {
    std::random_device random;
    return fmt::format(
        "# For --settings. Keep it from students: the seed decides the checks' inputs.\n"
        "# docs/classroom.md lists the other keys.\nformat = 1\nseed = \"{:08x}{:08x}{:08x}\"\n",
        random(), random(), random());
}

void refuse_folder(const course::Course& course, const fs::path& root, const InitOptions& options) {
    if (!options.empty && !options.lessons.empty())
        throw Error("lessons can be named only with --empty; a workspace has them all");
    const bool holds_project = fs::exists(root / "checker") || (fs::exists(root / "meson.build") &&
                                                                !fs::exists(root / ".warpschool"));
    if (root == fs::canonical(course.root))
        throw Error("that folder is the course itself; give a new one");
    if (holds_project && !course::is_workspace(root))
        throw Error(fmt::format("{} holds another project; give a new folder", options.folder));
    if (!course::is_workspace(root) || options.empty == course::is_own_course(root)) return;
    throw Error(fmt::format(
        options.empty ? fmt::runtime("{} is a learner's workspace; give a new folder")
                      : fmt::runtime("{} is a course of your own; add --empty to update it"),
        options.folder));
}

}  // namespace

int init(const Context& context, const InitOptions& options) {
    const course::Course course = course::load_course(
        context.course_dir.empty() ? runner::toolchain().course_dir : fs::path(context.course_dir));
    const fs::path root = fs::weakly_canonical(fs::absolute(options.folder));
    refuse_folder(course, root, options);
    const bool updating = course::is_workspace(root);

    Files files =
        options.empty ? own_course_files(course, options.lessons, root) : workspace_files(course);
    course::drop_dead_links(files, root);
    const course::CopyUpdate update = course::update_workspace(root, files, options.empty);
    if (options.empty && !updating && !fs::exists(root / "grading.toml"))
        write_file(root / "grading.toml", first_settings());

    const std::string folder = printable(options.folder);
    if (updating) {
        say(fmt::format("Updated {}.\n", counted(update.written, "file")));
    } else if (options.empty) {
        say(
            fmt::format("Your course is ready. To write its first exercise:\n  cd {}\n"
                        "  ./warpschool new week-01/scale\n",
                        folder));
    } else {
        say(fmt::format("Your workspace is ready. To begin:\n  cd {}\n  ./warpschool watch\n",
                        folder));
    }
    for (const std::string& name : update.kept)
        say(fmt::format("Kept your {}, although the course has a newer one.\n", printable(name)));
    return exit_passed;
}

}  // namespace warpschool::cli
