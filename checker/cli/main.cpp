// Every command and its options.
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/arguments.hpp"
#include "cli/classroom.hpp"
#include "cli/commands.hpp"
#include "cli/program.hpp"
#include "runner/exec/toolkit.hpp"
#include "runner/process/machine.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::cli {
namespace {

constexpr bool required = true;
constexpr const char* names_help = "Lessons or exercises, such as 03 or chunks; all by default";

void add_running_options(Arguments arguments, RunningOptions& options) {
    arguments.device(options.named_device, "Where to run")
        .flag("--sanitize", options.sanitize, "With --device gpu, also run compute-sanitizer")
        .text("--json", options.json, "Also write the result to this file")
        .flag("--timeline", options.views.timeline, "Draw the streams")
        .text("--timeline-file", options.views.timeline_file,
              "Draw them to FILE.svg, or FILE.json for Perfetto")
        .flag("--counters", options.views.counters, "Show what each launch did")
        .number("--seed", options.seed, "Decides inputs and the junk in fresh memory");
}

const auto& validated(const auto& options) {
    const std::string& file = options.views.timeline_file;
    if (!file.empty() && !file.ends_with(".svg") && !file.ends_with(".json")) {
        throw Error("--timeline-file needs a name that ends in .svg or .json");
    }
    if (options.sanitize && options.device() != Device::gpu) {
        throw Error("--sanitize needs --device gpu; the simulated device always checks as much");
    }
    return options;
}

void add_learning_commands(CommandLine& line, Context& context, std::string& name) {
    constexpr const char* group = "Learning";
    constexpr const char* current = "An exercise; the first unsolved one by default";
    line.command(group, "watch", "Grade on every save, and move on when it passes",
                 [&] { return watch(context, name); })
        .text("NAME", name, current);
    line.command(group, "hint", "Show the next hint", [&] { return hint(context, name); })
        .text("NAME", name, current);
    line.command(group, "list", "Show your progress", [&] { return list(context); });
    line.command(group, "report", "Write your progress as a web page",
                 [&] { return write_report(context, name); })
        .text("FILE", name, "report.html by default");
    line.command(group, "solution", "Compare a passing answer with the reference",
                 [&] { return solution(context, name); })
        .text("NAME", name, "An exercise", required);
    line.command(group, "reset", "Restore a skeleton, keeping a copy of your work",
                 [&] { return reset(context, name); })
        .text("NAME", name, "An exercise", required);
    line.command(group, "explain",
                 "Describe a kind of finding, an idea about speed or a CUDA error",
                 [&] { return explain(name); })
        .text("NAME", name, "Such as stream-race, occupancy or cudaErrorIllegalAddress");
    line.command("Setting up", "doctor", "Check the toolkit, the compiler and the GPU",
                 [&] { return doctor(context); });
}

void add_exec_commands(CommandLine& line, Context& context, ExecOptions& options) {
    const Arguments arguments =
        line.command("Learning", "exec", "Run make, cmake or any command with the simulated device",
                     [&] { return exec(context, options); });
    add_device_options(arguments, options)
        .rest(options.command, "The command, with its own arguments")
        .text("--json", options.json, "Also write the findings to this file")
        .flag("--timeline", options.views.timeline, "Draw each program's streams")
        .flag("--counters", options.views.counters, "Show what each launch did")
        .number("--seed", options.seed, "Decides the junk in fresh memory");
    // With no group, --help leaves it out.
    line.command("", runner::stand_in_command, "", [&] { return stand_in(options.command); })
        .rest(options.command, "A compiler, with its own arguments");
}

void add_step_command(CommandLine& line, Context& context, StepOptions& options) {
    const Arguments arguments = line.command(
        "Learning", "step", "Go through one block's run, line by line, forwards and backwards",
        [&] { return step(context, validated(options)); });
    add_running_options(
        add_program_options(arguments, options)
            .text("--kernel", options.kernel, "The kernel, by its name in the source")
            .number("--launch", options.launch, "Which launch, of that kernel or of all, from 1")
            .text("--block", options.block, "Which block, as X or X,Y or X,Y,Z")
            .text("--line", options.lines, "Show only these lines, such as 12 or 10-14,20")
            .text("--warp", options.warps, "Show only these warps, such as 0 or 0-3")
            .number("--from", options.from, "Print from this step on")
            .number("--steps", options.count, "Print this many steps; 40 by default")
            .text("--html", options.html, "Write the steps as a web page"),
        options);
}

int dispatch(std::vector<std::string> words) {
    Context context;
    CommandLine line(
        "A CUDA course that grades itself. With no command, it shows your next exercise.",
        "warpschool " + runner::toolchain().version);
    line.common().text("--course", context.course_dir,
                       "The folder that holds lessons/; by default, the one that you are in");
    std::string name;

    CheckOptions checking;
    add_running_options(
        line.command("Learning", "check", "Grade exercises",
                     [&] { return check(context, validated(checking)); })
            .texts("NAME", checking.names, names_help)
            .flag("--solutions", checking.solutions, "Grade the reference solutions")
            .text("--file", checking.file, "Grade this file as the answer to one exercise")
            .flag("--brief", checking.brief, "Do not compile an untouched skeleton"),
        checking);

    RunOptions running;
    const Arguments run_arguments = line.command(
        "Learning", "run", "Build and run any CUDA program; its own arguments follow --",
        [&] { return run(context, validated(running)); });
    add_running_options(add_program_options(run_arguments, running), running);

    ExecOptions executing;
    add_exec_commands(line, context, executing);

    ProfileOptions profiling;
    const Arguments profile_arguments = line.command(
        "Learning", "profile", "Model how fast a program's or an exercise's kernels are, and why",
        [&] { return profile(context, validated(profiling)); });
    add_running_options(
        add_program_options(profile_arguments, profiling)
            .text("--html", profiling.html, "Also write the profile as a web page")
            .flag("--whole", profiling.whole, "Run every block, and look for mistakes too"),
        profiling);

    StepOptions stepping;
    add_step_command(line, context, stepping);

    add_learning_commands(line, context, name);
    InitOptions starting;
    line.command("Setting up", "init", "Make a workspace or a course, or bring one up to date",
                 [&] { return init(context, starting); })
        .text("DIR", starting.folder, "Its folder", required)
        .flag("--empty", starting.empty, "Start a course of your own, with no lessons")
        .texts("LESSON", starting.lessons, "With --empty, lessons to take, with their solutions");

    ClassroomOptions teaching{.words = words};
    add_classroom_commands(line, context, teaching);

    line.command("Writing exercises", "new", "Make the files of a new exercise",
                 [&] { return new_exercise(context, name); })
        .text("NAME", name, "LESSON/STEM", required);

    VerifyOptions verifying;
    line.command("Writing exercises", "verify", "Prove that exercises give the right marks",
                 [&] { return verify(context, verifying); })
        .texts("NAME", verifying.names, names_help)
        .text("--settings", verifying.settings,
              "Also verify the hidden checks that this file names")
        .flag("--quick", verifying.quick, "Only the solution and the skeleton")
        .device(verifying.named_device, "Where to run; a GPU grades only the correct answers")
        .flag("--outputs-only", verifying.outputs_only,
              "Also list the wrong answers whose outputs are right")
        .flag("--measure", verifying.measure, "Time the answers on a GPU, and store the times")
        .flag("--adopt", verifying.adopt, "First take the learner's file as the new skeleton")
        .number("--seed", verifying.seed, "Decides the checks' inputs");

    SelftestOptions testing;
    line.command("Writing exercises", "selftest", "Run the project's own tests",
                 [&] { return selftest(testing); })
        .texts("TEXT", testing.filters, "Only the tests whose names hold this")
        .flag("--full", testing.full, "The slow tests too")
        .number("--seed", testing.seed, "With --minutes, decides which slow tests come first")
        .number("--minutes", testing.minutes, "Start no test after this long");

    return line.dispatch(std::move(words), [&] { return show_next(context); });
}

}  // namespace
}  // namespace warpschool::cli

int main(int argc, char** argv) {
    using namespace warpschool;
    runner::settle_process();
    try {
        return cli::dispatch({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        cli::say_on_stderr(fmt::format("warpschool: {}\n", printable(error.what())));
        return cli::exit_trouble;
    }
}
