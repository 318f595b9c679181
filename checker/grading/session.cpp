#include "grading/session.hpp"

#include <dlfcn.h>
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "grading/related_lines.hpp"
#include "grading/reporter.hpp"
#include "grading/value_inquiry.hpp"
#include "grading/wrong_value.hpp"
#include "runner/process/interruption.hpp"

namespace warpschool::grading {
namespace {

Session* current_session = nullptr;

/// Each run that has to be stopped costs seconds, so the checks after this many are not tried.
constexpr int most_runs_stopped = 2;
constexpr std::size_t largest_sample = 20'000;
constexpr std::size_t output_kept = 2000;

[[noreturn]] void leave_check() {
    throw doctest::detail::TestFailureException();
}

bool reached_the_end(const Record& record) {
    return std::any_of(record.results.begin(), record.results.end(),
                       [](const Result& result) { return result.name == "finished"; });
}

}  // namespace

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
    const std::vector<Finding> findings = unprovoked(record.findings, scenario);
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
