#pragma once

// The instructor's commands, and the student's `submit`.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/record.hpp"

namespace warpschool::cli {

class CommandLine;
class Context;

struct ClassroomOptions {
    std::vector<std::string> names;
    std::string input, out, settings;
    // The rest are for `grade`.
    std::string sheet, column, sandbox, gradescope;
    std::optional<Device> named_device;
    bool no_sandbox = false;
    bool slurm = false;
    std::vector<std::string> sbatch_options;
    /// What one of Slurm's jobs is to do: a share of the grading, or the writing of the marks.
    std::uint64_t part = 0, parts = 0;
    bool merge = false;
    /// The command line, for those jobs.
    std::vector<std::string> words;
};

void add_classroom_commands(CommandLine& line, Context& context, ClassroomOptions& options);

int handout(Context& context, const ClassroomOptions& options);
int grade(Context& context, const ClassroomOptions& options);
int gradescope(Context& context, const ClassroomOptions& options);
/// Its `names` are folders that `grade` wrote.
int term(Context& context, const ClassroomOptions& options);

/// Prints the first few, indented, and says where the rest are.
void say_some(const std::vector<std::string>& lines, std::string_view rest_are_in);

}  // namespace warpschool::cli
