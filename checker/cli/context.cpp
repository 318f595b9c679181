#include "cli/context.hpp"

#include <fmt/core.h>

#include "base/descriptor.hpp"
#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::cli {
bool is_terminal(int descriptor) {
    return isatty(descriptor) == 1 && environment_variable("TERM") != "dumb";
}

const course::Course& Context::course() {
    if (!course_even_if_empty().lessons.empty()) return *course_;
    throw Error("this course has no lessons yet. `new LESSON/STEM` starts one");
}

bool Context::is_outside_a_course() const {
    return course_dir.empty() && !course::find_course_root(fs::current_path());
}

void Context::require_own_folder(std::string_view command) const {
    if (!is_outside_a_course()) return;
    throw Error(fmt::format(
        "`{}` writes to a course, and this folder is not in one. Go to your course, name it with "
        "--course DIR, or make one with `init DIR` (`init --empty DIR` to write your own)",
        command));
}

const course::Course& Context::course_even_if_empty() {
    if (course_) return *course_;
    const fs::path root =
        course_dir.empty()
            ? course::find_course_root(fs::current_path()).value_or(runner::toolchain().course_dir)
            : fs::path(course_dir);
    return course_.emplace(course::load_course(root));
}

report::Terminal Context::terminal(int descriptor) {
    return {
        .style = {.colour = is_terminal(descriptor) && environment_variable("NO_COLOR").empty()},
        .course = &course_even_if_empty(),
        .command = fs::exists(course_->root / "warpschool") ? "./warpschool" : "warpschool"};
}

void say(std::string_view text) {
    write_all(STDOUT_FILENO, text);
}

void say_on_stderr(std::string_view text) {
    write_all(STDERR_FILENO, text);
}

Progress::Progress() : terminal_(is_terminal(STDERR_FILENO)) {}

void Progress::show(std::string_view text) {
    constexpr std::size_t widest = 79;
    if (terminal_) say_on_stderr(fmt::format("\r\x1b[K{}", printable(text.substr(0, widest))));
    shown_ = terminal_;
}

void Progress::clear() {
    if (std::exchange(shown_, false)) say_on_stderr("\r\x1b[K");
}

}  // namespace warpschool::cli
