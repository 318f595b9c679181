#include "cli/classroom.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "classroom/submit.hpp"
#include "cli/arguments.hpp"
#include "cli/context.hpp"
#include "cli/overwriting.hpp"

namespace warpschool::cli {
namespace {

int submit(Context& context, const ClassroomOptions& options) {
    const fs::path archive = options.out.empty() ? "submission.zip" : options.out;
    if (archive.extension() != ".zip") throw Error("--out needs a name that ends in .zip");
    refuse_to_overwrite("--out", archive, answers_in(context.course()));
    classroom::Files files;
    for (const course::Exercise* exercise : context.course().select(options.names)) {
        const std::string path = exercise->answer().lexically_relative(exercise->root);
        const classroom::PackedAnswer packed = classroom::pack_answer(*exercise);
        if (packed.files.empty() && !options.names.empty())
            say(fmt::format("not started  {}\n", path));
        for (const auto& file : packed.files) {
            if (files.insert(file).second) say(fmt::format("packed       {}\n", file.first));
        }
        for (const std::string& warning : packed.warnings)
            say(wrapped("Warning: " + warning, 0, 100));
    }
    if (files.empty()) throw Error("there is nothing to hand in: no exercise has been started");
    write_file(archive, classroom::zipped(files));
    say(fmt::format("Upload {}.\n", printable(archive.string())));
    return exit_passed;
}

}  // namespace

void say_some(const std::vector<std::string>& lines, std::string_view rest_are_in) {
    constexpr std::size_t most = 10;
    for (std::size_t i = 0; i < std::min(lines.size(), most); ++i)
        say(wrapped(printable(lines[i]), 2, 100));
    if (lines.size() > most)
        say(fmt::format("  And {} more, in {}.\n", lines.size() - most, rest_are_in));
}

void add_classroom_commands(CommandLine& line, Context& context, ClassroomOptions& options) {
    constexpr bool required = true;
    const auto command = [&](const char* group, const char* name, const char* help, auto action) {
        return line.command(group, name, help,
                            [&context, &options, action] { return action(context, options); });
    };
    const auto add_tasks = [&](Arguments arguments) {
        return arguments
            .texts("NAME", options.names,
                   "Lessons or exercises; those in the settings, or all, by default")
            .text("--settings", options.settings,
                  "A TOML file of weights, hidden checks and the seed");
    };
    command("Learning", "submit", "Pack your answers for upload", submit)
        .texts("NAME", options.names, "Lessons or exercises; all that you have started by default")
        .text("--out", options.out, "The file to write, in place of submission.zip");
    add_tasks(
        command("Teaching", "handout", "Write the students' copy of the course", handout)
            .text("DIR", options.out, "A new folder, or an earlier handout to add to", required));
    add_tasks(command("Teaching", "grade", "Grade a class", grade)
                  .text("INPUT", options.input,
                        "A folder of students' folders, or an LMS's download", required))
        .text("--out", options.out, "The folder for the marks", required)
        .text("--sheet", options.sheet, "A Moodle worksheet or Canvas gradebook to fill in")
        .text("--column", options.column, "The heading in it to fill")
        .device(options.named_device, "Where to run")
        .choice("--sandbox", options.sandbox, {"landlock", "user"}, "How to confine submissions")
        .flag("--no-sandbox", options.no_sandbox, "Run them with all your rights")
        .text("--gradescope", options.gradescope, "INPUT is one student's: write this results.json")
        .flag("--slurm", options.slurm, "Grade in a Slurm job array")
        .texts("--sbatch", options.sbatch_options,
               "An option for it, as in --sbatch=--partition=short")
        .number("--parts", options.parts, "Split the answers into this many shares")
        .number("--part", options.part, "Grade only this share, counted from 0")
        .flag("--merge", options.merge, "Only write the marks of what has been graded");
    command("Teaching", "term", "Add up several labs, and list the commonest mistakes", term)
        .texts("MARKS", options.names, "The folders that grade wrote, in order", required)
        .text("--out", options.out, "The folder for the totals", required);
    add_tasks(command("Teaching", "gradescope", "Write an autograder for Gradescope", gradescope)
                  .text("ZIP", options.out, "The file to write", required));
}

}  // namespace warpschool::cli
