// The commands that write a copy of the course: for students, and for Gradescope.
#include "classroom/output/handout.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "classroom/output/autograder.hpp"
#include "cli/classroom.hpp"
#include "cli/context.hpp"
#include "cli/overwriting.hpp"

namespace warpschool::cli {

int handout(Context& context, const ClassroomOptions& options) {
    const auto settings =
        classroom::load_settings(context.course(), options.settings, options.names);
    const classroom::HandoutUpdate update =
        classroom::write_handout(context.course(), settings, options.out);
    const std::string exercises = counted(update.exercises, "exercise"),
                      folder = printable(options.out);
    say(update.is_update
            ? fmt::format("Updated {} in {}, which now has {}. No solution or hidden check was "
                          "found in them.\n",
                          counted(update.files.written, "file"), folder, exercises)
            : fmt::format("Wrote {} to {}, and found no solution or hidden check in it.\n",
                          exercises, folder));
    for (const std::string& name : update.files.kept)
        say(fmt::format("Kept your {}. Delete it there to get the newer one.\n", printable(name)));
    for (const std::string& name : update.new_skeletons) {
        say(wrapped(
            fmt::format(
                "The skeleton of {0} has changed. Students keep their file, and get the new one "
                "with `./warpschool reset {0}`.",
                name),
            0, 100));
    }
    return exit_passed;
}

int gradescope(Context& context, const ClassroomOptions& options) {
    if (!options.out.ends_with(".zip"))
        throw Error("name the file to write first, such as autograder.zip");
    const auto settings =
        classroom::load_settings(context.course(), options.settings, options.names);
    Paths inputs = answers_in(context.course());
    inputs.push_back(settings.file);
    for (const classroom::Task& task : settings.tasks) inputs.push_back(task.hidden_checks);
    refuse_to_overwrite("the autograder", options.out, inputs);
    write_file(options.out,
               classroom::zipped(classroom::autograder_files(context.course(), settings)));
    say(
        fmt::format("Wrote {}. Give the assignment {} points. It holds the solutions, so keep it "
                    "from students.\n",
                    printable(options.out), settings.max_mark()));
    if (settings.late)
        say("It applies no late penalty: one is taken off only when you grade Gradescope's "
            "export.\n");
    return exit_passed;
}

}  // namespace warpschool::cli
