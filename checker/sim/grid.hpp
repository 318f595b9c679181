#pragma once

// What the parts of the interpreter share while a kernel runs.

#include <deque>
#include <string>
#include <vector>

#include "sim/addresses.hpp"
#include "sim/launch.hpp"
#include "sim/linker.hpp"
#include "sim/reporter.hpp"
#include "sim/threads.hpp"
#include "sim/tracks.hpp"

namespace warpschool::sim {

/// Thrown, after the finding has been reported, to end the launch.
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

struct Grid {
    Linker& linker;
    const Kernel& kernel;
    const LaunchConfig config;
    const Setup& setup;
    Heap& heap;

    std::uint64_t number = ++linker.launches;
    Reporter reporter{linker.sources, config, kernel.name};
    Frames frames{linker.memory};
    Order order;
    History history;
    Tracks tracks;
    Counters counters;
    std::string output, error_output;
    /// Where the blocks of a cooperative launch count their arrivals.
    Region* workspace = nullptr;

    /// What slow instructions count beyond one each, so that the instruction limit bounds the
    /// time that any endless loop takes.
    std::uint64_t surcharge = 0;
    /// Counts what may let a waiting thread go on: stores, arrivals and exits.
    std::uint64_t events = 0;
    bool polled = false;
    LoopSighting loop;
    /// Kept to spare an allocation for each access.
    std::vector<Conflict> conflicts;

    [[nodiscard]] std::uint64_t work() const {
        constexpr std::uint64_t far_step_surcharge = 10;
        return counters.warp_instructions + surcharge + far_step_surcharge * history.far_steps();
    }
    /// The size of the shared variable in a slot; 0 if there is none.
    [[nodiscard]] std::uint32_t shared_bytes(std::uint32_t slot) const {
        if (slot == SharedAddress::dynamic_slot) return config.dynamic_shared_bytes;
        return slot < linker.shared_variables().size() ? linker.shared_variables()[slot].bytes : 0;
    }
    /// Cuts `output` down to the whole lines that the printf buffer would hold.
    void drop_oldest_output();
};

/// One op, and the lanes that execute it.
struct Step {
    Grid& grid;
    Warp& warp;
    Frame& frame;
    const Op& op;
    Lanes lanes;

    [[nodiscard]] Row& row(unsigned index) const { return frame.row(op.regs[index]); }
    [[nodiscard]] Source source() const { return op.source.called_from(frame.called_at); }
    [[nodiscard]] LineId line() const { return op.source.own ? op.source.line : source().line; }
    [[nodiscard]] ThreadId thread(unsigned lane) const { return warp.order.first_thread + lane; }
    /// "thread 3 of block 0"
    [[nodiscard]] std::string who(unsigned lane) const { return grid.reporter.name(thread(lane)); }

    /// Puts `value(lane)` in the op's first register.
    template <class Value>
    void set_results(Value value) const {
        Row& result = row(0);
        for_each_lane(lanes, [&](unsigned lane) { result.lane[lane] = value(lane); });
    }
    void set_result(std::uint64_t value) const { fill(row(0), lanes, value); }

    /// Reports a finding at this op's line alone, and ends the launch.
    [[noreturn]] void halt(Fault fault, FindingKind kind, const std::string& message,
                           const std::string& label) const;
};

/// For a path that waits.
inline Step step_of(Grid& grid, Warp& warp, const Path& path) {
    return {grid, warp, *path.frame, path.op(), path.lanes};
}

}  // namespace warpschool::sim
