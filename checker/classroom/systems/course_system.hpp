#pragma once

// What Warpschool knows of a course system. A new one is a file in this folder that defines a
// CourseSystem, and a line in `course_systems`.

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classroom/intake/sheet.hpp"
#include "classroom/roster.hpp"

namespace warpschool::classroom {

/// Whose a file is, as its path says.
struct Origin {
    /// The same for every file of one submission.
    std::string key;
    /// Its path within the submission, which is empty for the submission's folder.
    std::string path;
    /// Its author, with no answers yet.
    Student author;
    /// Where a download has several attempts at a submission, the greatest is the one graded.
    std::string attempt;
};

/// What a receipt or the download's metadata says about a submission.
struct SubmissionRecord {
    /// One student, or each of a group.
    std::vector<Student> authors;
    std::optional<WrittenTime> submitted;
    /// By a file's path in the download, the name that the student gave it.
    std::map<std::string, std::string> original_names;
};
/// By Origin::key.
using SubmissionRecords = std::map<std::string, SubmissionRecord>;

/// The rows of a sheet that get a student's mark.
struct RowMatch {
    /// Indexes of Sheet::rows.
    std::vector<std::size_t> rows;
    /// What they were found by, such as "id" or "group".
    std::string by;
    /// A sentence for the instructor: why there are none, or what is doubtful about them.
    std::string remark;
};

struct CourseSystem {
    /// As `layout` in grades.json.
    std::string_view name;
    /// Nothing for a path that this system would not write. `sheet` is null unless it is this
    /// system's own.
    std::optional<Origin> (*origin_of)(std::string_view path, bool folder,
                                       const Sheet* sheet) = nullptr;
    /// Whether Student::written_id is a login or a student number, and so means something in
    /// another system's sheet.
    bool ids_are_public = false;
    /// Whether a student has another id in each assignment.
    bool renumbers_each_lab = false;
    /// Only where its download changes a person's name: each way in which it may write this one.
    std::vector<std::string> (*spellings_of)(const std::string& name) = nullptr;
    /// Why `due` cannot be applied to a submission that has no time.
    std::string_view without_times;

    /// Only where a download has receipts or metadata: whether a path is one of those, and what
    /// their texts say, by path. `keys` are all the submissions'.
    bool (*is_record)(std::string_view path) = nullptr;
    SubmissionRecords (*read_records)(const std::map<std::string, std::string>& texts,
                                      const std::vector<std::string>& keys) = nullptr;

    /// Only where it has a sheet to fill in. Reads `sheet.cells` into the rest, or gives false if
    /// they are not this system's. Throws Error if they are, and cannot be filled for certain.
    bool (*read_sheet)(Sheet& sheet, const std::string& column) = nullptr;
    /// For each student of its own download, in order. It may complete their names.
    std::vector<RowMatch> (*match)(const Sheet& sheet, std::vector<Student>& students) = nullptr;
    /// What to know before a sheet is uploaded for the second time.
    std::string_view on_second_upload;
    /// Whether its sheet may have a mark above the maximum.
    bool takes_extra_credit = false;

    /// Only where it takes an archive of feedback: the name of a student's file in that, whose
    /// ending says what it must hold, or nothing. `row` is theirs in this system's sheet, or null.
    std::string (*feedback_name)(const Student& student, const SheetRow* row) = nullptr;
    /// Whether one student's file is shown to all of their group.
    bool shares_feedback_in_groups = false;
    std::string_view on_feedback_upload;
};

extern const CourseSystem blackboard, canvas, gradescope_export, moodle, own_folders, one_student;

/// Those that a download is tried against, the most particular first.
std::span<const CourseSystem* const> course_systems();

}  // namespace warpschool::classroom
