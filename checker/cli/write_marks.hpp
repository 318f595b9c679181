#pragma once

// The second half of `grade`: from verdicts to the files in the output folder, and the summary.

#include "classroom/bench/examiner.hpp"
#include "classroom/marking/overrides.hpp"
#include "classroom/output/folder.hpp"
#include "classroom/output/upload.hpp"

namespace warpschool::cli {

struct MarkedClass {
    const course::Course& course;
    const classroom::Settings& settings;
    Device device;
    const classroom::OutputFolder& out;
    const classroom::Marker& marker;
    const classroom::Examiner& examiner;
    const classroom::Roster& roster;
    const classroom::Overrides& overrides;
    /// Null without a sheet.
    classroom::Upload* upload;
    std::vector<std::string> deadline_remarks;
};

/// Gives the command's exit status.
int write_marks(const MarkedClass& run);

}  // namespace warpschool::cli
