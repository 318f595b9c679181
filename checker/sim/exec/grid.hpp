#pragma once

// What the parts of the interpreter share while a kernel runs.

#include <deque>
#include <string>
#include <vector>

#include "base/numbers.hpp"
#include "hardware/occupancy.hpp"
#include "record/setup.hpp"
#include "sim/code/linker.hpp"
#include "sim/exec/launch_config.hpp"
#include "sim/exec/threads.hpp"
#include "sim/memory/addresses.hpp"
#include "sim/observer.hpp"

namespace warpschool::sim {

class DeviceRuntime;

/// Thrown, after the cause has been announced, to end the launch.
struct Halt {
    Fault fault = Fault::none;
};

/// Hands out frames, and keeps those that have returned for the next call.
class Frames {
public:
    explicit Frames(Memory& memory) : memory_(memory) {}

    Frame& open(const Routine& routine, Lanes lanes);
    /// Closes the frame once no lane is left in it.
    void leave(Frame& frame, Lanes lanes);

private:
    Memory& memory_;
    std::deque<Frame> all_;
    /// By Routine::index.
    std::vector<std::vector<Frame*>> spare_;
    std::uint32_t opened_ = 0;
};

/// The latest jump back in the outermost loop that has been seen running.
struct LoopSighting {
    LineId line = no_line;
    ThreadId thread = 0;
    std::uint32_t depth = ~0U, end = 0;
    bool waiting = false;
};

/// What a request learns from its row of addresses, which holds for the next from the same row.
struct AccessPattern {
    Neighbours neighbours;
    /// The global or shared object that its last piece lay in. It has no bytes if there is none.
    Address object = 0;
    std::uint64_t object_bytes = 0;
    Storage* storage = nullptr;
    const Region* region = nullptr;
};

struct Grid {
    Linker& linker;
    const Kernel& kernel;
    const LaunchConfig config;
    const Setup& setup;
    DriverBuffers& buffers;

    Observers observers;
    std::uint64_t number = ++linker.launches;
    /// What `clock` reads.
    std::uint64_t& cycles = linker.cycles;
    Frames frames{linker.memory};
    /// What failed assertions have written.
    std::string error_output;
    /// Where the blocks of a cooperative launch count their arrivals.
    Region* workspace = nullptr;
    /// Serves its threads' CUDA calls. Without one, those are unsupported.
    DeviceRuntime* runtime = nullptr;
    /// Grids that it launched have yet to be compared with it, so it may get more findings.
    bool awaits_children = false;
    /// A check sets this as it is added, if it has to see all the blocks in one grid.
    bool must_run_in_order = false;

    /// Whether shared addresses need `in_cluster`.
    const bool renames_shared = config.cluster || kernel.routine->unit->has_places();
    /// The slots that have been mapped to other blocks. See SharedAddress::first_remote_slot.
    std::vector<std::uint32_t> mapped_slots;

    /// Warp instructions so far.
    std::uint64_t executed = 0;
    /// What slow instructions count beyond one each, so that the instruction limit bounds the
    /// time that any endless loop takes.
    std::uint64_t surcharge = 0;
    /// The bytes pushed out of the printf buffer since a block last ended.
    std::uint64_t output_lost = 0;
    /// Counts what may let a waiting thread go on: stores, arrivals and exits.
    std::uint64_t changes = 0;
    bool polled = false;
    LoopSighting loop;
    /// See Op::pattern. The last is for accesses that keep none.
    std::array<AccessPattern, kept_patterns + 1> patterns;

    /// What the instruction limit counts.
    [[nodiscard]] std::uint64_t work() const { return executed + surcharge; }
    [[nodiscard]] bool is_unoptimised() const { return kernel.routine->unit->module.is_debug; }
    /// Rounded up to whole warps.
    [[nodiscard]] hardware::BlockNeeds block_needs() const {
        return {.threads = config.block.count(),
                .registers = kernel.registers,
                .shared_bytes = kernel.static_shared_bytes + config.dynamic_shared_bytes,
                .barriers = kernel.barriers};
    }
    [[nodiscard]] std::uint32_t threads_per_block() const {
        return round_up(config.block.count(), warp_size);
    }
    /// The size of the shared variable in a slot; 0 if there is none.
    [[nodiscard]] std::uint32_t shared_bytes(std::uint32_t slot) const {
        if (slot == SharedAddress::dynamic_slot) return config.dynamic_shared_bytes;
        return slot < linker.shared_variables().size() ? linker.shared_variables()[slot].bytes : 0;
    }
    /// The line, or failing that the launch.
    [[nodiscard]] Location location(LineId line, std::string label) const;
};

/// One op, and the lanes that execute it.
struct Step {
    Grid& grid;
    Warp& warp;
    Frame& frame;
    const Op& op;
    Lanes lanes;

    [[nodiscard, gnu::always_inline]] Row& row(unsigned index) const {
        return frame.row(op.regs[index]);
    }
    [[nodiscard]] Source source() const { return op.source.called_from(frame.called_at); }
    [[nodiscard]] LineId line() const { return op.source.own ? op.source.line : source().line; }
    [[nodiscard]] ThreadId thread(unsigned lane) const { return warp.first_thread + lane; }

    [[nodiscard]] Step with(Lanes some) const { return {grid, warp, frame, op, some}; }

    /// Puts `value(lane)` in the op's first register.
    template <class Value>
    void set_results(Value value) const {
        Row& result = row(0);
        for_each_lane(lanes, [&](unsigned lane) { result.lane[lane] = value(lane); });
    }
    void set_result(std::uint64_t value) const { fill(row(0), lanes, value); }

    template <class Event, class... Details>
    void announce(Details&&... details) const {
        grid.observers.announce(Event{*this, std::forward<Details>(details)...});
    }
    /// Announces event::Stopped, and ends the launch.
    [[noreturn]] void stop(unsigned lane, event::Stopped::Cause cause, std::uint64_t value = 0,
                           std::string_view text = {}) const;
    [[noreturn]] void stop_as_unsupported(std::string_view name) const {
        stop(first_of(lanes), event::Stopped::Cause::unsupported, 0, name);
    }
};

/// For a path that waits.
inline Step step_of(Grid& grid, Warp& warp, const Path& path) {
    return {grid, warp, *path.frame, path.op(), path.lanes};
}

}  // namespace warpschool::sim
