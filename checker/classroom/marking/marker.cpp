#include "classroom/marking/marker.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "classroom/marking/confine.hpp"
#include "grading/grade.hpp"
#include "grading/materials.hpp"
#include "record/codec.hpp"
#include "runner/cache.hpp"
#include "runner/gpu/driver.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::classroom {
namespace {

using grading::Status;
using Strings = std::vector<std::string>;

/// Part of each verdict's name, as is the checker itself: no build reads another's encoding.
constexpr const char* verdict_format = "verdict 1";

std::string hash_of_checks(const Task& task) {
    const course::Exercise& exercise = *task.exercise;
    Strings parts{
        exercise.name(), exercise.nvcc_flags(), grading::checks_key(exercise.checks()),
        task.hidden_checks.empty() ? "" : grading::checks_key(task.hidden_checks, &exercise)};
    if (exercise.finds_host_races) parts.emplace_back("host races");
    const runner::Recipe recipe =
        grading::exercise_recipe(exercise, read_file(exercise.skeleton()), Device::sim);
    for (const runner::StagedFile& file : recipe.files) parts.push_back(file.source.text);
    return runner::cache_key(parts);
}

std::string name_of_hardware(Device device) {
    return device == Device::sim ? "simulator" : runner::gpu().name;
}

void store(const fs::path& file, const Verdict& verdict) {
    write_file(file,
               wire::encoded(Strings{verdict.sandbox, verdict.device, encode(verdict.marks)}));
}

}  // namespace

std::vector<AnswerJob> jobs_of(const Roster& roster) {
    std::set<AnswerJob> jobs;
    for (const Student& student : roster.students) {
        for (std::size_t task = 0; task < student.answers.size(); ++task) {
            if (!student.answers[task].hash.empty())
                jobs.insert({task, student.answers[task].hash});
        }
    }
    return {jobs.begin(), jobs.end()};
}

Marker::Marker(fs::path folder, const Settings& settings, Device device, bool confined)
    : folder_(std::move(folder)), settings_(settings), device_(device) {
    const runner::Toolchain& tools = runner::toolchain();
    grader_ = runner::cache_key(
        {verdict_format, sha256(read_file("/proc/self/exe")),
         sha256(read_file(device == Device::sim ? tools.sim_runtime : tools.gpu_runtime)),
         tools.identity(),
         fmt::format("{} {} {} {} {} {}", settings.seed(), settings.hidden_seed(),
                     settings.compile_seconds, settings.compile_megabytes, settings.run_megabytes,
                     confined)});
    for (const Task& task : settings.tasks) checks_.push_back(hash_of_checks(task));
}

std::string Marker::key_of(const AnswerJob& job) const {
    return runner::cache_key({grader_, checks_[job.task], job.hash});
}

fs::path Marker::verdict_file(const AnswerJob& job) const {
    return folder_ / "verdicts" / key_of(job);
}

std::optional<Verdict> Marker::verdict_on(const AnswerJob& job) const {
    try {
        const auto parts = wire::decoded<Strings>(read_file(verdict_file(job)));
        return Verdict{grading::decode_marks(parts.at(2)), parts[0], parts[1]};
    } catch (const std::exception&) {
        return std::nullopt;  // Not written yet, or cut short by a loss of power.
    }
}

bool Marker::has_mark(const AnswerJob& job) const {
    const std::optional<Verdict> verdict = verdict_on(job);
    return verdict && verdict->marks.status != Status::not_graded;
}

void Marker::run(const std::vector<AnswerJob>& jobs, const runner::Sandbox& sandbox,
                 const std::function<void()>& each) const {
    std::vector<grading::Attempt> attempts;
    for (const AnswerJob& job : jobs) {
        const Task& task = settings_.tasks[job.task];
        attempts.push_back({.exercise = task.exercise,
                            .file = answers_.file(*task.exercise, job.hash),
                            .hidden_checks = task.hidden_checks});
    }
    const grading::Options options{.device = device_,
                                   .skip_untouched = true,
                                   .seed = settings_.seed(),
                                   .sandbox = &sandbox,
                                   .hidden_seed = settings_.hidden_seed()};
    grading::grade_each(attempts, options, [&](std::size_t index, grading::Marks marks) {
        store(verdict_file(jobs[index]),
              {std::move(marks), description_of(sandbox.walls), name_of_hardware(device_)});
        each();
    });
}

std::string Marker::doubt_about(const AnswerJob& solution) const {
    const grading::Marks marks = verdict_on(solution).value().marks;
    if (marks.status == Status::not_graded) return marks.message;
    std::set<std::string> names;
    for (const grading::CheckMark& check : marks.checks) {
        if (!names.insert(check.name).second)
            return fmt::format("Two checks are called \"{}\".", check.name);
        if (check.status != Status::failed) continue;
        return fmt::format("The solution itself fails \"{}\" here, so no mark could be trusted: {}",
                           check.name, check.summary());
    }
    return marks.max_points > 0 ? "" : "The checks carry no points.";
}

std::size_t Marker::grade(const std::vector<AnswerJob>& jobs, const runner::Sandbox& sandbox,
                          const OnProgress& progress) const {
    std::map<std::size_t, std::vector<AnswerJob>> pending;
    std::size_t total = 0;
    for (const AnswerJob& job : jobs) {
        if (has_mark(job)) continue;
        pending[job.task].push_back(job);
        ++total;
    }
    std::size_t done = 0;
    if (total > 0) progress(done, total);

    std::map<std::size_t, AnswerJob> solutions;
    std::vector<AnswerJob> unproven;
    for (const auto& entry : pending) {
        const course::Exercise& exercise = *settings_.tasks[entry.first].exercise;
        if (!fs::exists(exercise.solution())) continue;
        const AnswerJob solution{entry.first,
                                 answers_.keep(exercise, read_file(exercise.solution()),
                                               grading::solution_headers(exercise))};
        solutions[entry.first] = solution;
        // A pass under another kernel or on another GPU says nothing of this one.
        const Verdict earlier = verdict_on(solution).value_or(Verdict{});
        if (earlier.marks.status != Status::passed ||
            earlier.sandbox != description_of(sandbox.walls) ||
            earlier.device != name_of_hardware(device_))
            unproven.push_back(solution);
    }
    run(unproven, sandbox, [] {});

    std::vector<AnswerJob> trusted;
    for (auto& [task, waiting] : pending) {
        const std::string doubt = solutions.contains(task) ? doubt_about(solutions[task]) : "";
        if (doubt.empty()) {
            for (const AnswerJob& job : waiting) {
                if (has_mark(job))
                    progress(++done, total);  // It is the solution.
                else
                    trusted.push_back(job);
            }
            continue;
        }
        const course::Exercise& exercise = *settings_.tasks[task].exercise;
        const Verdict withheld{{.name = exercise.name(),
                                .device = device_,
                                .max_points = exercise.points,
                                .message = doubt}};
        store(verdict_file(solutions[task]), withheld);
        for (const AnswerJob& job : waiting) store(verdict_file(job), withheld);
        progress(done += waiting.size(), total);
    }
    run(trusted, sandbox, [&] { progress(++done, total); });
    return total;
}

}  // namespace warpschool::classroom
