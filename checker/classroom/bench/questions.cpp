#include "classroom/bench/questions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include "base/source_tokens.hpp"
#include "base/text.hpp"
#include "grading/session.hpp"
#include "report/steps/values.hpp"
#include "report/steps/walk.hpp"

namespace warpschool::classroom {
namespace {

using steps::Action;
using steps::Event;

bool is_whole_number(const steps::Variable& variable) {
    return variable.type.number == steps::Number::integer ||
           variable.type.number == steps::Number::natural;
}

/// One answer, built and ready to be run.
class Subject {
public:
    Subject(runner::Recipe recipe, const runner::Sandbox& sandbox) {
        recipe.sandbox = &sandbox;
        recipe.finds_host_races = false;
        program_ = runner::build(recipe).program;
        limits_.memory_bytes =
            sandbox.answer_memory_bytes != 0 ? sandbox.answer_memory_bytes : limits_.memory_bytes;
    }

    /// Empty if it does not compile.
    [[nodiscard]] Record run(const grading::KeptRun& input, bool unoptimised,
                             std::shared_ptr<steps::Request> stepping = {}) const {
        if (!program_) return {};
        runner::RunPlan plan{.setup = input.setup,
                             .second_build = unoptimised,
                             .input = input.pieces,
                             .limits = limits_};
        plan.setup.instruction_limit =
            std::max(plan.setup.instruction_limit, Setup().instruction_limit);
        plan.setup.stepping = std::move(stepping);
        Record record = runner::run_program(*program_, plan);
        runner::Symbols(*program_).locate(record);
        return record;
    }

private:
    std::optional<runner::BuiltProgram> program_;
    runner::ResourceLimits limits_ = grading::limits_for(Device::sim);
};

/// Reads the questions off one block's recording.
class BlockReader {
public:
    BlockReader(const report::Walk& walk, const runner::SourceFile& answer,
                const std::string& skeleton, std::uint64_t seed)
        : walk_(walk), all_(walk.recording), answer_(answer), seed_(seed) {
        for (const std::string_view line : lines_of(skeleton))
            given_.insert(std::string(trimmed(line)));
        const std::uint32_t warp = walk.launch.block.count() > 32 ? 1 : 0;
        for (std::uint32_t step = 0; step < all_.steps.size(); ++step) {
            if (all_.steps[step].warp == warp) read_step(step);
        }
    }

    [[nodiscard]] std::optional<BenchQuestion> on_a_value() const {
        if (values_.empty()) return std::nullopt;
        const Event& event = *values_[seed_ % values_.size()];
        std::uint32_t lanes = event.lanes;
        for (auto skipped = (seed_ >> 8) % std::popcount(lanes); skipped > 0; --skipped)
            lanes &= lanes - 1;
        const std::uint32_t lane = std::countr_zero(lanes);
        const steps::Variable& variable = all_.variables[event.subject];
        return asked(event,
                     fmt::format("What is `{}` in {}, just after it first runs line {}?",
                                 variable.name, report::thread_text(walk_, {event.step, lane}),
                                 walk_.line_of(event.step).line),
                     report::value_text(all_, variable.type,
                                        report::row_of(all_, event.values, event.lanes)[lane]) +
                         ".");
    }

    [[nodiscard]] std::optional<BenchQuestion> on_sectors() const {
        const std::vector<const Event*>& requests = loads_.empty() ? stores_ : loads_;
        if (requests.empty()) return std::nullopt;
        const Event& event = *requests[(seed_ >> 16) % requests.size()];
        const steps::Array& array = all_.arrays[event.subject];
        const steps::Values offsets = report::row_of(all_, event.offsets, event.lanes);
        const auto element = [&](int lane) {
            return report::element_text(array, static_cast<std::int64_t>(offsets[lane]));
        };
        return asked(
            event,
            fmt::format(
                "When warp {} first runs line {}, how many 32-byte sectors does its {} `{}` touch?",
                all_.steps[event.step].warp, walk_.line_of(event.step).line,
                loads_.empty() ? "store to" : "load from", array.name),
            fmt::format("{}. It has {} of {}, the first at `{}` and the last at `{}`.", event.cost,
                        counted(std::popcount(event.lanes), "lane"), counted(event.bytes, "byte"),
                        element(std::countr_zero(event.lanes)),
                        element(31 - std::countl_zero(event.lanes))));
    }

    /// One that the block waited at, or 0.
    [[nodiscard]] std::uint32_t barrier_line() const {
        return barriers_.empty() ? 0 : barriers_[(seed_ >> 24) % barriers_.size()];
    }
    [[nodiscard]] std::string code_at(std::uint32_t line) const {
        return line - 1 < lines_.size() ? std::string(trimmed(lines_[line - 1])) : "";
    }

private:
    void read_step(std::uint32_t step) {
        const Location& line = walk_.line_of(step);
        const auto events = report::events_of(all_, step);
        // A student cannot work out what came from memory or from another lane.
        const bool unknowable = std::ranges::any_of(events, [&](const Event& event) {
            return event.action == Action::used
                       ? from_memory_.contains(event.subject)
                       : event.action != Action::set && event.action != Action::write;
        });
        const bool is_first = visited_.emplace(line.file, line.line).second;
        const bool in_answer = line.file == answer_.name;
        if (is_first && in_answer && all_.steps[step].barrier &&
            contains(code_at(line.line), "__syncthreads"))
            barriers_.push_back(line.line);
        const bool is_own = is_first && in_answer && !given_.contains(code_at(line.line));
        for (const Event& event : events) {
            if (event.action == Action::set && unknowable) from_memory_.insert(event.subject);
            if (event.action == Action::set && !unknowable) note_value(event, is_own);
            if (is_own && !from_memory(events) && event.cost != 0 && is_alone(event, events) &&
                !all_.arrays[event.subject].shared)
                (event.action == Action::read ? loads_ : stores_).push_back(&event);
        }
        has_computed_ |= is_own || std::ranges::count(events, Action::used, &Event::action) > 0;
    }

    [[nodiscard]] bool from_memory(std::span<const Event> events) const {
        return std::ranges::any_of(events, [&](const Event& event) {
            return event.action == Action::used && from_memory_.contains(event.subject) &&
                   is_whole_number(all_.variables[event.subject]);
        });
    }

    /// Whether a question on "the load from `a`" could mean no other.
    static bool is_alone(const Event& one, std::span<const Event> events) {
        return (one.action == Action::read || one.action == Action::write) &&
               std::ranges::count_if(events, [&](const Event& other) {
                   return other.action == one.action && other.subject == one.subject;
               }) == 1;
    }

    void note_value(const Event& event, bool is_own) {
        const steps::Variable& variable = all_.variables[event.subject];
        if (!is_whole_number(variable)) return;
        const steps::Values values = report::row_of(all_, event.values, event.lanes);
        const std::uint64_t first = values[std::countr_zero(event.lanes)];
        const bool varies = first != values[31 - std::countl_zero(event.lanes)];
        // `x = threadIdx.x` is no question.
        const std::string code = code_at(walk_.line_of(event.step).line);
        if (is_own && varies &&
            code.substr(0, code.find("//")).find_first_of("*+-/%&^<>") != std::string::npos)
            values_.push_back(&event);
        if (!varies && !has_computed_)
            arguments_.push_back(fmt::format("{} = {}", variable.name,
                                             report::value_text(all_, variable.type, first)));
    }

    [[nodiscard]] BenchQuestion asked(const Event& event, const std::string& question,
                                      std::string answer) const {
        return {
            fmt::format("Take block {} of `{}<<<{}, {}>>>`{}{}. {}",
                        coordinates_text(walk_.block, walk_.launch.grid), walk_.launch.kernel,
                        shape_text(walk_.launch.grid), shape_text(walk_.launch.block),
                        arguments_.empty() ? "" : ", with ", joined(arguments_, ", "), question),
            code_at(walk_.line_of(event.step).line), std::move(answer)};
    }

    const report::Walk& walk_;
    const steps::Recording& all_;
    const runner::SourceFile& answer_;
    const std::vector<std::string_view> lines_ = lines_of(answer_.text);
    std::uint64_t seed_;
    std::set<std::string> given_;
    std::set<std::pair<std::string, std::uint32_t>> visited_;
    std::set<std::uint32_t> from_memory_;
    /// Until then, what is set is the kernel's arguments.
    bool has_computed_ = false;
    std::vector<std::string> arguments_;
    std::vector<const Event*> values_, loads_, stores_;
    std::vector<std::uint32_t> barriers_;
};

/// The source with the line's `__syncthreads()` turned into `void()`.
std::string without_barrier(std::string_view source, std::uint32_t line) {
    std::string text;
    for (const SourceToken& token : source_tokens(source))
        text += token.line == line && token.text == "__syncthreads" ? "void" : token.text;
    return text;
}

std::optional<BenchQuestion> on_a_barrier(runner::Recipe recipe, const BlockReader& block,
                                          const grading::KeptRun& input,
                                          const runner::Sandbox& sandbox) {
    const std::uint32_t line = block.barrier_line();
    if (line == 0) return std::nullopt;
    std::string& text = recipe.files.front().source.text;
    const std::string before = std::exchange(text, without_barrier(text, line));
    if (text == before) return std::nullopt;  // Such as __syncthreads_or, whose result is needed.
    const Record record = Subject(recipe, sandbox).run(input, true);
    if (record.trace.operations.empty()) return std::nullopt;
    BenchQuestion asked{
        fmt::format("What goes wrong without the barrier on line {}?", line), block.code_at(line),
        "Nothing that the simulator finds on this input. Ask whether another input needs it."};
    const auto error = std::ranges::find(record.findings, Severity::error, &Finding::severity);
    if (error == record.findings.end()) return asked;
    asked.answer = fmt::format("{}: {}", name_of(error->kind), error->message);
    for (const Location& place : error->locations)
        asked.answer +=
            fmt::format(" Line {}{}{}.", place.line, place.label.empty() ? "" : ": ", place.label);
    return asked;
}

/// The first launch of each kernel, the largest blocks first.
std::vector<Operation> launches_to_try(const Trace& trace) {
    constexpr std::size_t most = 4;
    std::vector<Operation> launches;
    for (const Operation& one : trace.operations) {
        if (one.kind == OperationKind::kernel && launches.size() < most &&
            std::ranges::count(launches, one.kernel, &Operation::kernel) == 0)
            launches.push_back(one);
    }
    std::ranges::stable_sort(launches, std::greater(),
                             [](const Operation& one) { return one.block.count(); });
    return launches;
}

}  // namespace

std::vector<BenchQuestion> bench_questions(const grading::Attempt& attempt,
                                           const std::vector<grading::KeptRun>& inputs,
                                           const runner::Sandbox& sandbox, std::uint64_t seed) {
    const runner::Recipe recipe = grading::recipe_for(attempt, Device::sim);
    const std::string skeleton = runner::read_source(attempt.exercise->skeleton());
    const Subject subject(recipe, sandbox);
    std::vector<BenchQuestion> questions;
    for (const grading::KeptRun& input : inputs) {
        const Record first = subject.run(input, true);
        if (has_error(first.findings, FindingKind::timeout)) break;
        for (const Operation& launch : launches_to_try(first.trace)) {
            // The second block, so that its index counts.
            report::Walk walk{.launch = launch, .block = {launch.grid.x > 1 ? 1U : 0U, 0, 0}};
            const Record stepped = subject.run(
                input, true,
                std::make_shared<steps::Request>(steps::Request{launch.id, walk.block}));
            if (stepped.steps == nullptr) continue;
            walk.recording = *stepped.steps;
            const BlockReader block(walk, recipe.files.front().source, skeleton, seed);
            for (const auto& question :
                 {block.on_a_value(), block.on_sectors(),
                  has_error(first.findings) ? std::nullopt
                                            : on_a_barrier(recipe, block, input, sandbox)}) {
                if (question) questions.push_back(*question);
            }
            if (!questions.empty()) return questions;
        }
    }
    return questions;
}

}  // namespace warpschool::classroom
