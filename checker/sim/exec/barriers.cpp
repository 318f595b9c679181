#include "sim/exec/barriers.hpp"

#include "base/numbers.hpp"

namespace warpschool::sim {
namespace {

// Positions in Op::regs.
constexpr unsigned name_reg = 1, count_reg = 2, predicate_reg = 3;

void reduce(Grid& grid, const BarrierState& barrier) {
    std::uint32_t threads = 0, ayes = 0;
    for_each_waiting_path(grid, barrier, [&](const Step& step) {
        if (step.op.as<Barrier>() < Barrier::count) return;
        for_each_lane(step.lanes, [&](unsigned lane) {
            ++threads;
            if ((step.row(predicate_reg).lane[lane] != 0) != step.op.negated) ++ayes;
        });
    });
    if (threads == 0) return;
    for_each_waiting_path(grid, barrier, [&](const Step& step) {
        const bool holds = step.op.as<Barrier>() == Barrier::all ? ayes == threads : ayes != 0;
        const std::uint32_t result = step.op.as<Barrier>() == Barrier::count ? ayes : holds ? 1 : 0;
        step.set_result(result);
    });
}

void open_if_full(Grid& grid, Block& block, BarrierState& barrier) {
    const bool whole_block = barrier.waiting.size() == block.live_warps;
    const bool full = barrier.expected != 0 && barrier.arrived.size() >= barrier.expected;
    if (!whole_block && !full) return;
    grid.observers.announce(event::BarrierOpened{block, barrier, whole_block});
    reduce(grid, barrier);
    for (Warp* warp : barrier.waiting) {
        warp->at_barrier = false;
        for (Path& path : warp->paths) path.state = Path::State::ready;
    }
    barrier.arrived.clear();
    barrier.waiting.clear();
}

}  // namespace

void arrive_at_barrier(Grid& grid, Warp& warp) {
    const Path& path = warp.paths.front();
    Block& block = *warp.block;
    BarrierState& barrier = block.barriers[path.op().as<Barrier>() == Barrier::warpgroup
                                               ? named_barriers + warp.index / warps_in_group
                                               : path.first_value(name_reg) % named_barriers];
    barrier.expected = round_up(path.first_value(count_reg), warp_size) / warp_size;
    block.has_used_barriers = true;
    barrier.arrived.push_back(&warp);
    grid.observers.announce(event::ReachedBarrier{warp});
    ++grid.changes;
    if (path.op().as<Barrier>() == Barrier::arrive) {
        for (Path& each : warp.paths) each.state = Path::State::ready;
    } else {
        barrier.waiting.push_back(&warp);
        warp.at_barrier = true;
    }
    open_if_full(grid, block, barrier);
}

void leave_barriers(Grid& grid, Block& block) {
    --block.live_warps;
    if (!block.has_used_barriers) return;
    for (BarrierState& barrier : block.barriers) {
        if (!barrier.waiting.empty()) open_if_full(grid, block, barrier);
    }
}

void halt_at_deadlock(Grid& grid, Block& block) {
    grid.observers.announce(event::Deadlocked{block});
    throw Halt{Fault::endless};
}

}  // namespace warpschool::sim
