#include "classroom/output/feedback_archive.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "classroom/output/student_feedback.hpp"
#include "classroom/systems/course_system.hpp"

namespace warpschool::classroom {
namespace {

/// For a file that a whole group will see: the checks' marks, without one member's reasons.
StudentMarks for_whole_group(StudentMarks marks, const Student& group) {
    marks.student = &group;
    marks.reasons = {"This is what the checks gave. Each member's own mark is in the gradebook."};
    for (TaskOutcome& outcome : marks.outcomes) {
        outcome.mark = outcome.earned;
        outcome.overridden.reset();
    }
    marks.total = sum_of(marks.outcomes);
    return marks;
}

std::string as_source_comment(std::string_view text) {
    std::string comment;
    for (const std::string_view line : lines_of(text))
        comment += fmt::format("//{}{}\n", line.empty() ? "" : " ", line);
    return comment;
}

}  // namespace

FeedbackArchive::FeedbackArchive(const fs::path& file, const course::Course& course,
                                 const Settings& settings, const Roster& roster, const Sheet* sheet)
    : draft_(file, ""), course_(course), settings_(settings), roster_(roster), sheet_(sheet) {}

void FeedbackArchive::add(const StudentMarks& result) {
    const Student& student = *result.student;
    const CourseSystem& system = *roster_.system;
    const bool has_row = sheet_ != nullptr && sheet_->system == &system && student.rows.size() == 1;
    const std::string name =
        student.submission.empty()
            ? ""
            : system.feedback_name(student,
                                   has_row ? &sheet_->rows[student.rows.front()] : nullptr);
    if (name.empty()) return;

    // Without a list of its members, a group is known only by a name that is not its row's.
    const Student group{.name = student.group.empty() ? student.name : student.group,
                        .strays = student.strays};
    const bool is_shared =
        student.has_members_apart || (system.shares_feedback_in_groups &&
                                      (student.is_in_listed_group || student.has_another_name));
    const StudentMarks marks = is_shared ? for_whole_group(result, group) : result;
    const std::string ending = lower_case(fs::path(name).extension().string());
    std::string contents;
    if (ending == ".html" || ending == ".zip") {
        contents = feedback_page(marks, course_, settings_);
        if (ending == ".zip") contents = zipped({{"feedback.html", contents}});
    } else {
        contents = as_source_comment(feedback_text(marks, course_, settings_));
    }
    draft_.add(zip_.entry(name, contents));
}

std::string FeedbackArchive::finish() {
    draft_.finish(zip_.ending());
    return fmt::format("upload-feedback.zip has {}. {}", counted(zip_.count(), "file"),
                       roster_.system->on_feedback_upload);
}

}  // namespace warpschool::classroom
