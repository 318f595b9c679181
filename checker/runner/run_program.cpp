#include "runner/run_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <optional>

#include "record/wire.hpp"
#include "runner/compile/instrumentation.hpp"
#include "runner/process/machine.hpp"
#include "runner/run_ending.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::runner {
namespace {

std::vector<std::string> environment_for(const BuiltProgram& program, const RunPlan& how) {
    std::string libraries = program.device == Device::sim
                                ? toolchain().sim_runtime.parent_path().string()
                                : toolchain().gpu_runtime.parent_path().string() + ":" +
                                      toolchain().cudart().parent_path().string();
    if (program.private_folder) libraries.insert(0, program.private_folder->path().string() + ":");
    if (const char* more = std::getenv("LD_LIBRARY_PATH")) libraries += fmt::format(":{}", more);
    std::vector<std::string> environment{
        fmt::format("{}={}", wire::setup_variable, attachment_descriptor),
        fmt::format("{}={}", wire::record_variable, channel_descriptor),
        "LD_LIBRARY_PATH=" + libraries, fmt::format("ASAN_OPTIONS={}", sanitizer_options)};
    if (how.interactive && program.device == Device::sim) {
        // AddressSanitizer takes options from these too.
        environment.insert(environment.end(), {"LSAN_OPTIONS=", "UBSAN_OPTIONS="});
        if (std::getenv("LD_PRELOAD") != nullptr)
            environment.push_back("LD_PRELOAD=" + preloads_without_allocators());
    }
    // OpenMP's threads would spin while it is another's turn.
    if (how.setup.turns != Turns::none) environment.emplace_back("OMP_WAIT_POLICY=passive");
    if (const char* devices = std::getenv("CUDA_VISIBLE_DEVICES")) {
        environment.push_back(fmt::format("CUDA_VISIBLE_DEVICES={}", devices));
    }
    return environment;
}

Setup setup_for(const BuiltProgram& program, const RunPlan& how) {
    Setup setup = how.setup;
    setup.ptx_files = how.second_build ? program.unoptimised_ptx : program.ptx;
    if (!how.second_build) setup.unoptimised_ptx_files = program.unoptimised_ptx;
    setup.ptxas_logs = program.ptxas_logs;
    setup.enforce_stack_limit = !how.second_build;
    for (const auto& [path, file] : program.sources) {
        if (!file.provided) setup.own_sources.push_back(path);
    }
    return setup;
}

std::pair<Record, Finished> run_once(const BuiltProgram& program, const RunPlan& how) {
    wire::Receiver receiver;
    std::optional<TempDir> folder;
    if (!how.interactive) folder.emplace();
    Command command{
        .arguments = how.tool,
        .environment = environment_for(program, how),
        .inherits_environment = how.interactive,
        .inherits_streams = how.interactive && !how.quiet && how.tool.empty(),
        .directory = folder ? folder->path() : fs::path(),
        .limits = how.limits,
        .confinement = {.sandbox = program.sandbox,
                        .runs_answer = true,
                        .readable = program.executable.parent_path(),
                        .writable = folder ? folder->path() : fs::path()},
        .on_interruption = OnInterruption::pass_on,
        .input = how.input,
        // A thread that waits for input loses its turn, and whether it must is a matter of timing.
        .input_is_file = how.setup.turns != Turns::none,
        .attachment = wire::encode(setup_for(program, how)),
        .on_channel = [&](std::string_view bytes) { receiver.receive(bytes); },
    };
    command.arguments.push_back(program.executable);
    command.arguments.insert(command.arguments.end(), how.arguments.begin(), how.arguments.end());
    const std::uint64_t kills_before = out_of_memory_kills();
    Finished finished = execute(command);

    Record record = receiver.finish();
    record.device = program.device;
    record.trace.card = how.setup.card;
    record.exit_code = finished.exit_code;
    record.output = finished.out + finished.err;
    explain_ending(
        {finished, receiver, finished.signal == SIGKILL && out_of_memory_kills() > kills_before},
        how, record);
    return {std::move(record), std::move(finished)};
}

bool may_have_been_killed_from_outside(const Record& record, const Finished& finished) {
    constexpr std::array signals{SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT};
    return finished.ending == Ending::by_itself &&
           std::ranges::count(signals, finished.signal) != 0 &&
           !has_error(record.findings, FindingKind::unsupported);
}

}  // namespace

Record run_program(const BuiltProgram& program, const RunPlan& how, Ending* ending) {
    auto [record, finished] = run_once(program, how);
    // A program that sent the signal itself will do so again.
    if (!how.interactive && may_have_been_killed_from_outside(record, finished))
        std::tie(record, finished) = run_once(program, how);
    if (ending != nullptr) *ending = finished.ending;
    return std::move(record);
}

}  // namespace warpschool::runner
