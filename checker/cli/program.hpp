#pragma once

// What the commands share that build and run a user's own program.

#include "analysis/calls/call_mistakes.hpp"
#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "record/setup.hpp"
#include "runner/compile/build.hpp"

namespace warpschool::cli {

Arguments add_device_options(Arguments arguments, DeviceOptions& options);
/// Without --memory, the device has half of the machine's. Throws Error for a wrong value.
void choose_device(Setup& setup, const DeviceOptions& options);

/// The files, the options that say how to build and run them, nvcc's flags, and the words after --.
Arguments add_program_options(Arguments arguments, RunOptions& options);

/// Whether the command was given an exercise in place of files.
bool names_an_exercise(const RunOptions& options);
/// Throws Error for any option that only a user's own program can take.
void refuse_program_options(const RunOptions& options);

/// These two throw Error for options that cannot go together, or cannot work on the device.
Setup setup_for(const RunOptions& options);
runner::Recipe recipe_for(const RunOptions& options);

/// The files that the program is built from or may read, which no report may replace.
Paths inputs_of(const runner::Recipe& recipe, const RunOptions& options);

/// Those of a command's words that name files, alone or as in --input=FILE.
Paths files_among(const std::vector<std::string>& words);

/// An interruption gives a failure that says so.
runner::Built build_with_progress(const runner::Recipe& recipe, const RunOptions& options);

/// Runs it on the user's terminal. The record's findings are complete, and at their source lines.
Record record_of(const runner::BuiltProgram& program, const Setup& setup,
                 const RunOptions& options);

/// Adds the findings that take the whole trace, to a record whose locations are source lines.
void add_trace_findings(Record& record, const analysis::SourceTexts& texts);

/// The command's exit status for such a run.
int status_of(const Record& record);

}  // namespace warpschool::cli
