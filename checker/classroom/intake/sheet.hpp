#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "classroom/intake/spreadsheet.hpp"
#include "classroom/roster.hpp"

namespace warpschool::classroom {

enum class HandInState : std::uint8_t { unknown, nothing, draft, submitted };

/// One student's row of a sheet.
struct SheetRow {
    /// Counted from 0.
    std::size_t row = 0;
    /// The course system's own number, and that with its word: "Participant 101".
    std::string id, label;
    /// Empty under anonymous marking.
    std::string name;
    /// Logins, addresses and student numbers.
    std::vector<std::string> logins;
    /// The group's cell or, where no heading says which that is, each cell that could be.
    std::vector<std::string> groups;
    std::optional<double> maximum;
    HandInState state = HandInState::unknown;
    std::optional<WrittenTime> submitted, extended_until;
    bool late = false, extended = false, locked = false;

    /// "Ana Quill (101)", or else the label.
    [[nodiscard]] std::string who() const { return name.empty() ? label : name + " (" + id + ")"; }
};

/// The instructor's own sheet, as its course system's `read_sheet` understands it.
struct Sheet {
    Spreadsheet cells;
    const CourseSystem* system = nullptr;
    /// The row of the headings, and the column for the marks.
    std::size_t heading_row = 0, column = 0;
    std::optional<std::size_t> comment_column;
    bool decimal_comma = false, has_group_column = false;
    std::vector<SheetRow> rows;
    std::map<std::string, std::size_t> rows_by_id;
    /// Sentences for the instructor.
    std::vector<std::string> remarks;

    /// The index in `rows` of the one with this id.
    [[nodiscard]] std::optional<std::size_t> find(const std::string& id) const;

    // The rest is for reading it.
    [[nodiscard]] const Spreadsheet::Cells& headings() const { return cells.rows()[heading_row]; }
    [[nodiscard]] std::size_t filled_cells(std::size_t row) const;
    /// The column with the first of these lower-case headings that it has.
    [[nodiscard]] std::optional<std::size_t> column_called(
        const std::vector<std::string_view>& headings) const;
    /// The one whose heading is or holds this text. Throws Error unless there is exactly one.
    [[nodiscard]] std::size_t column_like(const std::string& wanted) const;
    /// Also learns `decimal_comma`. Throws Error for a cell that is not blank or plainly a number.
    std::optional<double> read_maximum(std::size_t row, std::size_t at_column);
    /// Takes `logins` from the columns before `end`, and any that is headed as one, less `others`.
    void read_logins(std::size_t end, const std::vector<std::size_t>& others);
    /// Remarks on a row that is nobody's, unless it is blank.
    void pass_over(std::size_t row);
};

/// `column` is the heading to fill, if it has to be said. Throws Error, naming the cause.
Sheet load_sheet(const fs::path& file, const std::string& column);

/// With a decimal point or a decimal comma, and perhaps an exponent.
std::optional<double> number_in(const std::string& text);

}  // namespace warpschool::classroom
