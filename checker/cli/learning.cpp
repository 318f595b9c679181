#include "cli/learning.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "course/workspace.hpp"
#include "report/explain.hpp"
#include "report/page/progress_page.hpp"
#include "report/terminal/progress.hpp"
#include "runner/process/interruption.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::cli {
namespace {

using grading::Marks;
using grading::Status;

std::size_t terminal_columns() {
    constexpr std::size_t when_piped = 203;  // Two whole lines of 100.
    winsize size{};
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                           : when_piped;
}

/// Whether it is the checker's own course, used from outside it.
bool is_only_borrowed(const fs::path& root) {
    std::error_code ignored;
    return fs::equivalent(root, runner::toolchain().course_dir, ignored) &&
           !fs::equivalent(root, course::find_course_root(fs::current_path()).value_or(""),
                           ignored);
}

}  // namespace

std::vector<Marks> grade_with_progress(const std::vector<grading::Attempt>& attempts,
                                       const grading::Options& options,
                                       const std::function<void(const Marks&)>& each) {
    std::vector<Marks> all;
    const runner::OrderlyEnd orderly;
    Progress progress;
    const auto show_progress = [&] {
        if (all.size() == attempts.size()) return;
        const std::string count =
            attempts.size() > 1 ? fmt::format(" ({} of {})", all.size() + 1, attempts.size()) : "";
        progress.show(fmt::format("Grading {}{}", attempts[all.size()].exercise->name(), count));
    };
    show_progress();
    grading::grade_each(attempts, options, [&](std::size_t index, Marks marks) {
        progress.clear();
        const course::Exercise& exercise = *attempts[index].exercise;
        if (grading::Timing& timing = marks.timing; !timing.card.empty() &&
                                                    attempts[index].file == exercise.answer() &&
                                                    !is_only_borrowed(exercise.root))
            timing.best = course::best_time(exercise, timing.scenario, timing.microseconds);
        if (each) each(marks);
        all.push_back(std::move(marks));
        show_progress();
    });
    return all;
}

Marks grade_answer(const course::Exercise& exercise, const grading::Options& options) {
    const auto tell_if_interrupted = [&](const Marks& marks) {
        if (runner::interruption() != 0 && marks.cut_short && !options.impatient)
            say("\n" + report::feedback({}, marks));
    };
    return grade_with_progress({{.exercise = &exercise, .file = exercise.answer()}}, options,
                               tell_if_interrupted)
        .at(0);
}

std::vector<Marks> grade_answers(const course::Course& course, const grading::Options& options) {
    std::vector<grading::Attempt> attempts;
    for (const course::Exercise* exercise : course.exercises())
        attempts.push_back({.exercise = exercise, .file = exercise->answer()});
    return grade_with_progress(attempts, options);
}

const course::Exercise* first_unsolved(const course::Course& course,
                                       const grading::Options& options,
                                       const std::vector<std::string>& names) {
    for (const course::Exercise* exercise : course.select(names)) {
        if (exercise->problem.empty() && grade_answer(*exercise, options).status != Status::passed)
            return exercise;
    }
    return nullptr;
}

const course::Exercise* exercise_meant(const course::Course& course, const std::string& name,
                                       const grading::Options& options) {
    if (name.empty()) return first_unsolved(course, options);
    const std::vector<const course::Exercise*> named = course.select({name});
    course::require_undamaged(*named.front());
    const course::Exercise* unsolved =
        named.size() > 1 ? first_unsolved(course, options, {name}) : nullptr;
    return unsolved != nullptr ? unsolved : named.front();
}

bool tell_of_damage(const course::Course& course) {
    bool damaged = false;
    for (const course::Lesson& lesson : course.lessons) {
        if (lesson.problem.empty()) continue;
        damaged = true;
        say_on_stderr(printable(fmt::format("warpschool: the lesson {} is left out: {}\n",
                                            lesson.name, lesson.problem)));
    }
    return damaged;
}

std::string finished_text(const course::Course& course) {
    for (const course::Lesson& lesson : course.lessons) {
        if (!lesson.problem.empty())
            throw Error("only a damaged lesson is left to do: " + lesson.problem);
    }
    return "Every exercise passes. You have finished the course.\n";
}

std::string introduce(const report::Terminal& terminal, const course::Exercise& exercise,
                      const Marks& marks) {
    const std::vector<const course::Exercise*> all = terminal.course->exercises();
    const std::string title = fmt::format(
        "Exercise {} of {}: {}", std::find(all.begin(), all.end(), &exercise) - all.begin() + 1,
        all.size(), printable(exercise.title));
    return fmt::format("{}\nThe lesson is lessons/{}/README.md.\n\n{}", terminal.style.bold(title),
                       exercise.lesson, report::feedback(terminal, marks));
}

int show_next(Context& context) {
    for (const course::Exercise* exercise : context.course().exercises()) {
        if (!exercise->problem.empty()) continue;
        const Marks marks = grade_answer(*exercise);
        if (marks.status == Status::passed) continue;
        tell_of_damage(context.course());
        say(introduce(context.terminal(STDOUT_FILENO), *exercise, marks));
        return marks.status == Status::not_graded ? exit_trouble : exit_passed;
    }
    say(finished_text(context.course()));
    return exit_passed;
}

int hint(Context& context, const std::string& name) {
    context.require_own_folder("hint");
    const course::Exercise* exercise = exercise_meant(context.course(), name, at_a_glance);
    say(exercise == nullptr ? finished_text(context.course())
                            : report::hints_text(context.terminal(STDOUT_FILENO), *exercise,
                                                 course::reveal_hint(*exercise)));
    return exit_passed;
}

int list(Context& context) {
    say(report::progress_list(context.terminal(STDOUT_FILENO),
                              grade_answers(context.course(), at_a_glance)));
    tell_of_damage(context.course());
    return exit_passed;
}

int explain(const std::string& name) {
    say(name.empty() ? report::explainable_names() : report::explain(name));
    return exit_passed;
}

int reset(Context& context, const std::string& name) {
    context.require_own_folder("reset");
    const course::Exercise& exercise = context.course().exercise(name);
    const std::optional<fs::path> copy = course::reset(exercise);
    say(fmt::format("lessons/{}.cu is the skeleton again.\n", exercise.name()));
    if (copy)
        say(fmt::format("Your work is kept in {}.\n",
                        copy->lexically_relative(exercise.root).string()));
    return exit_passed;
}

int solution(Context& context, const std::string& name) {
    const course::Exercise& exercise = context.course().exercise(name);
    course::require_undamaged(exercise);
    course::Exercise reference = exercise;
    if (!fs::exists(exercise.solution()) && course::is_workspace(exercise.root))
        reference.root = runner::toolchain().course_dir;
    if (!fs::exists(reference.solution())) throw Error("this copy of the course has no solutions");

    const report::Terminal terminal = context.terminal(STDOUT_FILENO);
    const Marks marks = grade_answer(exercise, {.skip_untouched = true});
    if (marks.status != Status::passed) {
        say(fmt::format("{}The solution is shown once your own answer passes. Stuck? {} hint {}\n",
                        report::headline(terminal, marks), terminal.command, exercise.stem));
        return exit_failed;
    }
    say(report::side_by_side(terminal.style, {"Your answer", marks.sources.front().text},
                             {"The reference", runner::read_source(reference.solution())},
                             terminal_columns()));
    return exit_passed;
}

int write_report(Context& context, const std::string& file) {
    if (file.empty()) context.require_own_folder("report");
    const fs::path path = file.empty() ? context.course().root / "report.html" : fs::path(file);
    if (path.extension() != ".html") throw Error("the report needs a name that ends in .html");
    refuse_to_overwrite("the report", path, answers_in(context.course()));
    write_file(path,
               report::progress_page("Warpschool", context.course(),
                                     grade_answers(context.course(), {.skip_untouched = true})));
    tell_of_damage(context.course());
    say(fmt::format("Wrote {}. Open it in a browser.\n", printable(path.string())));
    return exit_passed;
}

}  // namespace warpschool::cli
