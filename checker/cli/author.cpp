// The commands for writing an exercise.
#include <fmt/core.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "classroom/settings.hpp"
#include "cli/commands.hpp"
#include "course/scaffold.hpp"
#include "grading/verify.hpp"

namespace warpschool::cli {

namespace {

int measure(Context& context, const VerifyOptions& options) {
    for (const course::Exercise* exercise : context.course().select(options.names)) {
        const course::CardTimes times = grading::measure_on_gpu(*exercise);
        if (times.microseconds.empty()) continue;
        course::save_card_times(*exercise, times);
        say(fmt::format("wrote {}\n",
                        exercise->card_times().lexically_relative(exercise->root).string()));
    }
    return exit_passed;
}

std::vector<classroom::Task> tasks_to_verify(const course::Course& course,
                                             const VerifyOptions& options) {
    if (!options.settings.empty())
        return classroom::load_settings(course, options.settings, options.names).tasks;
    // Settings refuse a damaged lesson, which is for `verify` to tell of.
    std::vector<classroom::Task> tasks;
    for (const course::Exercise* exercise : course.select(options.names))
        tasks.push_back({exercise});
    return tasks;
}

void check_scale(const classroom::SpeedScale& scale, grading::Verification& result) {
    const double solution = result.solution_microseconds, skeleton = result.skeleton_microseconds;
    const auto complain = [&](const std::string& problem) {
        result.problems.emplace_back(scale.entry.error("speed", problem).what());
    };
    if (solution == 0)
        complain("needs a solution that passes, and checks with a target for its time.");
    if (skeleton != 0 && skeleton < scale.zero_at)
        complain(fmt::format(
            "gives marks for no work: the skeleton takes {:.1f} us. Set `zero_at_us` below that.",
            skeleton));
}

}  // namespace

int verify(Context& context, const VerifyOptions& options) {
    if (options.measure || options.adopt)
        context.require_own_folder(options.adopt ? "verify --adopt" : "verify --measure");
    if (options.measure) return measure(context, options);
    if (options.adopt && options.names.empty()) throw Error("--adopt needs the exercises' names");
    const report::Style style = context.terminal(STDOUT_FILENO).style;
    const std::vector<classroom::Task> tasks = tasks_to_verify(context.course(), options);
    const grading::Options how{.device = options.named_device.value_or(Device::sim),
                               .keep_runs = options.outputs_only,
                               .seed = options.seed,
                               .hidden_seed = options.seed + 1};
    int status = exit_passed;
    std::size_t wrong = 0;
    std::size_t unnoticed = 0;
    grading::Verification lines;
    Progress progress;
    for (const classroom::Task& task : tasks) {
        const course::Exercise* exercise = task.exercise;
        if (options.adopt && exercise->problem.empty())
            write_file(exercise->skeleton(), runner::read_source(exercise->answer()));
        progress.show("Verifying " + exercise->name());
        grading::Verification result =
            grading::verify(context.course(), *exercise, how, !options.quick, task.hidden_checks);
        progress.clear();
        if (task.speed && how.device == Device::sim) check_scale(*task.speed, result);
        say(fmt::format(
            "{}   {}   (solution, skeleton, {} wrong, {} correct{})\n",
            style.bold(exercise->name()),
            result.problems.empty() ? style.good("verified") : style.bad("NOT VERIFIED"),
            result.wrong_answers, result.correct_answers,
            task.hidden_checks.empty()
                ? ""
                : "; with " + counted(result.hidden_checks, "hidden check")));
        for (const std::string& problem : result.problems) say(wrapped(printable(problem), 2));
        for (const std::string& miss : result.missed) say(wrapped("missed: " + printable(miss), 2));
        for (const std::string& note : result.notes) say(wrapped(printable(note), 2));
        say(result.ladder.table());
        lines.graded += result.graded;
        lines.pointed_at += result.pointed_at;
        lines.pointed_at_first += result.pointed_at_first;
        lines.stated += result.stated;
        if (result.passed_on_outputs) {
            for (const std::string& name : *result.passed_on_outputs)
                say(wrapped("right outputs: " + printable(name), 2));
            wrong += result.wrong_answers;
            unnoticed += result.passed_on_outputs->size();
        }
        if (runner::read_source(exercise->answer()) != runner::read_source(exercise->skeleton())) {
            say(fmt::format("  {} has been edited. If that is the new skeleton, add --adopt.\n",
                            exercise->file_name()));
        }
        if (!result.problems.empty()) status = exit_failed;
    }
    if (lines.graded > 0) {
        say(wrapped(
            fmt::format("Wrong answers whose feedback points at the mistake: {} of {} ({}%), "
                        "{} with its first line. The catalogue states the line for {}.",
                        lines.pointed_at, lines.graded, 100 * lines.pointed_at / lines.graded,
                        lines.pointed_at_first, lines.stated),
            0));
    }
    if (options.outputs_only)
        say(fmt::format("Wrong answers with the right outputs: {} of {}.\n", unnoticed, wrong));
    return status;
}

int new_exercise(Context& context, const std::string& name) {
    context.require_own_folder("new");
    const course::Course& course = context.course_even_if_empty();
    for (const fs::path& file : course::add_exercise(course, name))
        say(fmt::format("wrote {}\n", file.lexically_relative(course.root).string()));
    say(fmt::format("Make them your own, then: {} verify --adopt {}\n",
                    context.terminal(STDOUT_FILENO).command, name));
    return exit_passed;
}

}  // namespace warpschool::cli
