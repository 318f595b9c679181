#pragma once

// The state of the threads that are resident.

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/code/routine.hpp"
#include "sim/memory/storage.hpp"

namespace warpschool::sim {

/// Numbers the threads of a launch. Each block takes a whole number of warps.
using ThreadId = std::uint32_t;

inline constexpr unsigned most_warps_in_block = 32, warps_in_group = 4, named_barriers = 16;

/// One call of a routine by some lanes of a warp.
struct Frame {
    /// Tells it from the other frames that are open.
    std::uint32_t slot = 0;
    const Routine* routine = nullptr;
    std::vector<Row> registers;
    /// The rows of every op's registers, one op after another.
    std::vector<Row*> operands;
    /// Whether an invariant op has given its results to every lane, for good; by op and by
    /// register.
    std::vector<std::uint8_t> is_op_settled, is_settled;
    /// Routine::local_bytes for each lane in turn.
    std::vector<std::byte> locals;
    /// From `alloca`.
    std::vector<Region*> regions;

    /// The lanes that have not yet returned.
    Lanes lanes = 0;
    Frame* caller = nullptr;
    std::uint32_t return_to = 0;
    Source called_at;
    std::uint32_t serial = 0;
    std::uint32_t depth = 0;
    /// How many calls of this routine are open, and the stack that all open calls take.
    std::uint32_t recursion = 1;
    std::uint64_t stack_bytes = 0;
    /// ptxas could not know how much stack the calls so far would need.
    bool unbounded = false;

    Row& row(Reg reg) {
        return reg >= 0 ? registers[reg] : const_cast<Row&>(routine->constants[~reg]);
    }
    std::byte* locals_of(unsigned lane) { return locals.data() + lane * routine->local_bytes; }
};

/// Lanes that are at the same op of the same call.
struct Path {
    enum class State : std::uint8_t { ready, yielded, at_barrier, at_exchange };

    Frame* frame = nullptr;
    std::uint32_t next = 0;
    Lanes lanes = 0;
    State state = State::ready;

    /// The op at which it waits.
    [[nodiscard]] const Op& op() const { return frame->routine->ops[next - 1]; }
    /// What its first lane has in one of that op's registers.
    [[nodiscard]] std::uint32_t first_value(unsigned index) const {
        return frame->row(op().regs[index]).lane[first_of(lanes)];
    }
};

struct Block;
struct Cluster;

struct Warp {
    Block* block = nullptr;
    /// In its block.
    std::uint32_t index = 0;
    ThreadId first_thread = 0;
    /// The lanes that have not exited.
    Lanes live = 0;
    bool started = false, at_barrier = false;
    /// An observer sets this to hear event::Executing, which is slow, for the rest of the warp's
    /// life.
    bool watched = false;
    /// All but the path that is running.
    std::vector<Path> paths;

    /// A loop that polls, and sees in one round just what it saw in the last, is waiting.
    bool polled = false;
    std::uint32_t polling_rounds = 0;
    std::uint64_t seen = 0, seen_before = 0;
    /// Grid::changes when it last found that it had to wait at an mbarrier or the cluster's
    /// barrier.
    std::uint64_t waited_at = 0;
    /// The lanes that have arrived at the cluster's barrier in this phase.
    Lanes in_cluster_barrier = 0;
    /// How far the clock jumps when next read. It grows, so that waiting on the clock is quick.
    std::uint64_t clock_step = 0;
};

struct BarrierState {
    std::vector<Warp*> arrived;
    /// Those of them that have not gone on.
    std::vector<Warp*> waiting;
    /// In warps; 0 for all that have not exited.
    std::uint32_t expected = 0;
};

struct Block {
    /// Tells it from the other blocks that are resident.
    std::uint32_t slot = 0;
    /// Blocks are numbered from 0, along x first.
    std::uint64_t number = 0;
    Dim3 index;
    Cluster* cluster = nullptr;
    std::uint32_t rank = 0;
    std::vector<Warp> warps;
    std::uint32_t live_warps = 0;
    /// After the named ones comes one for each warpgroup.
    std::array<BarrierState, named_barriers + most_warps_in_block / warps_in_group> barriers;
    /// By SharedAddress::slot, each made when first used.
    std::vector<std::unique_ptr<Storage>> shared;
    /// Some thread has polled, so its volatile reads may be part of a protocol.
    bool has_polled = false;
    bool has_used_barriers = false;
};

/// Blocks that are resident together. Without clusters, each block is one by itself.
struct Cluster {
    /// Tells it from the other clusters that are resident.
    std::uint32_t slot = 0;
    std::uint64_t number = 0;
    std::vector<Block> blocks;
    bool has_arrivals = false;
};

/// The coordinates of a thread in its block, or of a block in its grid.
inline Dim3 index_in(const Dim3& shape, std::uint64_t number) {
    // Division is slow, and most shapes have one dimension.
    if (number < shape.x) return {static_cast<std::uint32_t>(number), 0, 0};
    return {static_cast<std::uint32_t>(number % shape.x),
            static_cast<std::uint32_t>(number / shape.x % shape.y),
            static_cast<std::uint32_t>(number / shape.x / shape.y)};
}

}  // namespace warpschool::sim
