#pragma once

#include <memory>
#include <vector>

#include "sim/exec/grid.hpp"

namespace warpschool::sim {

/// Runs a grid's blocks. One cluster is resident at a time, which keeps memory small and caches
/// warm; others are let in, up to what the device would hold, only when those before them seem to
/// wait.
class BlockScheduler {
public:
    /// For the clusters with numbers from `first` up to `end`. In most launches those are blocks.
    BlockScheduler(Grid& grid, std::uint64_t first, std::uint64_t end);
    BlockScheduler(const BlockScheduler&) = delete;
    BlockScheduler& operator=(const BlockScheduler&) = delete;
    ~BlockScheduler();

    /// See Launch::advance.
    Progress advance(std::uint64_t budget);
    void end_as_endless();

    [[nodiscard]] bool ended() const;
    /// Whether a block has ever seemed to wait, so that another would have been let in.
    [[nodiscard]] bool has_wanted_more() const { return has_wanted_more_; }
    [[nodiscard]] Fault fault() const { return fault_; }
    /// Counting from the grid's first.
    [[nodiscard]] std::uint64_t blocks_done() const {
        return (admitted_ - resident_.size()) * grid_.config.cluster_shape().count();
    }

private:
    bool is_out_of_instructions();
    void run_next_cluster();
    void end_sweep();
    bool admit(std::uint64_t count);
    void start(Cluster& cluster, std::uint64_t number);
    void start(Block& block);

    Grid& grid_;
    const std::uint64_t most_resident_, first_, end_;
    Fault fault_ = Fault::none;
    std::vector<std::unique_ptr<Cluster>> resident_, spare_;
    std::size_t turn_ = 0;
    std::uint64_t admitted_, changes_before_ = 0, last_ending_ = 0;
    unsigned polling_sweeps_ = 0, idle_sweeps_ = 0;
    /// The last stretch before the limit has begun.
    bool looking_ = false;
    bool has_wanted_more_ = false;
};

}  // namespace warpschool::sim
