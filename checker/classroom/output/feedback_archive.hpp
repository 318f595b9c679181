#pragma once

#include <string>

#include "classroom/intake/sheet.hpp"
#include "classroom/marking/gradebook.hpp"
#include "classroom/zip.hpp"

namespace warpschool::classroom {

/// Each student's feedback, under the name by which their course system takes it back.
class FeedbackArchive {
public:
    /// `sheet` may be null. The download's system must have a `feedback_name`.
    FeedbackArchive(const fs::path& file, const course::Course& course, const Settings& settings,
                    const Roster& roster, const Sheet* sheet);

    void add(const StudentMarks& result);
    /// Gives a sentence on what it holds, and how to upload it.
    std::string finish();

private:
    Draft draft_;
    ZipWriter zip_;
    const course::Course& course_;
    const Settings& settings_;
    const Roster& roster_;
    const Sheet* sheet_;
};

}  // namespace warpschool::classroom
