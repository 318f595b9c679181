#include "sim/launch.hpp"

#include <utility>

#include "sim/checks/checks.hpp"
#include "sim/code/decode.hpp"
#include "sim/exec/block_scheduler.hpp"
#include "sim/measure/counting.hpp"
#include "sim/measure/profile/sampler.hpp"
#include "sim/measure/touched_bytes.hpp"
#include "sim/parallel/parallel_run.hpp"
#include "sim/rehearsal.hpp"

namespace warpschool::sim {

struct Launch::Parts {
    Grid grid;
    Reporter reporter{grid};
    /// A sample's counts and footprint would mislead, so it has neither.
    const bool is_sampled = grid.setup.modelling == Modelling::sampled;
    Counters* counters = is_sampled ? nullptr : &add_counting(grid);
    TouchedBytes* touched = is_sampled ? nullptr : &add_touched_bytes(grid);
    Rehearsal& rehearsal = grid.observers.add<Rehearsal>(grid);
    std::unique_ptr<Sampler> sampler;
    /// For the range of blocks that is running, or ran last.
    std::unique_ptr<BlockScheduler> blocks;

    SampleHistory* history = nullptr;
    std::unique_ptr<ParallelRun> parallel;
    bool has_begun = false, ran_in_parallel = false;

    void begin() {
        if (!std::exchange(has_begun, true) && !is_sampled) rehearsal.begin();
    }

    void adopt_parallel_run() {
        const ParallelRun::Totals& totals = parallel->totals();
        add_counters(*counters, totals.counters);
        parallel->add_touched_to(*touched);
        grid.executed = totals.counters.warp_instructions;
        grid.surcharge = totals.surcharge;
        grid.cycles += grid.executed;
        blocks = std::make_unique<BlockScheduler>(grid, grid.config.grid.count(),
                                                  grid.config.grid.count());
        ran_in_parallel = true;
    }

    void drop_parallel_run() {
        if (parallel != nullptr && !ran_in_parallel) std::exchange(parallel, nullptr)->undo();
    }

    bool begin_next_range() {
        const std::optional<BlockRange> range = sampler->next();
        if (range) blocks = std::make_unique<BlockScheduler>(grid, range->first, range->end);
        return range.has_value();
    }
};

Launch::Launch(Program& program, const Kernel& kernel, LaunchConfig config, const Setup& setup,
               DriverBuffers& buffers, SampleHistory* history) {
    config.arguments.resize(kernel.parameter_bytes);
    parts_.reset(new Parts{{program.linker(), kernel, std::move(config), setup, buffers}});
    Grid& grid = parts_->grid;
    parts_->history = history;
    decode(grid.linker, *kernel.routine);
    for (const auto add_check : all_checks) {
        if (!parts_->is_sampled || add_check == add_bounds_check || add_check == add_halts_check)
            add_check(grid, parts_->reporter);
    }
    if (const std::optional<Dim3> block = grid.config.only_block) {
        const Dim3 each = grid.config.cluster_shape(), all = grid.config.clusters();
        const std::uint64_t number =
            (std::uint64_t{block->z / each.z} * all.y + block->y / each.y) * all.x +
            block->x / each.x;
        parts_->blocks = std::make_unique<BlockScheduler>(grid, number, number + 1);
    } else if (history == nullptr) {
        parts_->blocks = std::make_unique<BlockScheduler>(grid, 0, grid.config.clusters().count());
    } else {
        parts_->sampler = std::make_unique<Sampler>(grid, *history);
        parts_->begin_next_range();
    }
}

Launch::~Launch() = default;

Grid& Launch::grid() {
    return parts_->grid;
}

Reporter& Launch::reporter() {
    return parts_->reporter;
}

bool Launch::advance_in_parallel(std::uint64_t budget) {
    Parts& parts = *parts_;
    if (!parts.has_begun && ParallelRun::suits(parts.grid)) {
        parts.begin();
        if (!parts.rehearsal.has_findings())
            parts.parallel = std::make_unique<ParallelRun>(parts.grid, parts.history);
    }
    if (parts.parallel == nullptr || parts.ran_in_parallel) return false;
    const Progress progress = parts.parallel->advance(budget);
    if (progress == Progress::finished) parts.adopt_parallel_run();
    if (progress == Progress::faulted) parts.drop_parallel_run();
    return progress == Progress::running;
}

Progress Launch::advance(std::uint64_t budget) {
    parts_->begin();
    parts_->drop_parallel_run();
    const Progress progress = parts_->blocks->advance(budget);
    const bool goes_on =
        progress == Progress::finished && parts_->sampler && parts_->begin_next_range();
    return goes_on ? Progress::running : progress;
}

void Launch::abandon() {
    if (!parts_->blocks->ended()) parts_->blocks->end_as_endless();
}

Fault Launch::fault() const {
    return parts_->blocks->fault();
}

Counters Launch::counters() const {
    Counters counters = parts_->is_sampled ? Counters{} : *parts_->counters;
    counters.warp_instructions = parts_->grid.executed;
    return counters;
}

std::uint64_t Launch::blocks_done() const {
    return parts_->parallel != nullptr ? parts_->parallel->blocks_done()
                                       : parts_->blocks->blocks_done();
}

std::uint64_t Launch::work() const {
    return parts_->grid.work();
}

std::string Launch::take_error_output() {
    return std::exchange(parts_->grid.error_output, {});
}

std::vector<Finding> Launch::take_findings() {
    const bool ended = parts_->blocks->ended() && !parts_->grid.awaits_children;
    std::vector<Finding> findings = parts_->reporter.take(ended);
    parts_->rehearsal.add_findings(findings, ended);
    return findings;
}

Footprint Launch::footprint() const {
    const Grid& grid = parts_->grid;
    if (parts_->is_sampled) return {};
    return parts_->touched->footprint(grid.linker.sources, grid.config.launched_at);
}

std::unique_ptr<workload::Workload> Launch::take_workload() {
    if (parts_->sampler == nullptr) return nullptr;
    return std::make_unique<workload::Workload>(
        parts_->ran_in_parallel ? parts_->parallel->take_workload() : parts_->sampler->finish());
}

}  // namespace warpschool::sim
