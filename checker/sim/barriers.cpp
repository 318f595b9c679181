#include "sim/barriers.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/numbers.hpp"

namespace warpschool::sim {
namespace {

// Positions in Op::regs.
constexpr unsigned name_reg = 1, count_reg = 2, predicate_reg = 3;

void report_different_barriers(const Step& a, const Step& b, const char* problem) {
    const bool b_first =
        b.frame.depth != a.frame.depth ? b.frame.depth > a.frame.depth : &b.op < &a.op;
    const Step &first = b_first ? b : a, &second = b_first ? a : b;
    Reporter& reporter = a.grid.reporter;
    // Once threads are out of step they stay so, and only the first meeting shows the cause.
    if (std::exchange(a.warp.block->out_of_step, true)) return;
    reporter.report({FindingKind::barrier_divergence, first.line(), second.line()},
                    [&](Finding& finding) {
                        const std::string one = first.who(first_of(first.lanes)),
                                          other = second.who(first_of(second.lanes));
                        finding.message = fmt::format(fmt::runtime(problem), one, other);
                        finding.locations = {reporter.at(first.line(), one + " waits here"),
                                             reporter.at(second.line(), other + " waits here")};
                    });
}

template <class Visit>
void for_each_waiting_path(Grid& grid, const BarrierState& barrier, Visit visit) {
    for (Warp* warp : barrier.waiting) {
        for (const Path& path : warp->paths) visit(step_of(grid, *warp, path));
    }
}

void check_same_barrier(Grid& grid, const BarrierState& barrier) {
    const Step first = step_of(grid, *barrier.waiting[0], barrier.waiting[0]->paths[0]);
    for_each_waiting_path(grid, barrier, [&](const Step& step) {
        if (step.source().chain == first.source().chain) return;
        report_different_barriers(
            first, step,
            "{} reached a __syncthreads() that {} skipped; that thread waits at another. All "
            "threads of a block that are still running must reach the same one.");
    });
}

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
    if (barrier.expected == 0) check_same_barrier(grid, barrier);
    reduce(grid, barrier);
    if (whole_block) {
        grid.order.block_meets(barrier.arrived);
        block.shared_history.restart();
        ++grid.counters.barriers;
    } else {
        std::vector<WarpOrder*> waiting;
        waiting.reserve(barrier.waiting.size());
        for (Warp* warp : barrier.waiting) waiting.push_back(&warp->order);
        grid.order.warps_meet(barrier.arrived, waiting);
    }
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
    BarrierState& barrier = block.barriers[path.first_value(name_reg) % block.barriers.size()];
    barrier.expected = round_up(path.first_value(count_reg), warp_size) / warp_size;
    barrier.arrived.push_back(&warp.order);
    grid.order.arrive(warp.order);
    ++grid.events;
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
    for (BarrierState& barrier : block.barriers) {
        if (!barrier.waiting.empty()) open_if_full(grid, block, barrier);
    }
}

void halt_at_deadlock(Grid& grid, Block& block) {
    std::vector<Step> waiting;
    for (const BarrierState& barrier : block.barriers) {
        if (barrier.waiting.empty()) continue;
        waiting.push_back(step_of(grid, *barrier.waiting[0], barrier.waiting[0]->paths[0]));
    }
    block.out_of_step = false;
    report_different_barriers(waiting.front(), waiting.back(),
                              "{} and {} wait at different barriers, each for the other, so the "
                              "kernel would never end.");
    throw Halt{Fault::endless};
}

}  // namespace warpschool::sim
