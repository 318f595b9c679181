#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/learning.hpp"
#include "cli/program.hpp"
#include "report/steps/walk.hpp"
#include "runner/process/interruption.hpp"
#include "runner/run_program.hpp"
#include "runner/symbols.hpp"

namespace warpschool::cli {
namespace {

constexpr std::uint64_t steps_printed = 40;

/// A program that has been run once, as `run` or a check runs it.
struct FirstRun {
    std::string title;
    runner::BuiltProgram program;
    runner::RunPlan plan;
    Record record;
    /// Of a check's first wrong value.
    grading::Origin origin;
    std::string wrong_value, note;
};

std::uint32_t number_in(std::string_view text, const std::string& complaint) {
    text = trimmed(text);
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end()) throw Error(complaint);
    return number;
}

std::optional<Dim3> block_in(std::string_view text) {
    if (text.empty()) return std::nullopt;
    const std::string complaint =
        fmt::format("--block takes X or X,Y or X,Y,Z, not `{}`", printable(text));
    // A finding writes a block as (1, 2).
    if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
    std::vector<std::string_view> parts = split(text, ',');
    if (parts.size() > 3) throw Error(complaint);
    parts.resize(3, "0");
    return Dim3{number_in(parts[0], complaint), number_in(parts[1], complaint),
                number_in(parts[2], complaint)};
}

report::Ranges ranges_in(const std::string& text, std::string_view option) {
    const std::string complaint = fmt::format(
        "{} takes numbers and ranges, such as 3 or 1-4,7, not `{}`", option, printable(text));
    report::Ranges ranges;
    if (text.empty()) return ranges;
    for (const std::string_view part : split(text, ',')) {
        const std::size_t dash = part.find('-');
        ranges.emplace_back(number_in(part.substr(0, dash), complaint),
                            number_in(part.substr(dash + 1), complaint));
        if (ranges.back().first > ranges.back().second) throw Error(complaint);
    }
    return ranges;
}

std::optional<FirstRun> first_run_of_files(Context& context, const StepOptions& options) {
    const runner::Recipe recipe = recipe_for(options);
    const Paths inputs = inputs_of(recipe, options);
    options.protect(inputs);
    refuse_to_overwrite("--html", options.html, inputs);
    const Setup setup = setup_for(options);
    const runner::Built built = build_with_progress(recipe, options);
    if (!built.program) {
        std::vector<runner::SourceFile> sources;
        sources.reserve(recipe.files.size());
        for (const runner::StagedFile& file : recipe.files) sources.push_back(file.source);
        say_on_stderr(
            report::findings_text(context.terminal(STDERR_FILENO), {built.failure}, sources));
        return std::nullopt;
    }
    FirstRun first{
        joined(options.files, " "),
        options.host_races ? *built.program->with_turns : *built.program,
        {.setup = setup, .arguments = options.arguments, .interactive = true, .quiet = true}};
    // It is run twice. A file can be read again; a terminal or a pipe cannot.
    if (fs::is_regular_file("/dev/stdin")) first.plan.input = {read_file("/dev/stdin")};
    first.record = runner::run_program(first.program, first.plan);
    runner::Symbols(first.program).locate(first.record);
    say_on_stderr(show_views(options.views, first.record.trace, 1));
    return first;
}

/// The run in which the check failed, or for no check the first run of all.
const grading::KeptRun* run_behind(const grading::Marks& marks, const grading::CheckMark* check) {
    if (check == nullptr) return marks.runs.empty() ? nullptr : &marks.runs.front();
    const grading::KeptRun* found = nullptr;
    std::uint32_t count = 0;
    for (const grading::KeptRun& run : marks.runs) {
        if (run.check != check->name) continue;
        found = &run;
        if (++count == check->origin.run && check->finding_in_kernel() == nullptr) break;
    }
    return found != nullptr ? found : run_behind(marks, nullptr);
}

std::optional<FirstRun> first_run_of_exercise(Context& context, const StepOptions& options) {
    refuse_program_options(options);
    if (options.views.wants_timeline() || options.views.counters || !options.card.empty() ||
        !options.memory.empty())
        throw Error(
            "An exercise is stepped on the device that grades it. For its timeline or counters, "
            "use `check`.");
    const course::Exercise& exercise = context.course().exercise(options.files.front());
    const Paths inputs = answers_in(context.course());
    options.protect(inputs);
    refuse_to_overwrite("--html", options.html, inputs);
    const grading::Attempt attempt{.exercise = &exercise, .file = exercise.answer()};
    const grading::Marks marks =
        grade_with_progress({attempt}, {.keep_runs = true, .seed = options.seed}).at(0);
    auto failed = std::ranges::find_if(marks.checks, &grading::CheckMark::can_be_stepped);
    if (failed == marks.checks.end()) {
        failed = std::ranges::find_if(marks.checks, [](const grading::CheckMark& check) {
            return check.status == grading::Status::failed && !check.on_speed;
        });
    }
    const grading::CheckMark* check = failed == marks.checks.end() ? nullptr : &*failed;
    const grading::KeptRun* kept = run_behind(marks, check);
    if (kept == nullptr || runner::interruption() != 0) {
        say(report::feedback(context.terminal(STDOUT_FILENO), marks));
        return std::nullopt;
    }
    FirstRun first{exercise.name(),
                   runner::build(grading::recipe_for(attempt, Device::sim)).program.value(),
                   {.setup = kept->setup, .input = kept->pieces}};
    first.record = runner::run_program(first.program, first.plan);
    runner::Symbols(first.program).locate(first.record);
    first.note = fmt::format("The inputs are those of the check \"{}\".", kept->check);
    if (check == nullptr || check->name != kept->check) return first;
    if (!check->scenario.empty())
        first.note.insert(first.note.size() - 1, ", with " + check->scenario);
    // Grading also finds mistakes in the unoptimised build.
    first.record.findings = check->findings;
    first.origin = check->origin;
    first.wrong_value = check->message;
    return first;
}

/// "ns::add<float>" is also called "ns::add", "add<float>" and "add".
bool is_called(const std::string& kernel, const std::string& name) {
    const std::string whole = replaced(kernel, " ", ""), typed = replaced(name, " ", "");
    const std::size_t arguments = std::min(whole.find('<'), whole.size());
    const std::size_t start = whole.substr(0, arguments).rfind(':') + 1;
    return typed == whole || typed == whole.substr(0, arguments) || typed == whole.substr(start) ||
           typed == whole.substr(start, arguments - start);
}

std::vector<const Operation*> launches_of(const Trace& trace, const std::string& kernel) {
    std::vector<const Operation*> launches;
    for (const Operation& one : trace.operations) {
        if (one.kind == OperationKind::kernel && (kernel.empty() || is_called(one.kernel, kernel)))
            launches.push_back(&one);
    }
    return launches;
}

std::string list_of_kernels(const Trace& trace) {
    std::map<std::string, std::size_t> counts;
    for (const Operation* launch : launches_of(trace, "")) ++counts[launch->kernel];
    std::vector<std::string> names;
    names.reserve(counts.size());
    for (const auto& [name, count] : counts)
        names.push_back(fmt::format("`{}` ({})", name,
                                    count == 1 ? "1 launch" : fmt::format("{} launches", count)));
    return "The program launches " + joined(names, ", ") + ".";
}

/// Those that the options leave to choose from. Throws Error if there is none.
std::vector<const Operation*> candidates(const Trace& trace, const StepOptions& options) {
    const std::vector<const Operation*> launches = launches_of(trace, options.kernel);
    if (launches.empty())
        throw Error(fmt::format("No kernel called `{}` ran. {}", printable(options.kernel),
                                list_of_kernels(trace)));
    if (options.launch > launches.size())
        throw Error(
            fmt::format("There is no launch {}{}. {}", options.launch,
                        options.kernel.empty() ? "" : fmt::format(" of `{}`", options.kernel),
                        list_of_kernels(trace)));
    return options.launch == 0 ? launches : std::vector{launches[options.launch - 1]};
}

/// Chooses the launch, the block and the point of interest.
steps::Request choose(const FirstRun& first, const StepOptions& options, report::Walk& walk) {
    const Trace& trace = first.record.trace;
    const std::vector<const Operation*> launches = candidates(trace, options);
    const std::optional<Dim3> block = block_in(options.block);
    const auto take = [&](const Operation& launch, Dim3 its_block) {
        const std::vector<const Operation*> same = launches_of(trace, launch.kernel);
        walk.launch = launch;
        walk.launch_number = std::ranges::find(same, &launch) - same.begin() + 1;
        walk.block = its_block;
        return steps::Request{.operation = launch.id,
                              .block = its_block,
                              .alone = first.plan.setup.modelling == Modelling::sampled};
    };
    const auto among = [&](Id id) {
        const auto found = std::ranges::find(launches, id, &Operation::id);
        return found == launches.end() ? nullptr : *found;
    };

    for (const Finding& finding : first.record.findings) {
        const Operation* launch = among(finding.operation);
        if (launch == nullptr || finding.severity != Severity::error || finding.witnesses.empty())
            continue;
        const Witness& witness = finding.witnesses.front();
        const auto [its_block, thread] = report::place_of(*launch, witness.thread);
        if (block && *block != its_block) continue;
        steps::Request request = take(*launch, its_block);
        walk.finding = finding;
        std::tie(request.thread, request.line, request.has_finding, request.finding) =
            std::tuple(thread, witness.line, true, finding.kind);
        return request;
    }
    const grading::Origin& origin = first.origin;
    const std::vector<const Operation*> same =
        origin.kernel.empty() ? std::vector<const Operation*>() : launches_of(trace, origin.kernel);
    if (origin.launch - 1 < same.size() && among(same[origin.launch - 1]->id) != nullptr &&
        block.value_or(origin.block) == origin.block) {
        const Operation& launch = *same[origin.launch - 1];
        steps::Request request = take(launch, origin.block);
        walk.wrong_value = first.wrong_value;
        request.thread =
            (origin.thread.z * launch.block.y + origin.thread.y) * launch.block.x + origin.thread.x;
        request.line = origin.location.line;
        return request;
    }

    const auto own = std::ranges::find_if(
        launches, [&](const Operation* one) { return !trace.calls[one->call].location.provided; });
    const Operation& launch = own == launches.end() ? *launches.front() : **own;
    const Dim3 wanted = block.value_or(Dim3{0, 0, 0}), grid = launch.grid;
    if (wanted.x >= grid.x || wanted.y >= grid.y || wanted.z >= grid.z) {
        throw Error(fmt::format("`{}` has no block {}. Its blocks are {} to {}.", launch.kernel,
                                printable(options.block), coordinates_text({0, 0, 0}, grid),
                                coordinates_text({grid.x - 1, grid.y - 1, grid.z - 1}, grid)));
    }
    return take(launch, wanted);
}

steps::Recording recorded(const FirstRun& first, const steps::Request& request) {
    runner::RunPlan plan = first.plan;
    plan.second_build = !first.program.unoptimised_ptx.empty();
    plan.setup.instruction_limit =
        std::max(plan.setup.instruction_limit, Setup().instruction_limit);
    if (plan.setup.modelling != Modelling::sampled) plan.setup.modelling = Modelling::none;
    plan.setup.stepping = std::make_shared<steps::Request>(request);
    Record record = runner::run_program(first.program, plan);
    runner::Symbols(first.program).locate(record);
    if (record.steps != nullptr && !record.steps->steps.empty()) return std::move(*record.steps);
    const auto error = std::ranges::find(record.findings, Severity::error, &Finding::severity);
    if (record.steps != nullptr && error == record.findings.end())
        throw Error(
            "That block ran no line that can be shown. The launch may have ended before the block "
            "began, or its kernel may be a library's.");
    throw Error("The program was run a second time to be recorded, and ended before that block." +
                (error == record.findings.end()
                     ? std::string(" It must do the same each time that it is run.")
                     : " " + error->message));
}

}  // namespace

int step(Context& context, const StepOptions& options) {
    if (options.device() == Device::gpu)
        throw Error("`step` needs the simulated device. On a GPU, use cuda-gdb.");
    block_in(options.block);
    const report::Selection selection{ranges_in(options.lines, "--line"),
                                      ranges_in(options.warps, "--warp"), options.from,
                                      options.count != 0 ? options.count : steps_printed};
    const runner::OrderlyEnd orderly;
    const std::optional<FirstRun> first = names_an_exercise(options)
                                              ? first_run_of_exercise(context, options)
                                              : first_run_of_files(context, options);
    if (!first || runner::interruption() != 0) return exit_trouble;

    report::Walk walk{.title = first->title, .note = first->note};
    for (const auto& entry : first->program.sources) walk.sources.push_back(entry.second.source);
    const report::Terminal terminal = context.terminal(STDOUT_FILENO);
    if (launches_of(first->record.trace, "").empty()) {
        say_on_stderr(report::findings_text(terminal, first->record.findings, walk.sources));
        throw Error("No kernel ran, so there is nothing to step through.");
    }
    steps::Request request = choose(*first, options, walk);
    walk.recording = recorded(*first, request);
    if (const std::uint64_t kept = walk.recording.steps.size(),
        wanted = std::max(options.from, walk.recording.interest + 1);
        walk.recording.cut_short && wanted > kept) {
        const std::uint64_t interest = walk.recording.interest;
        request.first = wanted - kept / 2;
        walk.recording = recorded(*first, request);
        walk.recording.interest = interest;
    }
    report::find_focus(walk, request);

    if (!options.json.empty()) write_file(options.json, report::steps_json(walk, selection));
    if (!options.html.empty()) write_file(options.html, report::steps_page(walk));
    say(report::steps_heading(walk));
    if (walk.finding) say(report::findings_text(terminal, {*walk.finding}, walk.sources));
    say(report::steps_text(terminal.style, walk, selection));
    say(options.html.empty()
            ? "\n--html steps.html writes a page on which you can go forwards and backwards.\n"
            : fmt::format("\nOpen {} in a browser to go forwards and backwards.\n",
                          printable(options.html)));
    return exit_passed;
}

}  // namespace warpschool::cli
