#pragma once

#include <map>

#include "record/counters.hpp"
#include "sim/exec/grid.hpp"

namespace warpschool::sim {

/// Adds an observer that keeps all of the grid's counters but its instructions, which are
/// Grid::executed.
Counters& add_counting(Grid& grid);

class CountingByLine {
public:
    virtual ~CountingByLine() = default;
    /// Each is what the launch's counters would be if only that line were counted.
    [[nodiscard]] virtual std::map<LineId, Counters> counters() const = 0;
};

/// The same for each line of source, but for barriers. It is slower.
const CountingByLine& add_counting_by_line(Grid& grid);

}  // namespace warpschool::sim
