#include "classroom/output/autograder.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "classroom/output/handout.hpp"
#include "grading/own_headers.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::classroom {
namespace {

/// For the compiler or the answer. Of Gradescope's default 768 MB, the rest is for the checker, and
/// for what a flood gains before it is noticed.
constexpr int most_megabytes = 550;

void add_hidden_checks(Files& files, Task& task) {
    // A handout leaves out the headers that only these include.
    for (const fs::path& file :
         fs::recursive_directory_iterator(task.exercise->checks().parent_path())) {
        if (grading::has_header_ending(file.string()))
            files["course" / file.lexically_relative(task.exercise->root)] = read_file(file);
    }
    const fs::path folder = fs::path("hidden") / task.exercise->name();
    for (const fs::path& file : fs::directory_iterator(task.hidden_checks.parent_path())) {
        if (file == task.hidden_checks || file.extension() == ".hpp" || file.extension() == ".h")
            files[folder / file.filename()] = read_file(file);
    }
    task.hidden_checks = folder / task.hidden_checks.filename();
}

/// Gradescope's default image, Ubuntu 22.04, is older than toml++'s packages, so the headers that
/// this checker was built with go along.
void add_toml_headers(Files& files) {
    for (const fs::path& include :
         {runner::toolchain().doctest_include_dir, fs::path("/usr/local/include")}) {
        if (!fs::exists(include / "toml++")) continue;
        for (const fs::path& file : fs::recursive_directory_iterator(include / "toml++")) {
            if (fs::is_regular_file(file))
                files["include" / file.lexically_relative(include)] = read_file(file);
        }
        return;
    }
    throw Error("cannot find toml++'s headers beside doctest's, or in /usr/local/include");
}

}  // namespace

Files autograder_files(const course::Course& course, const Settings& settings) {
    if (runner::toolchain().build_dir.empty())
        throw Error("an autograder holds the checker's source, so make it from a checkout");
    const Files handout = handout_files(course, settings);
    Files files;
    for (const auto& [path, contents] : handout) files["course/" + path] = contents;
    for (const std::string script : {"setup.sh", "run_autograder"})
        files[script] = handout.at("checker/classroom/output/autograder/" + script);

    add_toml_headers(files);

    Settings packed = settings;
    packed.compile_megabytes = std::min(packed.compile_megabytes, most_megabytes);
    if (packed.run_megabytes == 0) packed.run_megabytes = most_megabytes;
    for (Task& task : packed.tasks) {
        const fs::path solution = task.exercise->solution();
        const fs::path packed_at = "course" / solution.lexically_relative(course.root);
        files[packed_at] = read_file(solution);
        for (const auto& [path, text] : grading::solution_headers(*task.exercise))
            files[packed_at.parent_path() / path] = text;
        if (!task.hidden_checks.empty()) add_hidden_checks(files, task);
    }
    files["grading.toml"] = settings_text(packed);
    return files;
}

}  // namespace warpschool::classroom
