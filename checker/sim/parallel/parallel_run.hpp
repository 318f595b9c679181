#pragma once

// An attempt to run a launch's blocks on several host threads. It stands only if the blocks prove
// independent and no check has anything to say, so that any order of them gives the same results.
// Otherwise memory is put back, and the launch is run in order, with the checks that can say who
// did what. Those keep a history of every byte, so even on one core the attempt saves time and
// memory.

#include <memory>

#include "record/counters.hpp"
#include "sim/exec/grid.hpp"
#include "sim/measure/touched_bytes.hpp"

namespace warpschool::workload {
struct Workload;
}

namespace warpschool::sim {

struct SampleHistory;

class ParallelRun {
public:
    /// Whether the launch is large enough, of a kind that can be tried, and has not failed before.
    static bool suits(Grid& launch);

    /// `launch` has not begun, and is left as it is. `history` is as for Launch.
    ParallelRun(Grid& launch, SampleHistory* history);
    ParallelRun(const ParallelRun&) = delete;
    ParallelRun& operator=(const ParallelRun&) = delete;
    ~ParallelRun();

    /// Runs about `budget` more warp instructions on each core. After `faulted`, call `undo`.
    Progress advance(std::uint64_t budget);
    void undo();

    struct Totals {
        Counters counters;
        std::uint64_t surcharge = 0;
    };
    /// These three are for a run that has finished.
    [[nodiscard]] const Totals& totals() const;
    void add_touched_to(TouchedBytes& all) const;
    workload::Workload take_workload();
    [[nodiscard]] std::uint64_t blocks_done() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace warpschool::sim
