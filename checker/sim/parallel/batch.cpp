#include "sim/parallel/batch.hpp"

#include "sim/checks/checks.hpp"
#include "sim/measure/counting.hpp"

namespace warpschool::sim {
namespace {

/// A block that takes longer may never end, and only a run in order can say why.
constexpr std::uint64_t longest_block = 64'000'000;
/// How soon a finding is noticed.
constexpr std::uint64_t batch_slice = 50'000;

struct EndingListener {
    Batch& batch;
    void on(const event::BlockEnded& event) const { batch.on(event); }
};

}  // namespace

Batch::Batch(const Grid& launch, const KernelCopy& copy, TouchedBytes& touched, Claims& claims,
             Habits& habits)
    : grid{.linker = launch.linker,
           .kernel = copy.kernel(),
           .config = launch.config,
           .setup = launch.setup,
           .buffers = launch.buffers,
           .number = launch.number,
           .cycles = cycles},
      counters(add_counting(grid)) {
    // First, so that it has every write that may have to be undone.
    add_touched_bytes(grid, touched);
    const Isolation& isolation = grid.observers.add<Isolation>(claims, habits, copy.has_flights());
    for (const auto add_check : all_checks) {
        // An early return is noted only beside an error.
        if (add_check != add_race_check && add_check != add_early_return_check)
            add_check(grid, reporter_);
    }
    add_race_check_within_blocks(grid, reporter_, isolation.may_race);
    grid.observers.add<EndingListener>(EndingListener{*this});
}

Progress Batch::advance(std::uint64_t budget) {
    for (const std::uint64_t end = grid.work() + budget; grid.work() < end;) {
        if (!blocks_ || blocks_->ended()) {
            if (ranges.empty()) return Progress::finished;
            blocks_.emplace(grid, ranges.front().first, ranges.front().end);
            ranges.pop_front();
        }
        const Progress progress = blocks_->advance(batch_slice);
        if (blocks_->has_wanted_more() || progress == Progress::faulted || !reporter_.is_empty() ||
            grid.work() - last_ending_ > longest_block)
            return Progress::faulted;
    }
    return Progress::running;
}

}  // namespace warpschool::sim
