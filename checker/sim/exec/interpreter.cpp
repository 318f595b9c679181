#include "sim/exec/interpreter.hpp"

#include <algorithm>
#include <utility>

#include "sim/exec/access.hpp"
#include "sim/exec/barriers.hpp"
#include "sim/exec/bulk_copies.hpp"
#include "sim/exec/calls.hpp"
#include "sim/exec/clusters.hpp"
#include "sim/exec/descriptors.hpp"
#include "sim/exec/exchanges.hpp"
#include "sim/exec/handshakes.hpp"
#include "sim/exec/special.hpp"
#include "sim/images/image_access.hpp"

namespace warpschool::sim {
namespace {

/// The instructions in a warp's turn, and the surcharge that cuts one short.
constexpr std::uint64_t turn_length = 4096, turn_surcharge = 1 << 18;
/// Rounds of a polling loop after which its lanes give way, whatever they have seen.
constexpr unsigned patient_rounds = 64;
/// With thousands of warps waiting in turn, each finds its registers out of the host's cache.
constexpr std::uint64_t waiting_surcharge = 32;
constexpr std::uint32_t nowhere = ~0U;

using Cause = event::Stopped::Cause;
using State = Path::State;

/// One warp's turn. Of its paths, the one furthest behind runs until it reaches another, divides
/// or has to wait. A path that only polls gives way, so lanes may wait for each other.
class Turn {
public:
    Turn(Grid& grid, Warp& warp)
        : grid_(grid),
          warp_(warp),
          executed_(grid.executed),
          end_(executed_ + turn_length),
          surcharge_end_(grid.surcharge + turn_surcharge) {}

    void run() {
        if (!std::exchange(warp_.started, true)) {
            warp_.paths.push_back({.frame = &open_kernel(grid_, warp_), .lanes = warp_.live});
        }
        while (!is_over()) {
            if (choose_path()) {
                run_path();
            } else if (!settle()) {
                return;
            }
        }
        ++grid_.changes;
    }

private:
    [[nodiscard]] bool is_over() const {
        return executed_ >= end_ || grid_.surcharge >= surcharge_end_;
    }

    /// Takes the next path to run out of the list, with all that are at the same place.
    bool choose_path() {
        const Path* best = nullptr;
        for (const Path& path : warp_.paths) {
            if (path.state != State::ready) continue;
            if (best == nullptr || path.frame->depth > best->frame->depth ||
                (path.frame == best->frame && path.next < best->next)) {
                best = &path;
            }
        }
        if (best == nullptr) return false;
        path_ = *best;
        meets_at_ = nowhere;
        std::erase_if(warp_.paths, [&](const Path& path) {
            if (path.frame != path_.frame || path.state > State::yielded) return false;
            if (path.next > path_.next) meets_at_ = std::min(meets_at_, path.next);
            if (path.next == path_.next) path_.lanes |= path.lanes;
            return path.next == path_.next;
        });
        return true;
    }

    /// With no path ready, returns whether one has become so and the turn goes on.
    bool settle() {
        bool yielded = false;
        for (Path& path : warp_.paths) {
            if (path.state != State::yielded) continue;
            path.state = State::ready;
            yielded = true;
        }
        if (yielded || warp_.live == 0) return false;
        if (force_stuck_exchange(grid_, warp_)) return true;
        arrive_at_barrier(grid_, warp_);
        return false;
    }

    void set_aside(std::uint32_t next, Lanes lanes, State state = State::ready) {
        if (lanes != 0) warp_.paths.push_back({path_.frame, next, lanes, state});
    }

    /// Runs on through arithmetic that has no guard and no observer, and gives where it stopped.
    std::uint32_t run_plain_ops(Frame& frame) {
        if (warp_.watched) return path_.next;
        const Op* const ops = frame.routine->ops.data();
        Row* const* const operands = frame.operands.data();
        std::uint8_t* const is_settled = frame.is_op_settled.data();
        const Lanes lanes = path_.lanes;
        const std::uint32_t end = meets_at_;
        std::uint32_t next = path_.next;
        std::uint64_t executed = 0, surcharge = 0;
        for (; next != end; ++next) {
            const Op& op = ops[next];
            if (op.guarded || op.watched) break;
            if (op.is_invariant) {
                if (is_settled[next] == 0 && !settle_invariant(frame, op)) break;
                is_settled[next] = 1;
            } else if (op.code == Code::compute) {
                op.function(operands + op.first_operand, lanes, op.mode);
            } else {
                break;
            }
            executed += op.auxiliary ? 0 : 1;
            surcharge += op.surcharge;
        }
        executed_ += executed;
        grid_.surcharge += surcharge;
        return path_.next = next;
    }

    /// Runs it for all lanes, once for each frame, unless its sources are not yet there for all.
    [[gnu::noinline]] bool settle_invariant(Frame& frame, const Op& op) {
        if (!std::ranges::all_of(op.sources(),
                                 [&](Reg reg) { return reg < 0 || frame.is_settled[reg] != 0; }))
            return false;
        op.code == Code::compute
            ? op.function(frame.operands.data() + op.first_operand, all_lanes, op.mode)
            : execute({grid_, warp_, frame, op, all_lanes});
        for (const Reg reg : op.results()) frame.is_settled[reg] = 1;
        return true;
    }

    void run_path() {
        Frame& frame = *path_.frame;
        const Op* const ops = frame.routine->ops.data();
        Row* const* const operands = frame.operands.data();
        const auto compute = [=](const Op& op, Lanes lanes) {
            op.function(operands + op.first_operand, lanes, op.mode);
        };
        while (run_plain_ops(frame) != meets_at_) {
            const Op& op = ops[path_.next++];
            executed_ += op.auxiliary ? 0 : 1;
            grid_.surcharge += op.surcharge;
            Step step{grid_, warp_, frame, op, path_.lanes & op.only_lanes};
            if (op.guarded) {
                const Lanes holds = lanes_equal(frame.row(op.guard), 1, 1);
                step.lanes &= op.guard_negated ? ~holds : holds;
            }
            if (op.watched || warp_.watched) step.announce<event::Executing>(path_.lanes);
            if (step.lanes == 0) continue;
            if (op.code == Code::compute) {
                compute(op, step.lanes);
            } else if (op.code < Code::jump) {
                execute(step);
            } else if (!steer(step)) {
                return;
            }
        }
        set_aside(path_.next, path_.lanes);
    }

    static void execute(const Step& step) {
        switch (step.op.code) {
            case Code::special:
                return read_special(step);
            case Code::local_address:
                return take_local_address(step);
            case Code::load_argument:
                return load_argument(step);
            case Code::load_parameter:
                return load_parameter(step);
            case Code::store_parameter:
                return store_parameter(step);
            case Code::load:
                return step.op.partial ? load_prefix(step) : load(step);
            case Code::chosen_load:
                return choose_load(step);
            case Code::store:
                return store(step);
            case Code::atomic:
                return apply_atomic(step);
            case Code::image:
                return use_image(step);
            case Code::allocate:
                return allocate_in_frame(step);
            case Code::fence:
                return step.announce<event::Fenced>();
            case Code::active_mask:
                return step.set_result(step.lanes);
            case Code::in_cluster:
                return locate_in_cluster(step);
            case Code::described:
                return follow_descriptor(step);
            case Code::mbarrier:
                return use_mbarrier(step);
            case Code::arrive_in_cluster:
                return arrive_in_cluster(step);
            case Code::group:
                return step.announce<event::Grouped>();
            case Code::bulk_copy:
                return copy_in_bulk(step);
            default:
                return pass_time(step);
        }
    }

    /// Returns whether the running path goes on. If not, its lanes are in the list or have exited.
    bool steer(const Step& step) {
        if (step.op.code == Code::await) return await(step);
        const Lanes passed_over = path_.lanes & ~step.lanes;
        if (passed_over == 0) {
            if (step.op.code == Code::jump && goes_straight_on(step)) return true;
            if (step.op.code == Code::exchange && exchange_at_once(step)) return true;
        } else if (step.op.code == Code::jump) {
            step.announce<event::Diverged>();
        }
        set_aside(path_.next, passed_over);
        switch (step.op.code) {
            case Code::jump:
                set_aside(step.op.target, step.lanes, path_.state);
                break;
            case Code::indexed_jump:
                jump_by_index(step);
                break;
            case Code::call:
                call(step, path_.next);
                break;
            case Code::ret:
                step.frame.caller != nullptr ? return_from_call(step) : exit(step);
                break;
            case Code::exit:
                exit(step);
                break;
            case Code::barrier:
                set_aside(path_.next, step.lanes, State::at_barrier);
                break;
            case Code::exchange:
                wait_for_exchange(step, path_.next);
                break;
            case Code::trap:
                step.stop(first_of(step.lanes), Cause::trap);
            default:
                step.stop_as_unsupported(step.frame.routine->unsupported[step.op.target]);
        }
        return false;
    }

    /// Lanes that have to wait try the op again later, so a wait counts once however long it is.
    bool await(const Step& step) {
        if (finish_waiting(step)) return true;
        --executed_;
        set_aside(path_.next - 1, path_.lanes, State::yielded);
        return false;
    }

    /// For a jump that all lanes take. It may leave the path yielded.
    bool goes_straight_on(const Step& step) {
        if (step.op.target < path_.next) {
            const bool polled = std::exchange(warp_.polled, false);
            const bool waiting = polled && warp_.seen == warp_.seen_before;
            if (polled) warp_.seen_before = std::exchange(warp_.seen, 0);
            note_loop(step, waiting);
            // A poll that keeps seeing something new may still be waiting for lanes of this warp.
            if (waiting || (polled && ++warp_.polling_rounds % patient_rounds == 0))
                path_.state = State::yielded;
            if (waiting) grid_.surcharge += waiting_surcharge;
            if (waiting || is_over() || !warp_.paths.empty()) return false;
        } else if (step.op.target >= meets_at_) {
            return false;
        }
        path_.next = step.op.target;
        return true;
    }

    void note_loop(const Step& step, bool waiting) {
        LoopSighting& loop = grid_.loop;
        const std::uint32_t depth = step.frame.depth;
        if (depth > loop.depth || (depth == loop.depth && path_.next < loop.end)) return;
        loop = {step.line(), step.thread(first_of(step.lanes)), depth, path_.next, waiting};
    }

    void jump_by_index(const Step& step) {
        const auto& table = step.frame.routine->jump_tables[step.op.target];
        const std::size_t first = warp_.paths.size();
        for_each_value<std::uint32_t>(step.row(0), step.lanes,
                                      [&](std::uint32_t index, Lanes lanes) {
                                          if (index >= table.size())
                                              step.stop(first_of(lanes), Cause::missing_case);
                                          set_aside(table[index], lanes);
                                      });
        const auto differs = [&](const Path& path) { return path.next != warp_.paths[first].next; };
        if (std::any_of(warp_.paths.begin() + first, warp_.paths.end(), differs)) {
            step.announce<event::Diverged>();
        }
    }

    void exit(const Step& step) {
        for (Frame* frame = &step.frame; frame != nullptr; frame = frame->caller) {
            grid_.frames.leave(*frame, step.lanes);
        }
        ++grid_.changes;
        warp_.live &= ~step.lanes;
        if (warp_.block->cluster->has_arrivals) open_cluster_barrier_if_full(step);
        warp_.live != 0 ? finish_exchanges(grid_, warp_) : leave_barriers(grid_, *warp_.block);
    }

    Grid& grid_;
    Warp& warp_;
    std::uint64_t& executed_;
    std::uint64_t end_, surcharge_end_;
    Path path_;
    /// The nearest op ahead at which other lanes of the same call stand.
    std::uint32_t meets_at_ = nowhere;
};

}  // namespace

bool run_block(Grid& grid, Block& block) {
    bool ran = false;
    for (std::size_t nth = 0, count = block.warps.size(); nth < count; ++nth) {
        Warp& warp = block.warps[grid.setup.backwards ? count - 1 - nth : nth];
        if (warp.live == 0 || warp.at_barrier) continue;
        const std::uint64_t before = grid.executed;
        Turn(grid, warp).run();
        grid.cycles += grid.executed - before;
        ran = true;
    }
    if (!ran) halt_at_deadlock(grid, block);
    return block.live_warps == 0;
}

}  // namespace warpschool::sim
