// The part of a Session that runs the answer's program, in each of the ways that a scenario needs.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analysis/calls/call_mistakes.hpp"
#include "base/error.hpp"
#include "grading/session.hpp"
#include "record/kernel_profile.hpp"
#include "record/wire.hpp"
#include "runner/gpu/compute_sanitizer.hpp"
#include "runner/process/interruption.hpp"
#include "runner/process/sandbox.hpp"

namespace warpschool::grading {
namespace {

/// How many more instructions unoptimised device code may take.
constexpr int unoptimised_slowdown = 20;
constexpr double impatient_cpu_seconds = 3, impatient_asleep_seconds = 0.5;

/// The unoptimised build has other frames and other timing, so only these kinds count from it.
bool counts_when_unoptimised(const Finding& finding) {
    using enum FindingKind;
    constexpr std::array kinds{
        out_of_bounds,          misaligned_access, uninitialized_read, use_after_free,
        host_pointer_on_device, thread_race,       stream_race,        barrier_divergence,
        restrict_alias,         index_overflow,    unsupported};
    return finding.severity == Severity::error &&
           std::find(kinds.begin(), kinds.end(), finding.kind) != kinds.end();
}

/// A GPU does not say why a kernel faulted, so there each of these is a `crash`.
bool can_fault(FindingKind kind) {
    using enum FindingKind;
    constexpr std::array kinds{out_of_bounds, misaligned_access, use_after_free,
                               host_pointer_on_device, stack_overflow};
    return std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
}

bool ran_a_kernel(const Trace& trace) {
    return std::any_of(
        trace.operations.begin(), trace.operations.end(),
        [](const Operation& operation) { return operation.kind == OperationKind::kernel; });
}

/// A launch that steered by data which a sample left out may seem slow, fast or faulty.
const Operation* first_that_guessed(const Trace& trace) {
    const auto launch = std::ranges::find_if(trace.operations, [](const Operation& operation) {
        return operation.profile != nullptr && !operation.profile->guessed_at.file.empty();
    });
    return launch == trace.operations.end() ? nullptr : &*launch;
}

}  // namespace

runner::ResourceLimits limits_for(Device device) {
    const bool real = device == Device::gpu;  // Starting a driver can take many seconds.
    return {.cpu_seconds = real ? 30.0 : 15.0,
            .asleep_seconds = real ? 20.0 : 4.0,
            .wall_seconds = 300,
            .memory_bytes = std::uint64_t{real ? 4U : 1U} << 30,
            .output_bytes = 16 << 20,
            .channel_bytes = 64 << 20,
            .file_bytes = 16 << 20,
            .folder_bytes = 64 << 20,
            .threads = 256};
}

std::vector<Finding> Session::unprovoked(std::vector<Finding> findings,
                                         const checks::Scenario& scenario) const {
    for (const FindingKind kind : scenario.provoked) {
        const bool seen_as_crash = device() == Device::gpu && can_fault(kind);
        std::erase_if(findings, [&](const Finding& finding) {
            return finding.kind == kind ||
                   (kind == FindingKind::out_of_bounds &&
                    finding.kind == FindingKind::index_overflow) ||
                   (seen_as_crash && finding.kind == FindingKind::crash);
        });
    }
    return findings;
}

Record Session::run_program(const runner::BuiltProgram& program, const runner::RunPlan& how) {
    runner::Ending ending{};
    Record record = runner::run_program(program, how, &ending);
    lost_patience_ |=
        options_.impatient && (ending == runner::Ending::cpu || ending == runner::Ending::asleep);
    return record;
}

runner::RunPlan Session::plan_for(const checks::Scenario& scenario) {
    runner::RunPlan how{
        .setup = scenario.setup, .input = scenario.pieces, .limits = limits_for(device())};
    if (scenario.setup.modelling == Modelling::sampled) {
        // For data of a realistic size, and the model's own work.
        how.limits.cpu_seconds *= 4;
        how.limits.memory_bytes *= 2;
        how.limits.channel_bytes *= 4;
    }
    if (options_.sandbox != nullptr && options_.sandbox->answer_memory_bytes != 0)
        how.limits.memory_bytes = options_.sandbox->answer_memory_bytes;
    how.setup.seed = seed();
    how.setup.measure = options_.measure;
    return how;
}

Record Session::execute(const checks::Scenario& scenario) {
    runner::RunPlan how = plan_for(scenario);
    if (options_.impatient) {
        how.limits.cpu_seconds = impatient_cpu_seconds;
        how.limits.asleep_seconds = impatient_asleep_seconds;
    }
    how.setup.notes_suspects = true;
    Record record = run_program(*built_.program, how);
    if (options_.keep_runs && how.setup.failing_calls.empty())
        marks_.runs.push_back({check().name, how.setup, how.input, record.results});
    // A fault that the check provokes would be all that the tools found.
    const auto faults = [](FindingKind kind) {
        return can_fault(kind) || kind == FindingKind::crash;
    };
    if (options_.sanitize && std::ranges::none_of(scenario.provoked, faults))
        runner::sanitize(*built_.program, how, record);

    if (scenario.runs_unoptimised && device() == Device::sim && ran_a_kernel(record.trace) &&
        !has_error(unprovoked(record.findings, scenario)) && runner::interruption() == 0) {
        runner::RunPlan unoptimised = how;
        unoptimised.second_build = true;
        unoptimised.setup.instruction_limit *= unoptimised_slowdown;
        const std::vector<Finding> known = record.findings;
        for (const Finding& finding : run_program(*built_.program, unoptimised).findings) {
            if (counts_when_unoptimised(finding) && !has_error(known, finding.kind))
                record.findings.push_back(finding);
        }
    }
    symbols_->locate(record);
    analysis::add_call_mistakes(record, built_.program->own_texts());
    if (built_.program->with_turns && turns_.is_worth_turns(how.setup, record.trace) &&
        !has_error(unprovoked(record.findings, scenario))) {
        std::vector<Finding> races = host_races(how, record.trace);
        if (races.empty()) turns_.note_no_race(how.setup, record.trace);
        std::ranges::move(races, std::back_inserter(record.findings));
    }
    return record;
}

Record Session::execute_profiled(const checks::Scenario& scenario) {
    // For an older target ptxas spends other registers, so the occupancy would not be the card's.
    if (std::cmp_less(target_.capability, hardware::default_limits.capability))
        throw Error("a `profiled` scenario needs `target = \"sm_90\"` in the exercise's manifest.");
    std::string setup = wire::encode(plan_for(scenario).setup);
    if (setup == last_profiled_.setup && scenario.pieces.empty()) return last_profiled_.record;

    Record record = execute(scenario);
    if (const Operation* launch = first_that_guessed(record.trace)) {
        const std::string kernel = launch->kernel;
        if (options_.keep_runs && scenario.setup.failing_calls.empty()) marks_.runs.pop_back();
        record = execute(checks::Scenario(scenario).profiled_whole());
        if (has_error(record.findings, FindingKind::timeout)) {
            throw Error(
                fmt::format("`{}` depends on all that an earlier launch wrote, and that launch "
                            "is too large to simulate whole.",
                            kernel));
        }
    }
    last_profiled_ = {std::move(setup), record};
    return record;
}

std::vector<Finding> Session::host_races(runner::RunPlan how, const Trace& first_run) {
    how.setup.pace = Pace::held_back;
    // A lock can hide a race by the order in which it happens to be taken, so both are tried.
    for (const Turns turns : {Turns::callbacks_late, Turns::callbacks_early}) {
        if (runner::interruption() != 0 ||
            (turns == Turns::callbacks_early && !has_hand_over(first_run)))
            break;
        how.setup.turns = turns;
        Record races{.findings = run_program(*built_.program->with_turns, how).findings};
        std::erase_if(races.findings, [](const Finding& finding) {
            return finding.severity != Severity::error ||
                   (finding.kind != FindingKind::host_race &&
                    finding.kind != FindingKind::unsupported);
        });
        if (races.findings.empty()) continue;
        runner::Symbols(*built_.program->with_turns).locate(races);
        return races.findings;
    }
    return {};
}

std::optional<Record> Session::ask(const Record& record, const inquiry::Question& question) {
    const RepeatableRuns::Entry* entry = runs_.find(record);
    if (entry == nullptr || device() != Device::sim || runner::interruption() != 0 ||
        runs_stopped_ + inquiries_stopped_ > 0)
        return std::nullopt;
    runner::RunPlan how = plan_for(entry->scenario);
    how.setup.question = question;
    runner::Ending ending{};
    Record again = runner::run_program(*built_.program, how, &ending);
    if (ending != runner::Ending::by_itself) ++inquiries_stopped_;
    symbols_->locate(again);
    return again;
}

}  // namespace warpschool::grading
