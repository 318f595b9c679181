#pragma once

#include "classroom/bench/questions.hpp"
#include "classroom/marking/marker.hpp"

namespace warpschool::classroom {

/// Makes the class's bench questions, and keeps them in a folder as Marker keeps verdicts.
class Examiner {
public:
    Examiner(fs::path folder, const Settings& settings, const Marker& marker)
        : folder_(std::move(folder)), settings_(settings), marker_(marker) {}

    /// For the jobs that have been graded and have none yet.
    void prepare(const std::vector<AnswerJob>& jobs, const runner::Sandbox& sandbox,
                 const Marker::OnProgress& progress) const;
    /// With the answers, so it is for the staff alone.
    [[nodiscard]] std::string page(const Roster& roster) const;

private:
    [[nodiscard]] fs::path file_for(const AnswerJob& job) const {
        return folder_ / marker_.key_of(job);
    }
    [[nodiscard]] grading::Attempt attempt_of(const AnswerJob& job) const;
    /// A few of those that the exercise's own checks give.
    [[nodiscard]] std::vector<grading::KeptRun> inputs_for(const AnswerJob& job,
                                                           const runner::Sandbox& sandbox) const;

    fs::path folder_;
    const Settings& settings_;
    const Marker& marker_;
};

}  // namespace warpschool::classroom
