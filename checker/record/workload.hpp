#pragma once

// What a launch gives a card to do: the instructions of some of its blocks, warp by warp, as ptxas
// would have them. sim/measure/profile/ writes it down and analysis/speed/ times it. It holds no
// time, and never leaves the child process.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "hardware/occupancy.hpp"
#include "hardware/speeds.hpp"
#include "record/kernel_profile.hpp"
#include "record/trace.hpp"

namespace warpschool::workload {

using hardware::Pipe;

enum class Action : std::uint8_t {
    compute,
    /// A read of constant memory at an index that a warp's lanes share, but that is not fixed.
    look_up,
    /// A wgmma, whose result is waited for as part of a group.
    multiply,
    branch,
    /// A shuffle, which goes through shared memory's crossbar.
    exchange,
    barrier,
    fence,
    /// Of cp.async or wgmma: closing a group, and waiting until `Instruction::groups_left` are
    /// pending.
    commit_copies,
    await_copies,
    /// A register that ptxas had no room for.
    spill,
    unspill,
    // Each of the rest takes the warp's next Request, and any that follow on from it.
    load,
    store,
    atomic,
    /// An atomic whose result is not used.
    reduce,
    copy,
    /// Arrives or waits at an mbarrier, or at the cluster's barrier.
    signal,
};

/// Where a value is waited for: a position in the stretch, or ~n for the nth that outlives one.
using Slot = std::int32_t;
/// Indexes Workload::lines.
using LineIndex = std::uint16_t;

struct Instruction {
    Action action = Action::compute;
    Pipe pipe = Pipe::uniform;
    std::uint8_t groups_left = 0;
    LineIndex line = 0;
    /// It is a wgmma, or is about their groups.
    bool of_products = false;
    /// What a look-up reads, or a wgmma from shared memory.
    std::uint16_t bytes = 0;
    /// How many turns of its pipe it takes.
    float turns = 1;
    /// A part of Stretch::needs.
    std::uint32_t first_need = 0, end_need = 0;
};

/// Instructions that are issued one after another, in the order that ptxas would give them.
struct Stretch {
    std::vector<Instruction> instructions;
    std::vector<Slot> needs;
    /// Results that may still be on their way when it ends.
    struct Carry {
        Slot to, from;
    };
    std::vector<Carry> carries;
};

enum class Space : std::uint8_t {
    none,
    global,
    local,
    shared,
    /// The shared memory of another block in the cluster.
    remote,
    constant,
    // These are about Request::phase, and use no memory.
    arrival,
    /// An arrival that counts once the warp's copies so far have finished.
    late_arrival,
    wait,
};

/// A barrier's phases are numbered through the launch, from 1.
using Phase = std::uint32_t;

constexpr unsigned sectors_of(std::uint32_t words) {
    unsigned sectors = 0;
    for (unsigned sector = 0; sector < 4; ++sector)
        sectors |= (words >> 8 * sector & 255) != 0 ? 1U << sector : 0;
    return sectors;
}
/// Device memory is read 64 bytes at a time.
constexpr unsigned fetched_with(unsigned sectors) {
    return ((sectors & 3) != 0 ? 3 : 0) | ((sectors & 12) != 0 ? 12 : 0);
}

/// A request's part in one 128-byte line.
struct Touch {
    /// Counted from the start of its array. In local memory, from the start of the warp's part.
    std::uint32_t line = 0;
    /// A bit for each 4 bytes.
    std::uint32_t words = 0;
    /// The launch's allocations are numbered as they are met.
    std::uint8_t array = 0;
    /// For an atomic, its turns in all of the line's sectors, and in the busiest.
    std::uint8_t turns = 0, busiest_turns = 0;
    /// Set by the model: every block uses this line.
    bool common = false;

    /// A bit for each sector of which it uses some words, and all.
    [[nodiscard]] unsigned sectors() const { return sectors_of(words); }
    [[nodiscard]] unsigned whole_sectors() const { return ~sectors_of(~words) & 15; }
};

struct Request {
    /// A part of WarpTrace::touches, or else a Phase.
    std::uint32_t first_touch = 0;
    std::uint8_t touches = 0;
    Space space = Space::none;
    /// An atomic does both.
    bool reads : 1 = false, writes : 1 = false;
    /// The next request is the same instruction's.
    bool more : 1 = false;
    bool bypasses_l1 : 1 = false;
    /// Of an atomic.
    bool of_floats : 1 = false, returns : 1 = false;
    /// Of an arrival at the cluster's barrier: the warp's stores must be seen first.
    bool releases : 1 = false;
    /// Cycles of L1, shared memory or the constant cache. In another block's memory, sectors.
    std::uint16_t passes = 0;
    /// For an atomic that shared memory lacks, how many rounds its loop takes.
    std::uint16_t tries = 0;

    [[nodiscard]] Phase phase() const { return first_touch; }
};

struct WarpTrace {
    std::vector<std::uint32_t> stretches;
    std::vector<Request> requests;
    std::vector<Touch> touches;
};

struct BlockTrace {
    std::uint64_t number = 0, cluster = 0;
    /// Chosen by chance, so that it may stand for blocks that were not.
    bool drawn = false;
    std::vector<WarpTrace> warps;
    /// How many of its warps' requests arrive in each phase.
    std::map<Phase, std::uint32_t> arrivals;
    /// These three count all that the block did, even if it was too long to write down.
    double instructions = 0, operations = 0, bytes_stored = 0;
    double instructions_written = 0, longest_warp = 0;
};

/// Calls `visit(request, touches)` for each of a block's requests to global memory.
template <class Block, class Visit>
void for_each_request(Block& block, Visit visit) {
    for (auto& warp : block.warps) {
        for (const Request& request : warp.requests) {
            if (request.space == Space::global)
                visit(request,
                      std::span(warp.touches).subspan(request.first_touch, request.touches));
        }
    }
}

/// Tells a line from those of every array.
constexpr std::uint64_t key_of(const Touch& touch) {
    return std::uint64_t{touch.array} << 32 | touch.line;
}

/// The requests of one kind from one line. A cost is in sectors, or in passes.
struct RequestTally {
    double requests = 0, cost = 0, least = 0;
    RequestShape worst;
    std::uint32_t worst_cost = 0, worst_least = 0;
};

enum class Traffic : std::uint8_t { load, store, atomic, shared, shared_atomic, local, constant };

/// Sums over the blocks that were written down.
struct LineTally {
    Location location;
    std::array<RequestTally, 7> traffic;
    /// Warp instructions, and the lanes that took part in them.
    double instructions = 0, lanes = 0;
    bool divides_integers = false, divides_floats = false;
    /// It has an atomicCAS in global memory.
    bool swaps = false;

    [[nodiscard]] const RequestTally& of(Traffic kind) const {
        return traffic[static_cast<std::size_t>(kind)];
    }
};

struct Workload {
    Dim3 grid;
    hardware::BlockNeeds needs;
    std::uint32_t spill_bytes = 0, frame_bytes = 0;
    /// The lines of constant memory that look-ups read, and whether a warp's lanes may part before.
    std::uint32_t looked_up_bytes = 0;
    bool may_diverge = false;

    std::vector<Stretch> stretches;
    /// How many values outlive a stretch.
    std::uint32_t carried = 0;
    std::vector<LineTally> lines;

    /// In the order of their numbers.
    std::vector<BlockTrace> blocks;
    /// The number of a block whose neighbours before it, in x, y and z, are here too. What it
    /// shares with them shows how much comes from L2.
    std::uint64_t probe = 0;
    std::uint64_t blocks_run = 0;
    /// What it did may depend on the data that it read.
    bool steers = false;
    Location guessed_at;
};

}  // namespace warpschool::workload
