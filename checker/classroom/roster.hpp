#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "classroom/deadline.hpp"

namespace warpschool::classroom {

struct CourseSystem;

/// What a student handed in for one task. With no hash and no problem, that is nothing.
struct HandedIn {
    /// Its path in the submission.
    std::string file;
    /// Its name in the AnswerStore.
    std::string hash;
    /// Why it cannot be graded.
    std::string problem;
    /// The paths in the submission of its own headers.
    std::vector<std::string> headers;
    bool is_skeleton = false;

    [[nodiscard]] bool exists() const { return !hash.empty() || !problem.empty(); }
};

/// One of a group that the download names as one, from their row of the sheet.
struct Member {
    /// An index of Sheet::rows.
    std::size_t row = 0;
    std::string id, label, name;
    std::vector<std::string> logins;
    /// As for Student.
    bool late = false, has_extension = false;
    std::optional<WrittenTime> extended_until;

    /// "Ana Quill (101)", or else the label.
    [[nodiscard]] std::string who() const { return name.empty() ? label : name + " (" + id + ")"; }
};

/// Whoever gets a mark: one student, or a group that the download names as one.
struct Student {
    /// Unique in the class.
    std::string id;
    std::string name, email;
    /// The id and the name exactly as the download has them. Either may be empty, or another's too.
    std::string written_id, written_name;
    /// Origin::key of their work, and one of its files as the download names it. Both are empty for
    /// one who handed nothing in.
    std::string submission, upload;
    /// The indexes of Sheet::rows that get their mark, and what else those rows call them.
    std::vector<std::size_t> rows;
    std::vector<std::string> logins;
    std::string name_in_sheet;

    /// Whether the download names a group, and those of it who have no mark of their own.
    bool is_team = false;
    /// Whether any member has been given a mark of their own.
    bool has_members_apart = false;
    std::vector<Member> members;
    /// For a member who has: the group's name or id, and who handed their work in if another did.
    std::string group, work_from;
    /// The Member's id and label, which mean something only in this assignment.
    std::vector<std::string> member_names;
    /// Whether that is one of the settings' groups.
    bool is_in_listed_group = false;
    /// Whether the download's name is not the row's, and so may be a group's. The roster then has a
    /// remark, which a group in the settings answers.
    bool has_another_name = false;
    std::string group_remark;

    std::optional<WrittenTime> submitted;
    bool late = false;
    /// Seconds after their own deadline, if that is known.
    std::optional<std::time_t> late_by;
    /// One that the course system granted, with its end if the sheet gives it; and the settings'
    /// own.
    bool has_extension = false;
    std::optional<WrittenTime> extended_until;
    std::optional<Extension> extension;
    /// One for each task.
    std::vector<HandedIn> answers;
    /// Files that are no task's answer.
    std::vector<std::string> strays;
    /// Sentences for the instructor.
    std::vector<std::string> notes;

    /// "Ana Quill (101)", or the id alone.
    [[nodiscard]] std::string label() const { return name == id ? id : name + " (" + id + ")"; }
    [[nodiscard]] bool has_work() const { return std::ranges::any_of(answers, &HandedIn::exists); }
    /// The same for all who may share their work.
    [[nodiscard]] std::string team() const {
        return is_in_listed_group ? "group " + group : submission;
    }
};

/// What became of a download's files. Each is counted once, and an archive as the files in it.
struct FileCounts {
    std::size_t graded = 0, not_used = 0, spare_copies = 0, refused = 0, nobodys = 0, records = 0,
                hidden = 0;
};

struct Roster {
    const CourseSystem* system = nullptr;
    std::vector<Student> students;
    /// Files that are no student's.
    std::vector<std::string> strays;
    /// The first of the hidden files and tools' folders that were passed over.
    std::vector<std::string> hidden;
    FileCounts files;
    /// Sentences for the instructor, on the class as a whole.
    std::vector<std::string> remarks;
    /// Whether a sheet has added all who handed nothing in.
    bool is_whole_class = false;
};

}  // namespace warpschool::classroom
