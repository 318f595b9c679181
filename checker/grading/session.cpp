#include "grading/session.hpp"

#include <dlfcn.h>
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "analysis/calls/call_mistakes.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "grading/related_lines.hpp"
#include "grading/reporter.hpp"
#include "grading/value_inquiry.hpp"
#include "grading/wrong_value.hpp"
#include "record/kernel_profile.hpp"
#include "record/wire.hpp"
#include "runner/gpu/compute_sanitizer.hpp"
#include "runner/process/interruption.hpp"
#include "runner/process/sandbox.hpp"

namespace warpschool::grading {
namespace {

Session* current_session = nullptr;

/// Each run that has to be stopped costs seconds, so the checks after this many are not tried.
constexpr int most_runs_stopped = 2;
/// How many more instructions unoptimised device code may take.
constexpr int unoptimised_slowdown = 20;
constexpr double impatient_cpu_seconds = 3, impatient_asleep_seconds = 0.5;
constexpr std::size_t largest_sample = 20'000;
constexpr std::size_t output_kept = 2000;

[[noreturn]] void leave_check() {
    throw doctest::detail::TestFailureException();
}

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

std::vector<Finding> unprovoked(std::vector<Finding> findings, const checks::Scenario& scenario,
                                Device device) {
    for (const FindingKind kind : scenario.provoked) {
        const bool seen_as_crash = device == Device::gpu && can_fault(kind);
        std::erase_if(findings, [&](const Finding& finding) {
            return finding.kind == kind ||
                   (kind == FindingKind::out_of_bounds &&
                    finding.kind == FindingKind::index_overflow) ||
                   (seen_as_crash && finding.kind == FindingKind::crash);
        });
    }
    return findings;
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

bool reached_the_end(const Record& record) {
    return std::any_of(record.results.begin(), record.results.end(),
                       [](const Result& result) { return result.name == "finished"; });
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

Session::Session(const runner::Built& built, const runner::Target& target, const Options& options,
                 Marks& marks)
    : built_(built), target_(target), options_(options), marks_(marks) {
    if (built.program) symbols_.emplace(*built.program);
    current_session = this;
}

Session::~Session() {
    current_session = nullptr;
}

Session& Session::current() {
    return *current_session;
}

void Session::run_checks_in(const std::vector<fs::path>& libraries) {
    for (const fs::path& library : libraries) {
        if (dlopen(library.c_str(), RTLD_NOW) != nullptr) continue;
        throw Error(fmt::format("The checks cannot be loaded: {}", dlerror()));
    }
    run_doctest_cases();
}

std::string Session::awaited_by(const Terms& terms) const {
    if (!terms.once_it_works && !terms.on_speed) return {};
    for (const CheckMark& earlier : marks_.checks) {
        if (earlier.status == Status::skipped) continue;
        if (earlier.status != Status::passed) return earlier.name;
        if (!terms.on_speed) break;
    }
    return {};
}

void Session::begin_check(const std::string& name, bool hidden) {
    const Terms& terms = terms_[name];
    const std::string awaited = awaited_by(terms);
    marks_.checks.push_back({.name = name,
                             .max_points = terms.points,
                             .hidden = hidden,
                             .on_speed = terms.on_speed,
                             .section = terms.section});
    latest_ = {};
    runs_ = {};
    turns_.begin_check();
    const std::string words = fmt::format("{} {}", seed(), name);
    std::seed_seq sequence(words.begin(), words.end());
    random_.seed(sequence);

    if (marks_.cut_short) {
        hold_back("Not tried.");
        check().status = Status::not_graded;
    } else if (!built_.program) {
        judge_findings({built_.failure});
    } else if (terms.simulator_only && device() == Device::gpu) {
        check().status = Status::skipped;
    } else if (!awaited.empty()) {
        hold_back(fmt::format("Tried once \"{}\" passes.", awaited));
    } else if (runs_stopped_ >= most_runs_stopped) {
        hold_back("Not tried, because the program had to be stopped in earlier checks.");
    }
}

void Session::end_check() {
    if (check().status == Status::skipped)
        check().message = "Only the simulator can make this check.";
    if (check().status == Status::passed && latest_.sample.check.empty()) {
        note_exception("it never ran the program.");
    }
    if (check().status == Status::failed) add_related_lines(check(), latest_.sample.trace);
    offer_sample((check().status == Status::failed ? 2 : 0) + (latest_.on_timeline ? 1 : 0));
}

void Session::offer_sample(int interest) {
    Sample& sample = latest_.sample;
    if (interest <= sample_interest_ || sample.trace.calls.empty()) return;
    sample_interest_ = interest;
    sample.failed_on_timeline = latest_.on_timeline && check().status == Status::failed;
    marks_.sample = std::move(sample);
}

void Session::note_exception(const std::string& what) {
    if (check().status != Status::passed) return;
    check().status = Status::not_graded;
    check().message = fmt::format("The check \"{}\" could not be made: {}", check().name, what);
}

void Session::hold_back(const std::string& why) {
    check().status = Status::failed;
    check().held_back = true;
    check().message = why;
}

void Session::cut_short(const std::string& why, const std::vector<Finding>& findings) {
    marks_.cut_short = true;
    check().status = Status::not_graded;
    check().scenario = latest_.scenario;
    check().output = latest_.output;
    check().findings = findings;
    check().message = why;
    leave_check();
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
        !has_error(unprovoked(record.findings, scenario, device())) &&
        runner::interruption() == 0) {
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
        !has_error(unprovoked(record.findings, scenario, device()))) {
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

std::optional<std::size_t> Session::first_unwritten(std::string_view bytes,
                                                    std::size_t element_bytes,
                                                    const std::vector<std::size_t>& elements) {
    if (elements.empty() || has_failed()) return std::nullopt;
    const auto source = runs_.source_of(bytes, element_bytes);
    if (!source) return std::nullopt;
    const checks::Run ran{source->record, 1};
    for (const std::size_t index :
         std::set{elements.front(), elements[elements.size() / 2], elements.back()}) {
        if (ValueInquiry(ran, *source->result, source->offset + index * element_bytes,
                         element_bytes)
                .was_left_as_provided())
            return index;
    }
    return std::nullopt;
}

checks::Where Session::reporter_of(std::string_view bytes) {
    const auto source = runs_.source_of(bytes, 1);
    return source ? checks::reported_at(*source->result) : checks::Where();
}

Listing Session::listing_of(const Location& line) const {
    const auto file = std::ranges::find(marks_.sources, line.file, &runner::SourceFile::name);
    return Listing(line.provided || file == marks_.sources.end() ? std::string_view() : file->text);
}

std::shared_ptr<const Record> Session::run(const checks::Scenario& scenario) {
    if (scenario.needs_simulator) require_simulator();
    if (check().status != Status::passed) leave_check();

    Record record = scenario.setup.modelling == Modelling::sampled ? execute_profiled(scenario)
                                                                   : execute(scenario);
    // A program that left early had no chance to free its memory, and why it left matters more.
    if (!reached_the_end(record)) {
        std::erase_if(record.findings,
                      [](const Finding& finding) { return finding.kind == FindingKind::leak; });
    }
    const std::vector<Finding> findings = unprovoked(record.findings, scenario, device());
    latest_ = {.scenario = scenario.summary(),
               .output = record.output.substr(record.output.size() -
                                              std::min(record.output.size(), output_kept)),
               .sample = {.check = check().name, .cost_scale = scenario.setup.cost_scale}};
    if (record.trace.calls.size() <= largest_sample) latest_.sample.trace = record.trace;
    if (runner::interruption() != 0)
        cut_short(fmt::format("Grading was {}.", runner::interruption_text()), findings);
    if (lost_patience_) cut_short("It was still running after a moment's wait.", {});
    if (has_error(findings, FindingKind::timeout)) ++runs_stopped_;
    judge_findings(findings);
    if (scenario.setup.failing_calls.empty() && !has_error(record.findings)) {
        for (const Finding& note : findings) {
            // That one is only a suspicion, to be shown if a check fails.
            if (note.cause != CauseKind::early_return) fold_into(marks_.clean_run_notes, note);
        }
    }

    if (!reached_the_end(record) && !scenario.exit_allowed) {
        if (has_error(findings)) leave_check();
        fail_and_end(
            fmt::format(
                "The program exited, with status {}, before the exercise's `main` had finished.",
                record.exit_code),
            checks::Where(record.exited_at).labelled("the program exited here"));
    }
    const auto kept = std::make_shared<const Record>(std::move(record));
    runs_.add(kept, scenario);
    return kept;
}

void Session::judge_findings(const std::vector<Finding>& findings) {
    if (!has_error(findings)) {
        latest_.notes = findings;
        return;
    }
    mark_failed();
    check().findings = findings;
    if (has_error(findings, FindingKind::unsupported)) {
        check().status = Status::not_graded;
        std::erase_if(check().findings, [](const Finding& finding) {
            return finding.kind != FindingKind::unsupported;
        });
        // With no line it is the machine's trouble, which no lesson or output explains.
        if (check().findings.front().locations.empty()) check().section = check().output = "";
    }
}

void Session::mark_failed() {
    if (check().status != Status::passed) return;
    check().status = Status::failed;
    check().scenario = latest_.scenario;
    check().output = latest_.output;
    check().findings = latest_.notes;
}

void Session::fail(const std::string& message, const checks::Where& where) {
    mark_failed();
    if (check().status != Status::failed || !check().message.empty()) return;
    check().message = message;
    check().locations = where.lines;
    check().cause = where.cause;
    if (!where.section.empty()) check().section = where.section;
}

void Session::fail_on_values(const std::string& message, const WrongValues& values) {
    if (wrong_values_in_.empty()) wrong_values_in_ = check().name;
    const bool follows = terms_[check().name].once_it_works && wrong_values_in_ != check().name;
    if (has_told_why()) return;
    if (follows) {
        fail(fmt::format("The result is wrong here too. Start with \"{}\".", wrong_values_in_));
        return check().section.clear();
    }
    const auto source = runs_.source_of(values.bytes, values.element_bytes);
    // An error finding is the cause already.
    if (!source || has_error(check().findings)) return fail(message);
    Explanation said = explain({source->record, 1}, *source->result, source->offset, values);
    // What `main` filled the array with can also be what a thread stored.
    const std::string opening =
        said.text.starts_with("It was last")
            ? replaced(message, "was never written,", "has the value that it began with,")
            : message;
    fail(said.text.empty() ? opening : opening + " " + said.text,
         said.where + checks::reported_at(*source->result));
    if (!said.origin.kernel.empty()) said.origin.run = runs_.find(*source->record)->number;
    check().origin = said.origin;
}

void Session::fail_and_end(const std::string& message, const checks::Where& where) {
    fail(message, where);
    leave_check();
}

void Session::add_cause(const std::string& cause, const checks::Where& where) {
    if (check().status != Status::failed) return;
    check().message += (check().message.empty() ? "" : " ") + cause;
    checks::Where lines = where;
    for (const Location& line : check().locations) lines = lines + line;
    check().locations = lines.lines;
    check().cause = where.cause;
    check().section.clear();
}

void Session::add_advice(const std::string& advice, const checks::Where& where) {
    if (check().status != Status::failed || has_error(check().findings)) return;
    const std::string section = where.section.empty() ? check().section : where.section;
    add_cause(advice, where);
    check().section = section;
}

void Session::require_simulator() {
    if (device() == Device::sim) return;
    if (check().status == Status::passed) check().status = Status::skipped;
    leave_check();
}

void Session::note_timing(Timing timing) {
    if (has_failed()) return;
    check().too_slow = timing.microseconds > timing.target;
    if (check().hidden) return;
    timing.scenario = latest_.scenario;
    marks_.timing = std::move(timing);
}

void Session::judge_on_timeline(const Trace& trace, double cost_scale) {
    require_simulator();
    if (check().status != Status::passed || trace.calls.size() > largest_sample) return;
    latest_.sample = {.check = check().name, .trace = trace, .cost_scale = cost_scale};
    latest_.on_timeline = true;
}

}  // namespace warpschool::grading
