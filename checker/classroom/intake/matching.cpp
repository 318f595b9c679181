#include "classroom/intake/matching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "classroom/intake/intake.hpp"
#include "classroom/intake/names.hpp"
#include "classroom/systems/course_system.hpp"

namespace warpschool::classroom {
namespace {

using RowSet = std::set<std::size_t>;

/// Finds the students of one system's download in another system's sheet, where neither knows the
/// other's numbers.
class Directory {
public:
    Directory(const Sheet& sheet, const CourseSystem& download)
        : sheet_(sheet), download_(download) {
        for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
            const std::string& name = sheet.rows[row].name;
            std::vector<std::string> spellings;
            if (download.spellings_of != nullptr) spellings = download.spellings_of(name);
            spellings.push_back(name);
            for (const std::string& spelling : spellings) {
                names_[given_name_first(spelling)].insert(row);
                names_[name_words(spelling)].insert(row);
            }
            for (const std::string& cell : sheet.rows[row].logins) {
                const std::string login = lower_case(cell);
                logins_[login].insert(row);
                if (contains(login, "@")) mailboxes_[login.substr(0, login.find('@'))].insert(row);
            }
            // The instructor may have named folders by the numbers in a gradebook.
            if (&download == &own_folders && sheet.system == &canvas)
                logins_[sheet.rows[row].id].insert(row);
        }
    }

    [[nodiscard]] RowMatch match(const Student& student) const {
        const std::string id = download_.ids_are_public ? lower_case(student.written_id) : "";
        RowSet by_id = look_up(logins_, id);
        if (by_id.empty()) by_id = look_up(mailboxes_, id);
        const RowSet by_address = look_up(logins_, lower_case(student.email));
        RowSet found = by_id;
        found.insert(by_address.begin(), by_address.end());
        std::string by = by_id.empty() ? "address" : "login";
        const RowSet by_name = look_up(
            names_, given_name_first(student.written_name.empty() ? id : student.written_name));
        if (found.empty()) {
            found = by_name;
            std::erase_if(found, [&](std::size_t row) { return is_namesake(student, row); });
            by = "name";
        } else if (found.size() == 1 && !by_name.contains(*found.begin()) && by_address.empty() &&
                   !student.written_name.empty()) {
            // A mistyped student number can be another's.
            found.insert(by_name.begin(), by_name.end());
        }
        if (found.size() < 2) return {.rows = {found.begin(), found.end()}, .by = by};
        return {.remark =
                    fmt::format("Both {} and {} could be meant.", sheet_.rows[*found.begin()].who(),
                                sheet_.rows[*found.rbegin()].who())};
    }

private:
    using RowIndex = std::map<std::string, RowSet>;

    static RowSet look_up(const RowIndex& index, const std::string& key) {
        return !key.empty() && index.contains(key) ? index.at(key) : RowSet{};
    }

    /// Whether a row has an address, and the student another.
    [[nodiscard]] bool is_namesake(const Student& student, std::size_t row) const {
        return !student.email.empty() &&
               std::ranges::any_of(sheet_.rows[row].logins,
                                   [](const auto& cell) { return contains(cell, "@"); });
    }

    const Sheet& sheet_;
    const CourseSystem& download_;
    RowIndex names_, logins_, mailboxes_;
};

std::vector<RowMatch> matches_of(const Sheet& sheet, Roster& roster) {
    if (roster.system == sheet.system) return sheet.system->match(sheet, roster.students);
    const Directory directory(sheet, *roster.system);
    std::vector<RowMatch> matches;
    matches.reserve(roster.students.size());
    for (const Student& student : roster.students) matches.push_back(directory.match(student));
    return matches;
}

void note_once(Student& student, const std::string& note) {
    if (std::ranges::count(student.notes, note) == 0) student.notes.push_back(note);
}

/// What a row says of the submission that it is matched with.
void learn_from(const SheetRow& row, std::size_t index, const std::string& by, Student& student) {
    student.rows.push_back(index);
    if (by == "group") {
        student.is_team = true;
        student.members.push_back({index, row.id, row.label, row.name, row.logins, row.late,
                                   row.extended, row.extended_until});
    } else {
        student.logins = row.logins;
        student.name_in_sheet = row.name;
    }
    if (!student.extended_until) student.extended_until = row.extended_until;
    student.late |= row.late;
    student.has_extension |= row.extended;
    if (!student.submitted) student.submitted = row.submitted;
    if (row.state == HandInState::draft)
        note_once(student, "The sheet says that this is a draft, which was not submitted.");
    if (row.state == HandInState::nothing)
        note_once(student, "The sheet says that nothing was submitted, so it may be out of date.");
}

Student absentee(const SheetRow& row, std::size_t index, std::size_t tasks,
                 std::set<std::string>& ids) {
    Student student{.id = unused_id(ids.contains(row.id) ? one_line(row.label) : row.id, ids),
                    .name = row.name.empty() ? row.label : row.name,
                    .rows = {index},
                    .logins = row.logins,
                    .has_extension = row.extended,
                    .extended_until = row.extended_until,
                    .answers = std::vector<HandedIn>(tasks)};
    if (row.state == HandInState::draft || row.state == HandInState::submitted) {
        student.notes.push_back(fmt::format(
            "The sheet says that there is {}, but nothing in the download fits this row.",
            row.state == HandInState::draft ? "a draft" : "a submission"));
    }
    return student;
}

}  // namespace

std::vector<RowOwner> match_rows(const Sheet& sheet, Roster& roster) {
    roster.is_whole_class = true;
    std::vector<std::string>& remarks = roster.remarks;
    const std::vector<RowMatch> matches = matches_of(sheet, roster);
    std::vector<std::vector<std::size_t>> claims(sheet.rows.size());
    std::set<std::string> ids;
    for (std::size_t i = 0; i < matches.size(); ++i) {
        Student& student = roster.students[i];
        ids.insert(student.id);
        for (const std::size_t row : matches[i].rows) claims[row].push_back(i);
        student.group_remark =
            !matches[i].rows.empty()
                ? matches[i].remark
                : std::string(trimmed(fmt::format("{} ({}) has no row in the sheet. {}",
                                                  student.name, student.id, matches[i].remark)));
        if (!student.group_remark.empty()) remarks.push_back(student.group_remark);
    }

    std::vector<RowOwner> owners(sheet.rows.size());
    for (std::size_t i = 0; i < sheet.rows.size(); ++i) {
        const SheetRow& row = sheet.rows[i];
        if (claims[i].empty()) {
            roster.students.push_back(
                absentee(row, i, roster.students.front().answers.size(), ids));
            owners[i] = {roster.students.back().id};
        } else if (claims[i].size() == 1) {
            Student& student = roster.students[claims[i].front()];
            owners[i] = {student.id, matches[claims[i].front()].by};
            learn_from(row, i, owners[i].by, student);
        } else {
            remarks.push_back(
                fmt::format("Row {} of the sheet, {}, fits both {} and {}, and is left alone.",
                            row.row + 1, row.who(), roster.students[claims[i][0]].label(),
                            roster.students[claims[i][1]].label()));
        }
    }
    for (Student& student : roster.students) {
        if (student.rows.size() == 1 && !sheet.system->renumbers_each_lab)
            student.logins.push_back(sheet.rows[student.rows.front()].id);
    }
    if (const auto by_name = std::ranges::count(owners, "name", &RowOwner::by); by_name > 0) {
        remarks.push_back(
            fmt::format("{} of the sheet matched by name alone. class.html shows which.",
                        counted(by_name, "row")));
    }
    remarks.insert(remarks.end(), sheet.remarks.begin(), sheet.remarks.end());
    return owners;
}

}  // namespace warpschool::classroom
