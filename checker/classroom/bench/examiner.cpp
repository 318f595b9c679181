#include "classroom/bench/examiner.hpp"

#include <algorithm>
#include <map>

#include "classroom/output/classroom_files.hpp"
#include "classroom/output/reports.hpp"
#include "record/codec.hpp"
#include "report/page/prose.hpp"

namespace warpschool::classroom {

void fields(auto& io, wire::Is<BenchQuestion> auto& v) {
    io(v.question, v.code, v.answer);
}

namespace {

std::optional<std::vector<BenchQuestion>> stored_questions(const fs::path& file) {
    try {
        return wire::decoded<std::vector<BenchQuestion>>(read_file(file));
    } catch (const std::exception&) {
        return std::nullopt;  // Not written yet, or cut short by a loss of power.
    }
}

}  // namespace

grading::Attempt Examiner::attempt_of(const AnswerJob& job) const {
    const course::Exercise* exercise = settings_.tasks[job.task].exercise;
    return {.exercise = exercise, .file = marker_.answers().file(*exercise, job.hash)};
}

std::vector<grading::KeptRun> Examiner::inputs_for(const AnswerJob& job,
                                                   const runner::Sandbox& sandbox) const {
    constexpr std::size_t most = 3;
    grading::Attempt attempt = attempt_of(job);
    if (fs::exists(attempt.exercise->solution())) attempt.file = attempt.exercise->solution();
    std::vector<grading::KeptRun> runs =
        grading::grade(attempt, {.keep_runs = true, .seed = settings_.seed(), .sandbox = &sandbox})
            .runs;
    std::erase_if(runs, [](const grading::KeptRun& run) {
        return run.setup.modelling == Modelling::sampled;
    });
    runs.resize(std::min(runs.size(), most));
    return runs;
}

void Examiner::prepare(const std::vector<AnswerJob>& jobs, const runner::Sandbox& sandbox,
                       const Marker::OnProgress& progress) const {
    std::vector<AnswerJob> pending;
    std::map<std::size_t, std::vector<grading::KeptRun>> inputs;
    for (const AnswerJob& job : jobs) {
        if (stored_questions(file_for(job))) continue;
        const grading::Marks marks = marker_.verdict_on(job).value_or(Verdict{}).marks;
        if (marks.status == grading::Status::not_graded || marks.untouched ||
            has_error(marks.findings(), FindingKind::compile_error))
            continue;
        pending.push_back(job);
        if (!inputs.contains(job.task)) inputs[job.task] = inputs_for(job, sandbox);
    }
    const auto ask = [&](std::size_t index) {
        const AnswerJob& job = pending[index];
        const std::uint64_t seed =
            settings_.seed() ^ std::stoull(job.hash.substr(0, 12), nullptr, 16);
        return wire::encoded(bench_questions(attempt_of(job), inputs.at(job.task), sandbox, seed));
    };
    runner::in_workers(pending.size(), runner::default_jobs(), ask,
                       [&](std::size_t index, const std::optional<std::string>& bytes) {
                           if (bytes) write_file(file_for(pending[index]), *bytes);
                           progress(index + 1, pending.size());
                       });
}

std::string Examiner::page(const Roster& roster) const {
    const auto describe = [&](report::PageData page) {
        page.set("title", "Questions for the bench");
        for (const Student& student : roster.students) {
            if (!student.has_work()) continue;
            const report::PageData section = page.add("student")
                                                 .set("name", student.label())
                                                 .set("page", feedback_path(student.id));
            for (std::size_t task = 0; task < student.answers.size(); ++task) {
                const AnswerJob job{task, student.answers[task].hash};
                for (const BenchQuestion& one :
                     stored_questions(file_for(job)).value_or(std::vector<BenchQuestion>())) {
                    const report::PageData item =
                        section.add("question")
                            .set("file", settings_.tasks[task].exercise->file_name())
                            .set("code", one.code);
                    report::add_paragraph(item, one.question);
                    report::add_paragraph(item.add("answer"), one.answer);
                }
            }
        }
    };
    return report::filled_page("questions_page.html", describe, classroom_files);
}

}  // namespace warpschool::classroom
