#pragma once

#include <deque>
#include <optional>

#include "sim/checks/reporter.hpp"
#include "sim/exec/block_scheduler.hpp"
#include "sim/measure/profile/sampler.hpp"
#include "sim/measure/touched_bytes.hpp"
#include "sim/parallel/isolation.hpp"
#include "sim/parallel/kernel_copy.hpp"

namespace warpschool::sim {

/// Some blocks of a ParallelRun, with a grid and checks of their own. So what they do depends on
/// nothing that the same host thread ran before, not even the junk in their registers.
class Batch {
public:
    Batch(const Grid& launch, const KernelCopy& copy, TouchedBytes& touched, Claims& claims,
          Habits& habits);

    /// Runs about `budget` more warp instructions. `faulted` means that the run has to be given up.
    Progress advance(std::uint64_t budget);

    std::deque<BlockRange> ranges;
    /// For the launch's clock, which is not this batch's to move.
    std::uint64_t cycles = 0;
    Grid grid;
    const Counters& counters;
    std::uint64_t blocks_done = 0;

    void on(const event::BlockEnded& /*event*/) {
        ++blocks_done;
        last_ending_ = grid.work();
    }

private:
    Reporter reporter_{grid};
    std::optional<BlockScheduler> blocks_;
    std::uint64_t last_ending_ = 0;
};

}  // namespace warpschool::sim
