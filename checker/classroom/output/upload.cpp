#include "classroom/output/upload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "classroom/output/student_feedback.hpp"
#include "classroom/systems/course_system.hpp"

namespace warpschool::classroom {
namespace {

constexpr const char *filled_in = "filled in", *overwritten = "replaced", *same = "the same",
                     *left_alone = "left alone";

bool is_excused(const std::string& cell) {
    return lower_case(cell) == "ex" || lower_case(cell) == "excused";
}

}  // namespace

Upload::Upload(Sheet sheet, Roster& roster) : sheet_(std::move(sheet)) {
    for (const RowOwner& owner : match_rows(sheet_, roster)) {
        const SheetRow& row = sheet_.rows[accounts_.size()];
        const std::string value = sheet_.cells.text(row.row, sheet_.column);
        accounts_.push_back({.row = row.row + 1,
                             .who = row.who(),
                             .before = value,
                             .after = value,
                             .fate = left_alone,
                             .why = owner.student.empty() ? "It fits several submissions."
                                    : owner.by.empty()    ? "No submission fits it."
                                                          : fmt::format("Matched with {} by {}.",
                                                                        owner.student, owner.by)});
    }
}

void Upload::fill(const StudentMarks& marks, double max_mark) {
    for (const std::size_t index : marks.student->rows) {
        const SheetRow& row = sheet_.rows[index];
        CellAccount& account = accounts_[index];
        if (!marks.student->work_from.empty())
            account.why =
                fmt::format("Has the work of {}, as one of its group.", marks.student->work_from);
        if (marks.total.standing != Standing::graded) {
            account.why += fmt::format(" The work is {}.", marks.total.text());
            if (!account.before.empty()) {
                remarks_.push_back(fmt::format("{} is {}, and keeps the {} that is in the sheet.",
                                               row.who(), marks.total.text(), account.before));
            }
        } else if (is_excused(account.before)) {
            account.why += " The student is excused.";
            remarks_.push_back(fmt::format("{} is excused in the sheet, and stays so.", row.who()));
        } else {
            enter(row, marks.total.value, max_mark, account);
        }
    }
}

void Upload::comment(const StudentMarks& marks, const Settings& settings) {
    if (!sheet_.comment_column || marks.total.standing != Standing::graded) return;
    for (const std::size_t index : marks.student->rows) {
        const std::size_t row = sheet_.rows[index].row, column = *sheet_.comment_column;
        const std::string before = sheet_.cells.text(row, column),
                          after = with_comment(before, marks, settings);
        if (after != before && !is_excused(accounts_[index].before))
            sheet_.cells.set(row, column, after);
    }
}

void Upload::enter(const SheetRow& row, double mark, double max_mark, CellAccount& account) {
    if (!row.maximum && !std::exchange(said_unscaled_, true)) {
        remarks_.push_back(
            fmt::format("The sheet gives no maximum for row {}. Such marks are out of {}.",
                        account.row, number_text(max_mark)));
    }
    if (mark > to_hundredths(max_mark) && !sheet_.system->takes_extra_credit) {
        remarks_.push_back(fmt::format(
            "{} has {} of {}. {} takes no more than the maximum, so the sheet has that.", row.who(),
            number_text(mark), number_text(max_mark), sheet_.system->name));
        mark = max_mark;
    }
    const std::string text = number_text(mark * row.maximum.value_or(max_mark) / max_mark);
    if (number_in(account.before) == number_in(text)) {
        account.fate = same;
        return;
    }
    account.after = sheet_.decimal_comma ? replaced(text, ".", ",") : text;
    account.fate = account.before.empty() ? filled_in : overwritten;
    sheet_.cells.set(row.row, sheet_.column, account.after);
    if (!account.before.empty()) {
        remarks_.push_back(fmt::format("{} had {} in the sheet, which upload.csv replaces with {}.",
                                       row.who(), account.before, account.after));
    }
    if (row.locked) {
        remarks_.push_back(fmt::format("The grade of {} is locked, so {} will skip the {}.",
                                       row.who(), sheet_.system->name, account.after));
    }
}

std::string Upload::summary() const {
    std::vector<std::string> parts;
    for (const char* fate : {filled_in, overwritten, same, left_alone}) {
        const auto count = std::ranges::count(accounts_, fate, &CellAccount::fate);
        if (count > 0) parts.push_back(fmt::format("{} {}", count, fate));
    }
    return fmt::format("The sheet has {}: {}.", counted(accounts_.size(), "student"),
                       joined(parts, ", "));
}

}  // namespace warpschool::classroom
