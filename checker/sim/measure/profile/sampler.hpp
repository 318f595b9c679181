#pragma once

// Chooses which of a launch's blocks are written down for the speed model, and which are run.

#include <deque>
#include <map>
#include <set>

#include "sim/measure/profile/gap_watch.hpp"
#include "sim/measure/profile/recorder.hpp"
#include "sim/measure/profile/sample_history.hpp"

namespace warpschool::sim {

struct BlockRange {
    std::uint64_t first = 0, end = 0;
};

/// The sample has the first and last blocks, which are often special; a probe and its neighbours;
/// and draws, which are spread evenly over the grid from a seeded start. It grows if they differ.
/// In a launch with clusters, read "cluster" for "block" throughout.
class Sampler {
public:
    /// The kernel must have been decoded. Unless Modelling::sampled, every block runs, in order.
    Sampler(Grid& grid, SampleHistory& history);

    /// The blocks to run once the last range has ended; nothing if the launch is over.
    std::optional<BlockRange> next();
    /// Where every block runs, and the first has: the others that are to be written down. Empty if
    /// that is all of them.
    std::set<std::uint64_t> further_blocks();
    workload::Workload finish();

private:
    enum class Stage : std::uint8_t { in_order, scouting, probing, drawing, rest };

    /// The nth of a sequence of which every beginning is spread evenly.
    [[nodiscard]] std::uint64_t draw(std::uint64_t nth) const;
    /// Makes a block near this one the probe, and gives it with its neighbours.
    std::vector<std::uint64_t> probe_near(std::uint64_t block);
    bool is_wanted(std::uint64_t block);
    [[nodiscard]] bool is_uneven() const;
    [[nodiscard]] bool is_worth_running_whole(std::uint64_t work) const;
    /// These give whether they have added to the queue.
    bool plan();
    bool plan_a_draw();
    bool plan_the_rest();

    Grid& grid_;
    SampleHistory& history_;
    const std::uint64_t count_;
    /// Repeated launches get less of each allowance.
    const std::uint64_t thrift_;
    const bool steers_;
    Recorder& recorder_;
    GapWatch* gap_watch_ = nullptr;

    Stage stage_ = Stage::in_order;
    std::deque<BlockRange> queue_;
    /// The work of each block that was run alone.
    std::map<std::uint64_t, std::uint64_t> works_;
    std::optional<std::uint64_t> running_alone_;
    std::uint64_t work_before_ = 0, blocks_run_ = 0, draws_ = 0, probe_ = 0;
    std::set<std::uint64_t> wanted_, drawn_;
    bool wants_all_ = false, only_a_beginning_ = false;
};

}  // namespace warpschool::sim
