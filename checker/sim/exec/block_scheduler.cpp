#include "sim/exec/block_scheduler.hpp"

#include <algorithm>
#include <cfenv>
#include <utility>

#include "base/numbers.hpp"
#include "hardware/occupancy.hpp"
#include "record/simulated_card.hpp"
#include "sim/code/decode.hpp"
#include "sim/exec/interpreter.hpp"

namespace warpschool::sim {
namespace {

constexpr std::uint64_t workspace_bytes = 64;
/// Sweeps over the resident blocks, with polling and no block ending, before another is let in.
constexpr unsigned patient_sweeps = 64;
/// A large grid may need all of Setup::instruction_limit, but its blocks keep ending.
constexpr std::uint64_t most_work_between_endings = 1'000'000'000;
/// What each byte that one block pushes out of the printf buffer counts towards that. A block that
/// fills the buffer several times over is printing in an endless loop.
constexpr std::uint64_t work_for_lost_byte = 64;

/// The host's thread may have its own rounding, or flush subnormals.
class DefaultFloatingPoint {
public:
    DefaultFloatingPoint() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
    DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
    ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_{};
};

std::uint64_t most_resident(const Grid& grid) {
    if (grid.config.cooperative) return grid.config.grid.count();
    const std::uint64_t blocks =
        resident_blocks(simulated_card(grid.setup).limits, grid.block_needs());
    return std::max<std::uint64_t>(blocks / grid.config.cluster_shape().count(), 1);
}

}  // namespace

BlockScheduler::BlockScheduler(Grid& grid, std::uint64_t first, std::uint64_t end)
    : grid_(grid), most_resident_(most_resident(grid)), first_(first), end_(end), admitted_(first) {
    decode(grid.linker, *grid.kernel.routine);
    if (!grid.config.cooperative) return;
    Memory& memory = grid.linker.memory;
    grid.workspace = memory.allocate_on_heap(workspace_bytes);
    if (grid.workspace != nullptr) memory.fill(grid.workspace->address, 0, workspace_bytes);
}

BlockScheduler::~BlockScheduler() {
    if (grid_.workspace != nullptr) grid_.linker.memory.free(*grid_.workspace);
}

bool BlockScheduler::ended() const {
    return fault_ != Fault::none || (resident_.empty() && admitted_ == end_);
}

Progress BlockScheduler::advance(std::uint64_t budget) {
    const DefaultFloatingPoint floating_point;
    const std::uint64_t before = grid_.work();
    try {
        while (!ended()) {
            run_next_cluster();
            if (!ended() && is_out_of_instructions()) end_as_endless();
            if (idle_sweeps_ >= patient_sweeps || grid_.work() - before >= budget) break;
        }
    } catch (const Halt& halt) {
        fault_ = halt.fault;
    }
    if (ended()) return fault_ == Fault::none ? Progress::finished : Progress::faulted;
    if (idle_sweeps_ < patient_sweeps) return Progress::running;
    idle_sweeps_ = 0;
    return Progress::waiting;
}

void BlockScheduler::end_as_endless() {
    grid_.observers.announce(event::RanTooLong{grid_.loop});
    fault_ = Fault::endless;
}

// Loops that end also run early on, so only the last stretch says which one does not.
bool BlockScheduler::is_out_of_instructions() {
    const std::uint64_t for_output =
        std::min(work_for_lost_byte * grid_.output_lost, most_work_between_endings);
    const std::uint64_t limit = std::min(grid_.setup.instruction_limit,
                                         last_ending_ + most_work_between_endings - for_output);
    if (!looking_ && grid_.work() > (last_ending_ + limit) / 2) {
        looking_ = true;
        grid_.loop = {};
        return false;
    }
    return grid_.work() > limit;
}

void BlockScheduler::run_next_cluster() {
    if (resident_.empty()) admit(1);
    bool has_ended = true;
    for (Block& block : resident_[turn_]->blocks) {
        if (block.live_warps == 0) continue;
        if (run_block(grid_, block)) {
            grid_.observers.announce(event::BlockEnded{block});
        } else {
            has_ended = false;
        }
    }
    if (!has_ended) {
        ++turn_;
    } else {
        spare_.push_back(std::move(resident_[turn_]));
        resident_.erase(resident_.begin() + turn_);
        polling_sweeps_ = 0;
        last_ending_ = grid_.work();
        grid_.output_lost = 0;
    }
    if (turn_ == resident_.size()) end_sweep();
}

void BlockScheduler::end_sweep() {
    turn_ = 0;
    const bool idle = std::exchange(changes_before_, grid_.changes) == grid_.changes;
    if (std::exchange(grid_.polled, false)) ++polling_sweeps_;
    const bool wants_more = idle || polling_sweeps_ > patient_sweeps;
    has_wanted_more_ |= wants_more && !resident_.empty();
    const bool admitted = wants_more && admit(idle ? resident_.size() : 1);
    idle_sweeps_ = idle && !admitted ? idle_sweeps_ + 1 : 0;
}

bool BlockScheduler::admit(std::uint64_t count) {
    count = std::min({count, end_ - admitted_, most_resident_ - resident_.size()});
    for (std::uint64_t done = 0; done < count; ++done) {
        if (spare_.empty()) {
            spare_.push_back(std::make_unique<Cluster>());
            spare_.back()->blocks.resize(grid_.config.cluster_shape().count());
            spare_.back()->slot = resident_.size();
        }
        resident_.push_back(std::move(spare_.back()));
        spare_.pop_back();
        const std::uint64_t nth = admitted_++;
        start(*resident_.back(), grid_.setup.backwards ? first_ + end_ - 1 - nth : nth);
    }
    polling_sweeps_ = 0;
    return count != 0;
}

void BlockScheduler::start(Cluster& cluster, std::uint64_t number) {
    const LaunchConfig& config = grid_.config;
    const Dim3 shape = config.cluster_shape(), corner = index_in(config.clusters(), number);
    cluster.number = number;
    cluster.has_arrivals = false;
    for (std::uint32_t rank = 0; rank < cluster.blocks.size(); ++rank) {
        Block& block = cluster.blocks[rank];
        const auto [x, y, z] = index_in(shape, rank);
        block.cluster = &cluster;
        block.rank = rank;
        block.slot = cluster.slot * cluster.blocks.size() + rank;
        block.index = {corner.x * shape.x + x, corner.y * shape.y + y, corner.z * shape.z + z};
        block.number =
            (std::uint64_t{block.index.z} * config.grid.y + block.index.y) * config.grid.x +
            block.index.x;
        start(block);
    }
}

void BlockScheduler::start(Block& block) {
    const auto threads = static_cast<std::uint32_t>(grid_.config.block.count());
    const std::uint64_t number = block.number;
    block.live_warps = grid_.threads_per_block() / warp_size;
    block.has_polled = false;
    if (std::exchange(block.has_used_barriers, false)) {
        for (BarrierState& barrier : block.barriers) barrier.arrived.clear();
    }
    for (std::uint32_t slot = 0; slot < block.shared.size(); ++slot) {
        if (block.shared[slot]) block.shared[slot]->mark_unwritten(0, grid_.shared_bytes(slot));
    }
    block.warps.resize(block.live_warps);
    for (std::uint32_t index = 0; index < block.live_warps; ++index) {
        const std::uint32_t first = index * warp_size;
        Warp& warp = block.warps[index];
        warp = {.block = &block,
                .index = index,
                .first_thread = static_cast<ThreadId>(number * grid_.threads_per_block() + first),
                .live = static_cast<Lanes>(bit_range(0, std::min(threads - first, warp_size))),
                .paths = std::move(warp.paths)};
    }
    grid_.observers.announce(event::BlockStarted{block});
}

}  // namespace warpschool::sim
