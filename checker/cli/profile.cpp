#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/learning.hpp"
#include "cli/program.hpp"
#include "hardware/card.hpp"
#include "report/page/profile_page.hpp"
#include "report/profile_json.hpp"
#include "report/terminal/profile_text.hpp"
#include "runner/cache.hpp"
#include "runner/gpu/driver.hpp"
#include "runner/process/interruption.hpp"
#include "runner/run_program.hpp"
#include "runner/symbols.hpp"

namespace warpschool::cli {
namespace {

/// A program and its runs: on the simulated device, and with --device gpu on that too.
struct Subject {
    std::string title;
    /// What it is known by from one profile to the next.
    std::vector<std::string> identity;
    std::vector<runner::SourceFile> sources;
    Record simulated;
    std::optional<Record> real;
    std::string note;
};

/// The same options, for the run that the model times.
ProfileOptions on_simulator(ProfileOptions options) {
    if (options.device() == Device::gpu && options.card.empty()) {
        for (const hardware::Card& card : hardware::cards()) {
            if (contains(runner::gpu().name, card.name)) options.card = card.name;
        }
    }
    options.named_device = Device::sim;
    options.sanitize = false;
    return options;
}

Modelling modelling_for(const ProfileOptions& options) {
    return options.whole || options.views.counters || options.host_races ? Modelling::all
                                                                         : Modelling::sampled;
}

/// ptxas spends registers by its target: for sm_75 it may take twice what it would for the card.
runner::Target target_of(const std::string& card) {
    return {static_cast<int>(hardware::card_named(card).limits.capability)};
}

void protect_from_reports(const ProfileOptions& options, const Paths& inputs) {
    options.protect(inputs);
    refuse_to_overwrite("--html", options.html, inputs);
}

Record failure_of(const runner::Built& built) {
    return {.findings = {built.failure}, .exit_code = exit_trouble};
}

Subject run_files(const ProfileOptions& options) {
    const ProfileOptions simulated = on_simulator(options);
    RunOptions real = options;
    real.card.clear();
    const std::optional real_recipe =
        options.device() == Device::gpu ? std::optional(recipe_for(real)) : std::nullopt;
    Setup setup = setup_for(simulated);
    setup.modelling = modelling_for(options);
    runner::Recipe recipe = recipe_for(simulated);
    // The second build is only for finding mistakes.
    if (recipe.code == runner::DeviceCode::both) recipe.code = runner::DeviceCode::optimised;
    const runner::Target own = target_of(setup.card);
    const runner::Target target = recipe.target.value_or(own);
    recipe.target = target;
    protect_from_reports(options, inputs_of(recipe, options));

    Subject subject{.title = joined(options.files, " ")};
    if (target.capability < own.capability)
        subject.note = fmt::format(
            "The registers, and so the occupancy, are those for {}. Give -arch={} for the card's.",
            target.name(), own.name());
    for (const std::string& file : options.files)
        subject.identity.push_back(fs::weakly_canonical(file));
    // Other arguments are most likely another size, which would say nothing about an edit.
    subject.identity.insert(subject.identity.end(), options.arguments.begin(),
                            options.arguments.end());
    if (recipe.code == runner::DeviceCode::unoptimised) {
        subject.identity.emplace_back("-G");
        subject.note = "This is the unoptimised code, which may be many times slower.";
    }
    for (const runner::StagedFile& file : recipe.files) subject.sources.push_back(file.source);
    const runner::Built built = build_with_progress(recipe, options);
    if (!built.program) {
        subject.simulated = failure_of(built);
        return subject;
    }
    subject.sources.clear();
    for (const auto& entry : built.program->sources) subject.sources.push_back(entry.second.source);
    subject.simulated = record_of(options.host_races ? *built.program->with_turns : *built.program,
                                  setup, simulated);
    // The GPU's run comes second, so that the files which the program leaves are right.
    if (real_recipe && runner::interruption() == 0) {
        const runner::Built for_gpu = build_with_progress(*real_recipe, real);
        subject.real = for_gpu.program ? record_of(*for_gpu.program,
                                                   {.seed = options.seed, .measure = true}, real)
                                       : failure_of(for_gpu);
    }
    return subject;
}

/// The one that its speed is graded on, or else the one with the most data.
const grading::KeptRun& run_to_profile(const std::vector<grading::KeptRun>& runs) {
    return *std::ranges::max_element(runs, {}, [](const grading::KeptRun& run) {
        std::size_t bytes = 0;
        for (const Input& input : run.setup.inputs) bytes += input.bytes.size();
        for (const Result& result : run.results) bytes += result.bytes.size();
        return std::pair(run.setup.modelling != Modelling::none, bytes);
    });
}

Record run_again(const grading::Attempt& attempt, const grading::KeptRun& kept, const Setup& setup,
                 Device device) {
    runner::Recipe recipe = grading::recipe_for(attempt, device);
    if (device == Device::sim && attempt.exercise->target.suffix.empty())
        recipe.target = target_of(setup.card);
    const runner::Built built = runner::build(recipe);
    if (!built.program) return failure_of(built);
    Record record = runner::run_program(*built.program, {.setup = setup, .input = kept.pieces});
    runner::Symbols(*built.program).locate(record);
    return record;
}

/// Nothing if the answer did not get as far as running, which has then been told.
std::optional<Subject> run_exercise(Context& context, const ProfileOptions& options) {
    refuse_program_options(options);
    if (options.device() == Device::gpu && !runner::gpu().usable())
        throw Error(runner::gpu().problem + " Leave out --device gpu to use the model alone.");
    const course::Exercise& exercise = context.course().exercise(options.files.front());
    protect_from_reports(options, answers_in(context.course()));
    Setup card = setup_for(on_simulator(options));

    const grading::Attempt attempt{.exercise = &exercise, .file = exercise.answer()};
    const grading::Marks marks =
        grade_with_progress({attempt}, {.keep_runs = true, .seed = options.seed}).at(0);
    if (marks.runs.empty() || runner::interruption() != 0) {
        say(report::feedback(context.terminal(STDOUT_FILENO), marks));
        return std::nullopt;
    }
    const grading::KeptRun& kept = run_to_profile(marks.runs);
    Setup setup = kept.setup;
    setup.card = card.card;
    setup.profile = card.profile;
    if (setup.modelling == Modelling::none || modelling_for(options) == Modelling::all)
        setup.modelling = Modelling::all;
    Subject subject{.title = exercise.name(),
                    .identity = {fs::weakly_canonical(exercise.answer()), "exercise"},
                    .sources = marks.sources,
                    .simulated = run_again(attempt, kept, setup, Device::sim),
                    .note = fmt::format("The inputs are those of the check \"{}\".", kept.check)};
    if (!marks.timing.card.empty() && marks.timing.card == setup.card)
        subject.note += fmt::format(
            " With any copies and memsets, the time that is graded is {:.1f} us, against a target "
            "of {:g} us.",
            marks.timing.microseconds, marks.timing.target);
    if (marks.status != grading::Status::passed)
        subject.note +=
            fmt::format(" The exercise does not pass yet: `check {}` says why.", exercise.stem);
    setup.measure = true;
    if (options.device() == Device::gpu)
        subject.real = run_again(attempt, kept, setup, Device::gpu);
    return subject;
}

/// Gives it the last profile of the same program on the same card, and takes that one's place.
void compare_with_last(report::Profile& profile, std::vector<std::string> identity) {
    identity.insert(identity.end(), {"last profile", profile.card});
    const std::string key = runner::cache_key(identity);
    try {
        if (const auto entry = runner::find_cached(key))
            profile.earlier = report::launches_in(read_file(*entry / "profile.json"));
        runner::forget_cached(key);
        runner::cached(key, [&](const fs::path& entry) {
            write_file(entry / "profile.json", report::profile_json(profile));
            return true;
        });
    } catch (const std::runtime_error&) {
        return;  // This profile stands, although the next will have nothing to compare with.
    }
}

}  // namespace

int profile(Context& context, const ProfileOptions& options) {
    const runner::OrderlyEnd orderly;
    std::optional<Subject> subject =
        names_an_exercise(options) ? run_exercise(context, options) : run_files(options);
    if (!subject) return exit_trouble;
    Record& record = subject->simulated;
    // A program that found a sample's results wrong may have left without freeing its memory.
    const bool sampled = report::profile_of(record).sampled();
    if (sampled && record.exit_code != 0)
        std::erase_if(record.findings,
                      [](const Finding& finding) { return finding.kind == FindingKind::leak; });
    report::Profile profile = report::profile_of(record);
    profile.title = subject->title;
    profile.sources = subject->sources;
    if (!subject->note.empty()) profile.notes.insert(profile.notes.begin(), subject->note);
    if (sampled && !has_error(record.findings)) record.exit_code = 0;
    if (subject->real) report::add_measurements(profile, subject->real->trace, runner::gpu().name);
    if (subject->real && sampled)
        profile.notes.emplace_back(
            "The GPU then ran every block, so its output and files are whole.");
    const bool interrupted = runner::interruption() != 0;
    if (!profile.launches.empty() && !interrupted) compare_with_last(profile, subject->identity);

    const Record& judged = subject->real && !has_error(record.findings) ? *subject->real : record;
    say_on_stderr(
        report::findings_text(context.terminal(STDERR_FILENO), judged.findings, profile.sources));
    if (!has_error(record.findings, FindingKind::compile_error))
        say(report::profile_text(context.terminal(STDOUT_FILENO), profile));
    if (!options.json.empty()) write_file(options.json, report::profile_json(profile));
    if (!options.html.empty()) write_file(options.html, report::profile_page(profile));
    if (!record.trace.calls.empty()) say(show_views(options.views, record.trace, 1));
    return interrupted ? 128 + runner::interruption() : status_of(judged);
}

}  // namespace warpschool::cli
