#include "grading/grade.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "base/error.hpp"
#include "base/text.hpp"
#include "grading/materials.hpp"
#include "grading/session.hpp"
#include "runner/cache.hpp"
#include "runner/compile/compile_warnings.hpp"
#include "runner/gpu/driver.hpp"
#include "runner/process/interruption.hpp"
#include "runner/process/machine.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::grading {
namespace {

/// An answer's text, or why there is none.
struct Answer {
    std::string text;
    Headers headers;
    std::string problem;
};

/// Those beside the answer's file, or else in the lesson's folder.
Headers own_headers(const Attempt& attempt, const std::string& text) {
    const FindHeader beside = headers_in(attempt.file.parent_path());
    const FindHeader in_lesson = headers_in(attempt.exercise->lesson_dir());
    const auto find = [&](const std::string& path) {
        const auto found = attempt.file.empty() ? std::nullopt : beside(path);
        return found ? found : in_lesson(path);
    };
    return included_headers(*attempt.exercise, text, find).own;
}

Answer read_answer(const Attempt& attempt) {
    try {
        const std::string text = attempt.text ? *attempt.text : runner::read_source(attempt.file);
        if (!trimmed(text).empty()) return {.text = text, .headers = own_headers(attempt, text)};
        return {.problem = fmt::format("{} is empty.", attempt.exercise->file_name())};
    } catch (const Error& error) {
        return {.problem = error.what()};
    }
}

Marks blank_marks(const course::Exercise& exercise, Device device) {
    return {.name = exercise.name(), .device = device, .max_points = exercise.points};
}

Marks not_graded(const course::Exercise& exercise, Device device, std::string why) {
    Marks marks = blank_marks(exercise, device);
    marks.message = std::move(why);
    return marks;
}

/// For trouble whose message may not name its cause.
Marks troubled(const course::Exercise& exercise, Device device, const std::string& what) {
    if (runner::interruption() != 0) return interrupted_marks(exercise, device);
    const std::string ulimits = runner::tight_ulimits(runner::tool_command({}, {}).limits);
    return not_graded(exercise, device,
                      ulimits.empty() || contains(what, ulimits) ? what : what + "\n" + ulimits);
}

void add_up(Marks& marks) {
    marks.status = Status::passed;
    marks.max_points = 0;
    for (const CheckMark& check : marks.checks) {
        if (check.status == Status::skipped) continue;
        marks.points += check.points();
        marks.max_points += check.max_points;
        if (check.status == Status::passed || marks.status == Status::not_graded) continue;
        marks.status = check.status;
        if (check.status == Status::not_graded) marks.message = check.summary();
    }
    const auto skipped = [](const CheckMark& check) { return check.status == Status::skipped; };
    if (std::all_of(marks.checks.begin(), marks.checks.end(), skipped)) {
        marks.status = Status::not_graded;
        marks.message = "No check could be made.";
    }
}

/// What the skeleton leaves unused or unfinished is not the learner's doing.
std::vector<Finding> own_warnings(const runner::BuiltProgram& program,
                                  const course::Exercise& exercise, const Answer& answer) {
    const std::string skeleton = runner::read_source(exercise.skeleton());
    if (exercise.is_untouched(answer.text)) return {};
    const std::vector<std::string_view> given = lines_of(skeleton), lines = lines_of(answer.text);
    std::vector<Finding> warnings = program.warnings;
    std::erase_if(warnings, [&](const Finding& warning) {
        const Location& place = warning.locations.front();
        return runner::is_about_unused_name(warning) && place.file == exercise.file_name() &&
               place.line <= lines.size() && std::ranges::count(given, lines[place.line - 1]) != 0;
    });
    return warnings;
}

Marks run_checks(const course::Exercise& exercise, const Answer& answer, const Options& options,
                 const fs::path& hidden_checks = {}) {
    auto library = std::async(std::launch::async, checks_library, exercise.checks(), nullptr);
    runner::Recipe recipe = exercise_recipe(exercise, answer.text, options.device, answer.headers);
    recipe.sandbox = options.sandbox;
    const runner::Built built = answer.problem.empty()
                                    ? runner::build(recipe)
                                    : runner::Built{.failure = {.kind = FindingKind::compile_error,
                                                                .message = answer.problem}};

    Marks marks = blank_marks(exercise, options.device);
    for (const runner::StagedFile& file : recipe.files) marks.sources.push_back(file.source);
    if (built.program) marks.compile_warnings = own_warnings(*built.program, exercise, answer);
    std::vector<fs::path> libraries{library.get()};
    if (!hidden_checks.empty()) libraries.push_back(checks_library(hidden_checks, &exercise));
    Session(built, exercise.target, options, marks).run_checks_in(libraries);
    add_up(marks);
    return marks;
}

std::string stamp_of(const fs::path& file) {
    return fmt::format("{} {}", fs::file_size(file),
                       fs::last_write_time(file).time_since_epoch().count());
}

/// A crash at no line is a signal or a want of memory, which may have been the machine's doing.
bool worth_keeping(const Marks& marks) {
    const std::vector<Finding> findings = marks.findings();
    return marks.status != Status::not_graded &&
           std::none_of(findings.begin(), findings.end(), [](const Finding& finding) {
               return finding.kind == FindingKind::crash && finding.locations.empty();
           });
}

std::optional<Marks> recalled(const std::string& key) {
    const std::optional<fs::path> entry = runner::find_cached(key);
    return entry ? std::optional(decode_marks(read_file(*entry / "marks"))) : std::nullopt;
}

void remember(const std::string& key, const Marks& marks) {
    try {
        runner::cached(key, [&](const fs::path& entry) {
            write_file(entry / "marks", encode(marks));
            return true;
        });
    } catch (const std::runtime_error&) {
        return;  // The marks stand, although the disk has no room for them.
    }
}

Marks remembered_or_run(const course::Exercise& exercise, const Answer& answer,
                        const Options& options) {
    if (options.device == Device::gpu || options.keep_runs || !answer.problem.empty())
        return run_checks(exercise, answer, options);

    std::vector<std::string> parts{"marks",
                                   exercise.name(),
                                   std::to_string(options.seed),
                                   exercise.finds_host_races ? "host races" : "",
                                   exercise.nvcc_flags(),
                                   stamp_of("/proc/self/exe"),
                                   stamp_of(runner::toolchain().sim_runtime),
                                   checks_key(exercise.checks())};
    for (const runner::StagedFile& file :
         exercise_recipe(exercise, answer.text, options.device, answer.headers).files) {
        parts.insert(parts.end(), {file.path, file.provided ? "provided" : "", file.source.text});
    }
    const std::string key = runner::cache_key(parts);
    const std::string given_up_key = key + "-given-up";
    std::optional<Marks> known = recalled(key);
    if (!known && options.impatient) known = recalled(given_up_key);
    if (known) return *known;
    Marks marks = run_checks(exercise, answer, options);
    if (runner::interruption() != 0) return marks;
    if (marks.cut_short) remember(given_up_key, marks);
    if (worth_keeping(marks)) remember(key, marks);
    return marks;
}

/// Empty if this machine's GPU can run the exercise's target.
std::string wrong_generation(const course::Exercise& exercise) {
    const runner::Gpu& gpu = runner::gpu();
    if (exercise.target.runs_on(gpu.architecture)) return {};
    return fmt::format("This exercise is built for {}, which the {} ({}) cannot run.",
                       exercise.target.name(), gpu.name, runner::Target{gpu.architecture}.name());
}

Marks grade_here(const Attempt& attempt, const Options& options) {
    const course::Exercise& exercise = *attempt.exercise;
    if (!exercise.problem.empty()) return not_graded(exercise, options.device, exercise.problem);
    if (options.device == Device::gpu && !runner::gpu().usable()) {
        return not_graded(exercise, options.device, runner::gpu().problem);
    }
    if (options.device == Device::gpu && !wrong_generation(exercise).empty())
        return not_graded(exercise, options.device, wrong_generation(exercise));
    try {
        const Answer answer = read_answer(attempt);
        const bool untouched = exercise.is_untouched(answer.text);
        Marks marks = blank_marks(exercise, options.device);
        marks.status = Status::failed;
        if (!untouched || !options.skip_untouched) {
            marks = options.sandbox != nullptr || !attempt.hidden_checks.empty()
                        ? run_checks(exercise, answer, options, attempt.hidden_checks)
                        : remembered_or_run(exercise, answer, options);
        }
        marks.untouched = untouched;
        return marks;
    } catch (const std::exception& error) {
        return troubled(exercise, options.device, error.what());
    }
}

void confirm_on_gpu(const Attempt& attempt, Options options, Marks& marks) {
    if (const std::string why = wrong_generation(*attempt.exercise); !why.empty()) {
        marks.warning = why + " So the simulator's mark stands, and is not confirmed.";
        return;
    }
    options.device = Device::gpu;
    const Marks real = grade(attempt, options);
    if (real.status == Status::passed) {
        marks.confirmed_on = runner::gpu().name;
        return;
    }
    const CheckMark* failed = real.first_failure();
    marks.warning =
        failed == nullptr
            ? fmt::format("The {} could not confirm this: {}", runner::gpu().name, real.message)
            : fmt::format(
                  "The {} disagrees with the simulator on \"{}\": {} Your mark stands. "
                  "Please report this to the course's maintainers.",
                  runner::gpu().name, failed->name, failed->summary());
}

}  // namespace

void grade_each(const std::vector<Attempt>& attempts, const Options& options,
                const std::function<void(std::size_t, Marks)>& done) {
    if (options.device == Device::gpu) runner::gpu();  // Asked once, for all the workers.
    runner::in_workers(
        attempts.size(), options.jobs,
        [&](std::size_t index) { return encode(grade_here(attempts[index], options)); },
        [&](std::size_t index, const std::optional<std::string>& bytes) {
            Marks marks =
                bytes ? decode_marks(*bytes)
                      : troubled(*attempts[index].exercise, options.device, "The checks crashed.");
            if (options.confirm && options.device == Device::sim &&
                marks.status == Status::passed && runner::interruption() == 0 &&
                runner::gpu().usable()) {
                confirm_on_gpu(attempts[index], options, marks);
            }
            done(index, std::move(marks));
        });
}

Marks interrupted_marks(const course::Exercise& exercise, Device device) {
    Marks marks =
        not_graded(exercise, device, fmt::format("Grading was {}.", runner::interruption_text()));
    marks.cut_short = true;
    return marks;
}

runner::Recipe recipe_for(const Attempt& attempt, Device device) {
    const Answer answer = read_answer(attempt);
    return exercise_recipe(*attempt.exercise, answer.text, device, answer.headers);
}

Marks grade(const Attempt& attempt, const Options& options) {
    Marks result = interrupted_marks(*attempt.exercise, options.device);
    grade_each({attempt}, options, [&](std::size_t, Marks marks) { result = std::move(marks); });
    return result;
}

}  // namespace warpschool::grading
