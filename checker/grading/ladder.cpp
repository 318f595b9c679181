#include "grading/ladder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "course/catalogue.hpp"
#include "grading/grade.hpp"
#include "runner/cache.hpp"
#include "runner/gpu/driver.hpp"
#include "runner/run_program.hpp"

namespace warpschool::grading {
namespace {

Attempt attempt_at(const course::Exercise& exercise, const course::Answer& answer) {
    return {.exercise = &exercise, .file = exercise.solution(), .text = answer.source};
}

/// lessons/measured.h has the other side of this.
runner::Built built_to_measure(const Attempt& attempt) {
    runner::Recipe recipe = recipe_for(attempt, Device::gpu);
    recipe.defines.emplace_back("WARPSCHOOL_MEASURE");
    return runner::build(recipe);
}

double microseconds_of(const Attempt& attempt, const std::string& name, const KeptRun& graded) {
    const runner::Built built = built_to_measure(attempt);
    if (!built.program) throw Error(fmt::format("\"{}\": {}", name, built.failure.message));
    const Record record =
        runner::run_program(*built.program, {.setup = graded.setup, .input = graded.pieces});
    const auto time = std::ranges::find(record.results, "measured microseconds", &Result::name);
    float microseconds = 0;
    if (time == record.results.end() || time->bytes.size() != sizeof microseconds) {
        throw Error(fmt::format("{}: \"{}\" gave no time. {}", attempt.exercise->name(), name,
                                has_error(record.findings)
                                    ? record.findings.front().message
                                    : "The exercise's `main` must call it through `measured`."));
    }
    std::memcpy(&microseconds, time->bytes.data(), sizeof microseconds);
    return microseconds;
}

}  // namespace

void Ladder::add(const std::string& answer, const Marks& marks) {
    if (marks.timing.card.empty()) return;
    modelled_card_ = marks.timing.card;
    rungs_.emplace(marks.timing.microseconds,
                   Rung{answer, marks.status == Status::passed, marks.points, marks.max_points});
}

std::vector<std::string> Ladder::disagreements(const std::string& solution) const {
    const auto& measured = card_times.microseconds;
    if (!measured.contains(solution)) return {};
    std::vector<std::string> found;
    for (const auto& [modelled, rung] : rungs_) {
        if (!measured.contains(rung.answer)) continue;
        const double slowdown = measured.at(rung.answer) / measured.at(solution);
        if (rung.passed ? slowdown < 2 : slowdown > 1) continue;
        found.push_back(fmt::format("\"{}\" {}, but the {} took {:.2f} times the solution's time.",
                                    rung.answer, rung.passed ? "passes" : "fails", card_times.card,
                                    slowdown));
    }
    return found;
}

std::string Ladder::table() const {
    if (rungs_.empty()) return {};
    constexpr auto row = "{:>12}{:>12}  {}\n";
    const auto& measured = card_times.microseconds;
    const auto in_us = [](double time) { return fmt::format("{:.1f} us", time); };
    // Such as "H100" of "NVIDIA H100 80GB HBM3".
    const std::string card = replaced(card_times.card, "NVIDIA ", "");
    std::string text =
        fmt::format(row, "modelled", "measured", " points") +
        fmt::format("{:>12}{:>12}\n", modelled_card_,
                    measured.empty() ? "-" : printable(card.substr(0, card.find(' '))));
    for (const auto& [modelled, rung] : rungs_) {
        text += fmt::format(
            row, in_us(modelled),
            measured.contains(rung.answer) ? in_us(measured.at(rung.answer)) : "-",
            fmt::format("{:>2} of {}   {}", rung.points, rung.max_points, printable(rung.answer)));
    }
    return text;
}

course::CardTimes measure_on_gpu(const course::Exercise& exercise) {
    if (!runner::gpu().usable()) throw Error(runner::gpu().problem);
    if (!exercise.problem.empty()) throw Error(exercise.problem);
    std::vector<course::Answer> answers = course::known_answers(exercise);
    const Marks solved = grade(attempt_at(exercise, answers.front()), {.keep_runs = true});
    const auto graded = std::ranges::find_if(
        solved.runs, [](const KeptRun& run) { return run.setup.modelling == Modelling::sampled; });
    if (graded == solved.runs.end()) return {};

    std::erase_if(answers, [&](const course::Answer& answer) {
        return answer.failure && std::ranges::none_of(solved.checks, [&](const CheckMark& check) {
                   return check.on_speed && check.name == answer.failure->caught_by;
               });
    });
    runner::in_workers(
        answers.size(), runner::default_jobs(),
        [&](std::size_t index) {
            built_to_measure(attempt_at(exercise, answers[index]));
            return std::string();
        },
        [](std::size_t, const std::optional<std::string>&) {});

    // Two of these at once would slow each other's kernels.
    const Descriptor lock = lock_folder(runner::cache_dir());
    course::CardTimes times{.card = runner::gpu().name};
    for (const course::Answer& answer : answers) {
        times.microseconds[answer.name] =
            microseconds_of(attempt_at(exercise, answer), answer.name, *graded);
    }
    return times;
}

}  // namespace warpschool::grading
