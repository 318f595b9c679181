#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "classroom/intake/answer_store.hpp"
#include "classroom/roster.hpp"
#include "classroom/settings.hpp"
#include "grading/marks.hpp"
#include "runner/process/sandbox.hpp"

namespace warpschool::classroom {

/// One answer's marks, and what made them.
struct Verdict {
    grading::Marks marks;
    std::string sandbox, device;
};

/// An answer to grade. Students who hand in the same bytes share one.
struct AnswerJob {
    std::size_t task = 0;
    std::string hash;

    bool operator<(const AnswerJob& other) const {
        return task != other.task ? task < other.task : hash < other.hash;
    }
};

/// The class's distinct answers, in an order that is the same in every process.
std::vector<AnswerJob> jobs_of(const Roster& roster);

/// Grades answers and keeps each verdict in a folder, under a name that changes with anything that
/// could change it. So a run that was killed, or a second one, grades only what is left.
class Marker {
public:
    using OnProgress = std::function<void(std::size_t done, std::size_t total)>;

    Marker(fs::path folder, const Settings& settings, Device device, bool confined);

    /// Where the answers that jobs name are.
    [[nodiscard]] const AnswerStore& answers() const { return answers_; }

    /// Grades the jobs that have no mark yet, and says how many there were. A task's solution goes
    /// first: unless that earns full marks here, none of its answers is graded.
    std::size_t grade(const std::vector<AnswerJob>& jobs, const runner::Sandbox& sandbox,
                      const OnProgress& progress) const;

    [[nodiscard]] std::optional<Verdict> verdict_on(const AnswerJob& job) const;
    /// Changes with anything that could change the verdict.
    [[nodiscard]] std::string key_of(const AnswerJob& job) const;
    /// The hash of a task's checks, hidden checks, skeleton, `main` and headers.
    [[nodiscard]] const std::string& checks_hash(std::size_t task) const { return checks_[task]; }

private:
    [[nodiscard]] fs::path verdict_file(const AnswerJob& job) const;
    [[nodiscard]] bool has_mark(const AnswerJob& job) const;
    void run(const std::vector<AnswerJob>& jobs, const runner::Sandbox& sandbox,
             const std::function<void()>& each) const;
    /// Why a task's answers cannot be graded, if its solution shows that they cannot.
    [[nodiscard]] std::string doubt_about(const AnswerJob& solution) const;

    fs::path folder_;
    AnswerStore answers_{folder_ / "answers"};
    const Settings& settings_;
    Device device_;
    std::string grader_;
    std::vector<std::string> checks_;
};

}  // namespace warpschool::classroom
