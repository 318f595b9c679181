#pragma once

#include "classroom/term/lab.hpp"

namespace warpschool::classroom {

struct TermTotals {
    std::string csv;
    std::size_t students = 0;
    /// Sentences on rows that may be one student's.
    std::vector<std::string> remarks;
};

/// A row for each student, who is known from lab to lab by an address, an id or else a name.
TermTotals term_totals(const std::vector<Lab>& labs);

}  // namespace warpschool::classroom
