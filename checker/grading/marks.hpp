#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "record/record.hpp"
#include "record/setup.hpp"
#include "runner/compile/source_file.hpp"

namespace warpschool::grading {

enum class Status : std::uint8_t {
    passed,
    failed,
    /// The checker's own trouble, which says nothing about the answer.
    not_graded,
    /// A single check that only the simulator can make, in a run on a GPU.
    skipped,
};

/// The name in JSON, such as "not-graded".
std::string_view name_of(Status status);

/// The thread to follow, to see how a wrong value came about: the one that wrote it or first made
/// its NaN, that was kept from writing it, or else that came nearest.
struct Origin {
    /// Empty if there is none.
    std::string kernel;
    /// From 1: among the runs that the check made, and among that run's launches of the kernel.
    std::uint32_t run = 0, launch = 0;
    Dim3 block, thread;
    Location location;
};

/// A check's feedback tells of so many kinds of finding.
inline constexpr std::size_t most_findings_shown = 3;

struct CheckMark {
    std::string name;
    Status status = Status::passed;
    int max_points = 0;
    /// Whether it failed without being tried, because of an earlier check.
    bool held_back = false;
    /// Whether it is from an instructor's hidden checks.
    bool hidden = false;
    /// Whether it judges the modelled time of results that earlier checks have found right.
    bool on_speed = false;
    /// What the failing run was given: "n = 1000".
    std::string scenario;
    /// The first thing that the check found wrong, and the lines that it points at.
    std::string message;
    std::vector<Location> locations;
    /// The errors that failed it, and any notes from the same run.
    std::vector<Finding> findings;
    /// The end of what the failing run printed.
    std::string output;
    /// The heading in the lesson to read, unless a finding or `cause` leads to a better.
    std::string section;
    CauseKind cause = CauseKind::unknown;
    Origin origin;
    /// Whether its results were right, and only their modelled time failed it.
    bool too_slow = false;

    [[nodiscard]] int points() const { return status == Status::passed ? max_points : 0; }
    /// Its first error that names a thread of a kernel, or null.
    [[nodiscard]] const Finding* finding_in_kernel() const { return first_in_kernel(findings); }
    /// Whether `step` can open its failing run at the thread that went wrong.
    [[nodiscard]] bool can_be_stepped() const {
        return status == Status::failed && !hidden &&
               (finding_in_kernel() != nullptr || !origin.kernel.empty());
    }
    /// The message, or else the first finding's.
    [[nodiscard]] std::string summary() const;
};

/// The run most worth looking at: a failing one if there is any.
struct Sample {
    std::string check;
    Trace trace;
    double cost_scale = 1;
    /// Whether a check failed on this run's timeline.
    bool failed_on_timeline = false;
};

/// What a check gave the program in one run, and what came back.
struct KeptRun {
    std::string check;
    Setup setup;
    std::vector<std::string> pieces;
    std::vector<Result> results;
};

/// A modelled time of right results, beside its target.
struct Timing {
    /// Empty if no time was judged.
    std::string card;
    std::string scenario;
    double microseconds = 0, target = 0;
    /// The learner's least time for this scenario, this one included, or 0 where none is kept.
    double best = 0;
};

/// The verdict on one answer to one exercise.
struct Marks {
    std::string name;
    Status status = Status::not_graded;
    Device device = Device::sim;
    int points = 0, max_points = 0;
    /// Whether the answer is the skeleton as it was handed out.
    bool untouched = false;
    /// Whether it was not graded because grading was interrupted, or Options::impatient gave up.
    bool cut_short = false;
    /// Why it was not graded.
    std::string message;
    std::vector<CheckMark> checks;
    /// Notes, which belong to no one check.
    std::vector<Finding> compile_warnings;
    /// The notes of runs in which nothing went wrong or was made to. Only `verify` shows them.
    std::vector<Finding> clean_run_notes;
    /// The files that locations name, as they were when graded. The answer is first.
    std::vector<runner::SourceFile> sources;
    Sample sample;
    /// That of the last check on speed that was tried.
    Timing timing;
    /// With Options::keep_runs, those in which no call was made to fail.
    std::vector<KeptRun> runs;
    /// The GPU that also passed it, or a warning about one that did not. Neither changes the mark.
    std::string confirmed_on, warning;

    /// What the learner reads first, or null.
    [[nodiscard]] const CheckMark* first_failure() const;
    /// Whether it has a modelled time, and no check failed for anything but that.
    [[nodiscard]] bool is_right_and_timed() const;
    /// The part of `name` before its slash.
    [[nodiscard]] std::string lesson() const { return name.substr(0, name.find('/')); }
    /// The compiler's warnings and then every check's, with repeats left out.
    [[nodiscard]] std::vector<Finding> findings() const;
};

/// For passing between processes of the same build, and for the cache.
std::string encode(const Marks& marks);
Marks decode_marks(std::string_view bytes);

}  // namespace warpschool::grading
