#pragma once

// Each command takes its parsed options and gives the exit status. Misuse throws Error.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/context.hpp"
#include "cli/overwriting.hpp"
#include "cli/views.hpp"
#include "record/record.hpp"

namespace warpschool::cli {

/// What `check` and `run` share.
struct RunningOptions {
    std::optional<Device> named_device;
    std::string json;
    std::uint64_t seed = 1;
    bool sanitize = false;
    ViewOptions views;

    [[nodiscard]] Device device() const { return named_device.value_or(Device::sim); }
    /// Throws Error if a file to be written is a source or one of the inputs.
    void protect(const Paths& inputs) const {
        refuse_to_overwrite("--json", json, inputs);
        refuse_to_overwrite("--timeline-file", views.timeline_file, inputs);
    }
};

struct CheckOptions : RunningOptions {
    std::vector<std::string> names;
    bool solutions = false;
    std::string file;
    /// One line for an untouched skeleton, even if it is the only exercise named.
    bool brief = false;
};

/// The simulated device, for a user's own program. Each is empty for the default.
struct DeviceOptions {
    std::string card, memory;
};

struct ExecOptions : DeviceOptions {
    std::vector<std::string> command;
    std::string json;
    std::uint64_t seed = 1;
    ViewOptions views;
};

struct RunOptions : RunningOptions, DeviceOptions {
    std::vector<std::string> files, nvcc_flags, arguments;
    bool debug = false, rdc = false, openmp = false, host_races = false;
};

struct ProfileOptions : RunOptions {
    std::string html;
    /// Runs every block, however long that takes.
    bool whole = false;
};

struct StepOptions : RunOptions {
    /// Which block to record. Each is empty, or 0, for the default.
    std::string kernel, block;
    std::uint64_t launch = 0;
    /// Which of its steps to show.
    std::string lines, warps;
    std::uint64_t from = 0, count = 0;
    std::string html;
};

struct InitOptions {
    std::string folder;
    /// An instructor's own course, which has only the lessons named.
    bool empty = false;
    std::vector<std::string> lessons;
};

struct VerifyOptions {
    std::vector<std::string> names;
    /// The file that names the hidden checks.
    std::string settings;
    bool adopt = false;
    /// Leaves out the catalogue.
    bool quick = false;
    std::optional<Device> named_device;
    /// Also lists the wrong answers that a comparison of outputs would pass.
    bool outputs_only = false;
    /// Only times the answers on a GPU, and stores those times.
    bool measure = false;
    std::uint64_t seed = 1;
};

struct SelftestOptions {
    bool full = false;
    /// With `minutes`, decides which of the slow cases come first.
    std::uint64_t seed = 1;
    /// 0 for no limit.
    std::uint64_t minutes = 0;
    std::vector<std::string> filters;
};

/// With no command: the first unsolved exercise.
int show_next(Context& context);
/// Without a name, these two take the first unsolved exercise.
int watch(Context& context, const std::string& name);
int hint(Context& context, const std::string& name);
int list(Context& context);
int reset(Context& context, const std::string& name);
int solution(Context& context, const std::string& name);
int write_report(Context& context, const std::string& file);
int doctor(Context& context);
int init(const Context& context, const InitOptions& options);
int check(Context& context, const CheckOptions& options);
int run(Context& context, const RunOptions& options);
int exec(Context& context, const ExecOptions& options);
/// What the compilers on the PATH of `exec` run: a compiler's name, and then its arguments.
int stand_in(const std::vector<std::string>& words);

/// The one "file" may be an exercise's name.
int profile(Context& context, const ProfileOptions& options);
int step(Context& context, const StepOptions& options);
int explain(const std::string& name);
int verify(Context& context, const VerifyOptions& options);
int new_exercise(Context& context, const std::string& name);
int selftest(const SelftestOptions& options);

}  // namespace warpschool::cli
