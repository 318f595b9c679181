#pragma once

#include <functional>
#include <map>
#include <set>
#include <unordered_map>

#include "sim/measure/profile/requests.hpp"
#include "sim/measure/profile/scheduling.hpp"

namespace warpschool::sim {

/// An observer that writes down the chosen blocks of a launch as a Workload.
class Recorder {
public:
    /// `is_wanted` is asked as each block starts, with the number of its cluster.
    Recorder(Grid& grid, std::function<bool(std::uint64_t)> is_wanted);

    void on(const event::BlockStarted& event);
    void on(const event::Executing& event);
    void on(const event::Accessed& event);
    void on(const event::Exchanging& event);
    void on(const event::Handshake& event);
    void on(const event::Called& event);

    /// Once the launch has ended. It leaves the sampler's fields unset.
    workload::Workload take();

private:
    /// A straight that a warp is in, with the requests that it has made there.
    struct OpenStraight {
        const MachineCode* code = nullptr;
        std::uint32_t straight = 0, rounds = 0, lanes = 0;
        Source called_at;
        /// By their places, as in Scheduled::accesses.
        std::vector<std::pair<std::uint32_t, workload::Request>> requests;
        double instructions = 0;
        /// It stands at a wait, which the simulator tries again and again.
        bool is_waiting = false;
    };
    struct OpenBlock {
        /// Indexes Workload::blocks.
        std::optional<std::size_t> trace;
        std::array<OpenStraight, most_warps_in_block> warps;
    };
    struct KnownStretch {
        std::vector<std::uint32_t> accesses;
        double operations = 0, runs = 0, lanes = 0;
    };
    struct Phases {
        workload::Phase ended = 0, open = 0;
    };
    /// The routine's index, the straight's, the rounds, and the line that called it.
    using StretchKey = std::array<std::uint32_t, 4>;

    [[nodiscard]] bool has_room() const;
    const MachineCode& code_of(const Routine& routine);
    workload::LineIndex index_of(LineId line);
    std::uint32_t stretch_for(const OpenStraight& open);
    void close(OpenBlock& block, std::uint32_t warp);
    void close(OpenBlock& block);
    /// The place of the step's op in the straight that its warp is in, if it makes a request there.
    static std::optional<std::uint32_t> place_of(const Step& step, const OpenStraight& open);

    Grid& grid_;
    const std::function<bool(std::uint64_t)> is_wanted_;
    workload::Workload workload_;
    BySlot<OpenBlock> open_;
    std::vector<OpenBlock*> ever_opened_;
    RequestWriter writer_;
    std::map<StretchKey, std::uint32_t> stretch_numbers_;
    std::vector<KnownStretch> known_;
    std::unordered_map<LineId, workload::LineIndex> line_numbers_;
    std::map<std::pair<std::uint32_t, Reg>, workload::Slot> slots_;
    /// By the cluster's number and the barrier's address.
    std::map<std::pair<std::uint64_t, Address>, Phases> phases_;
    workload::Phase last_phase_ = 0;
    std::set<Address> lines_looked_up_;
    std::size_t bytes_written_ = 0;
};

}  // namespace warpschool::sim
