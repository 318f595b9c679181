#pragma once

#include <string>
#include <vector>

#include "classroom/intake/matching.hpp"
#include "classroom/marking/gradebook.hpp"

namespace warpschool::classroom {

/// What became of one student's cell.
struct CellAccount {
    /// As a spreadsheet counts it, from 1.
    std::size_t row = 0;
    std::string who, before, after;
    /// "filled in", "replaced", "the same" or "left alone".
    std::string fate;
    /// Whose mark it got and what they were matched by, or why it got none.
    std::string why;
};

/// The instructor's own sheet, with the marks entered and every other byte as it was.
class Upload {
public:
    /// Completes the roster, as match_rows does.
    Upload(Sheet sheet, Roster& roster);

    /// Enters a mark, scaled to the sheet's own maximum. Anything but a mark leaves the cell alone.
    void fill(const StudentMarks& marks, double max_mark);

    /// Adds to the student's comments, for a sheet that has a column of them.
    void comment(const StudentMarks& marks, const Settings& settings);

    [[nodiscard]] const Sheet& sheet() const { return sheet_; }
    /// One for each student's row.
    [[nodiscard]] const std::vector<CellAccount>& accounts() const { return accounts_; }
    /// A sentence that counts them.
    [[nodiscard]] std::string summary() const;
    /// Each value that was replaced, and whatever else to know before uploading.
    [[nodiscard]] const std::vector<std::string>& remarks() const { return remarks_; }

private:
    void enter(const SheetRow& row, double mark, double max_mark, CellAccount& account);

    Sheet sheet_;
    std::vector<CellAccount> accounts_;
    std::vector<std::string> remarks_;
    bool said_unscaled_ = false;
};

}  // namespace warpschool::classroom
