#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "record/counters.hpp"
#include "record/setup.hpp"
#include "sim/code/program.hpp"
#include "sim/exec/launch_config.hpp"
#include "sim/measure/footprint.hpp"

namespace warpschool::workload {
struct Workload;
}

namespace warpschool::sim {

struct Grid;
class Reporter;
struct SampleHistory;

/// One run of a kernel, with the observers that check and count it. Several may be under way at
/// once. All that the constructor takes by reference must outlive it.
class Launch {
public:
    /// With a `history`, it is written down for the speed model, as Setup::modelling says.
    Launch(Program& program, const Kernel& kernel, LaunchConfig config, const Setup& setup,
           DriverBuffers& buffers, SampleHistory* history = nullptr);
    Launch(const Launch&) = delete;
    Launch& operator=(const Launch&) = delete;
    ~Launch();

    /// For adding more observers, before the first `advance`.
    Grid& grid();
    /// For findings that are made outside, and belong among the launch's own.
    Reporter& reporter();

    /// Runs about `budget` more warp instructions. Results do not depend on the budgets. Call it
    /// again after `running` or `waiting`; polling counts towards the instruction limit,
    /// and an instruction that is slow to simulate counts as several.
    Progress advance(std::uint64_t budget);
    /// Before the first `advance`, and with no observer added from outside: goes on with a
    /// ParallelRun, and returns whether there is more to do. Nothing else may use the device's
    /// memory meanwhile. Afterwards `advance` does whatever is left, which is all or nothing.
    bool advance_in_parallel(std::uint64_t budget);
    /// Ends a launch that is waiting for something that will never come, as `endless`.
    void abandon();

    /// Every fault comes with a finding.
    [[nodiscard]] Fault fault() const;
    [[nodiscard]] Counters counters() const;
    [[nodiscard]] std::uint64_t blocks_done() const;
    /// What Setup::instruction_limit counts.
    [[nodiscard]] std::uint64_t work() const;
    /// What failed assertions have written since the last call, for standard error.
    std::string take_error_output();
    /// The findings since the last call, folded, causes first. Some come only at the end.
    std::vector<Finding> take_findings();
    /// All the global memory used so far.
    [[nodiscard]] Footprint footprint() const;
    /// Once, after it has ended. Null if it had no history.
    std::unique_ptr<workload::Workload> take_workload();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace warpschool::sim
