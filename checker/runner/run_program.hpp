#pragma once

#include <string>
#include <vector>

#include "record/record.hpp"
#include "record/setup.hpp"
#include "runner/compile/build.hpp"
#include "runner/process/command.hpp"

namespace warpschool::runner {

struct RunPlan {
    /// Its lists of files are filled in from the program.
    Setup setup;
    /// Whether the simulator takes BuiltProgram::unoptimised_ptx, whose frame sizes are not known.
    bool second_build = false;
    std::vector<std::string> arguments;
    /// Whether the program has the user's terminal, folder and environment. Otherwise it has an
    /// empty folder and `input`, and its output is captured.
    bool interactive = false;
    /// An interactive program has `input` in place of the terminal, and its output is captured.
    bool quiet = false;
    std::vector<std::string> input;
    ResourceLimits limits;
    /// A tool to run it under, with the tool's own arguments. It is then `quiet`.
    std::vector<std::string> tool;
};

/// Runs the program in a child process. If that was stopped or killed, a finding says why, and
/// is `unsupported` if the machine was to blame. The record's locations still need Symbols::locate.
Record run_program(const BuiltProgram& program, const RunPlan& how, Ending* ending = nullptr);

}  // namespace warpschool::runner
