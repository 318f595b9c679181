#include "sim/measure/profile/sampler.hpp"

#include <ranges>
#include <utility>

#include "hardware/occupancy.hpp"
#include "record/simulated_card.hpp"
#include "sim/measure/profile/steering.hpp"

namespace warpschool::sim {
namespace {

// All in Grid::work, of which the simulator does some ten million a second. docs/profile.md gives
// these figures too.

/// For the draws, if the blocks are alike and if they are not. Past the last, not even the probe's
/// neighbours are run.
constexpr std::uint64_t even_sample = 500'000, uneven_sample = 8'000'000, any_sample = 20'000'000;
/// A launch is run whole if it is this cheap; or if its blocks differ, or a later kernel may steer
/// by what it writes; or if it also reads nothing, as one that makes up inputs does.
constexpr std::uint64_t cheap_launch = 3'000'000, needed_launch = 16'000'000,
                        maker_launch = 80'000'000;
/// For all the launches of a program that are run whole.
constexpr std::uint64_t whole_allowance = 120'000'000;
constexpr std::uint64_t fewest_draws = 3, fewest_uneven_draws = 24, most_even_draws = 96,
                        most_draws = 2048;

}  // namespace

Sampler::Sampler(Grid& grid, SampleHistory& history)
    : grid_(grid),
      history_(history),
      count_(grid.config.clusters().count()),
      thrift_(1 + history.launches[&grid.kernel]++ / 2),
      steers_(study<KernelSteering>(grid.linker, *grid.kernel.routine).steers),
      recorder_(
          grid.observers.add<Recorder>(grid, [this](auto block) { return is_wanted(block); })) {
    if (grid.setup.modelling == Modelling::sampled)
        gap_watch_ = &grid.observers.add<GapWatch>(grid, history.gaps);
    // Blocks that wait for others need those to run: all at once, or those before them first.
    const bool awaits = study<KernelSteering>(grid.linker, *grid.kernel.routine).awaits_others;
    const bool all_fit = grid.config.grid.count() <=
                         resident_blocks(simulated_card(grid.setup).limits, grid.block_needs());
    // An exercise's `main` may make its inputs with a kernel, and those must all be there.
    const bool is_provided = std::ranges::none_of(grid.kernel.routine->ops, [](const Op& op) {
        return op.source.own || op.source.in_library;
    });
    if (gap_watch_ == nullptr || is_provided || grid.config.cooperative || (awaits && all_fit) ||
        count_ == 1 || grid.setup.runs_every_block) {
        queue_.push_back({0, count_});
        if (gap_watch_ != nullptr) gap_watch_->expect_every_block();
        return;
    }
    only_a_beginning_ = awaits;
    stage_ = Stage::scouting;
    queue_.push_back({0, 1});
}

std::uint64_t Sampler::draw(std::uint64_t nth) const {
    // The golden ratio's kin, as fractions of 2^64. A grid in x alone takes the ratio itself.
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15,
                            steps[] = {0xc13fa9a902a6328f, 0x91e10da5c79e7b1c, golden};
    const Dim3 grid = grid_.config.clusters();
    const std::uint64_t extents[] = {grid.x, grid.y, grid.z};
    std::uint64_t number = 0;
    for (unsigned axis = 3; axis-- > 0;) {
        const std::uint64_t step = extents[axis] == count_ ? golden : steps[axis];
        const std::uint64_t fraction = mix(grid_.setup.seed * 3 + axis + 1) + nth * step;
        number = number * extents[axis] + ((fraction >> 32) * extents[axis] >> 32);
    }
    return number;
}

// An odd coordinate shares any aligned pair of elements with the one before it.
std::vector<std::uint64_t> Sampler::probe_near(std::uint64_t block) {
    const Dim3 grid = grid_.config.clusters();
    const Dim3 index = index_in(grid, block);
    const auto odd = [](std::uint32_t at, std::uint32_t extent) -> std::uint64_t {
        return (at | 1) < extent ? at | 1 : std::max(at, 1U) - 1;
    };
    const std::uint64_t row = grid.x, slice = row * grid.y;
    probe_ = odd(index.x, grid.x) + odd(index.y, grid.y) * row + odd(index.z, grid.z) * slice;
    std::vector<std::uint64_t> blocks{probe_};
    if (grid.x > 1) blocks.push_back(probe_ - 1);
    if (grid.y > 1) blocks.push_back(probe_ - row);
    if (grid.z > 1) blocks.push_back(probe_ - slice);
    return blocks;
}

bool Sampler::is_wanted(std::uint64_t block) {
    if (stage_ != Stage::in_order) return stage_ != Stage::rest || wants_all_;
    if (block == 0) return true;
    if (wanted_.empty()) {
        // The first block has shown what one costs.
        const std::uint64_t allowed =
            (grid_.setup.modelling == Modelling::once_timed ? even_sample : uneven_sample) /
            thrift_;
        const std::uint64_t draws = std::clamp(allowed / (grid_.work() + 1), fewest_draws,
                                               most_draws / thrift_ + fewest_draws);
        wants_all_ = draws >= count_;
        for (; draws_ < draws && !wants_all_; ++draws_) drawn_.insert(draw(draws_));
        for (const std::uint64_t near : probe_near(draw(0))) wanted_.insert(near);
        wanted_.insert(count_ - 1);
    }
    return wants_all_ || wanted_.contains(block) || drawn_.contains(block);
}

std::set<std::uint64_t> Sampler::further_blocks() {
    is_wanted(1);
    if (wants_all_) return {};
    std::set<std::uint64_t> blocks = wanted_;
    blocks.insert(drawn_.begin(), drawn_.end());
    blocks.erase(0);
    return blocks;
}

bool Sampler::is_uneven() const {
    const auto [least, most] = std::ranges::minmax(works_ | std::views::values);
    return most - least > most / 8;
}

bool Sampler::is_worth_running_whole(std::uint64_t work) const {
    if (work <= even_sample) return true;
    if (history_.spent_on_whole + work > whole_allowance) return false;
    if (work <= cheap_launch) return true;
    if (work > maker_launch || !has_steering_kernel(grid_.linker)) return false;
    return work <= needed_launch || !gap_watch_->has_read();
}

bool Sampler::plan_a_draw() {
    const bool uneven = is_uneven() || steers_;
    std::uint64_t allowed = even_sample;
    if (draws_ < fewest_draws || is_uneven()) allowed = uneven_sample;
    if (draws_ < fewest_uneven_draws && is_uneven()) allowed = any_sample;
    allowed /= thrift_;
    if (works_.size() == count_ || (draws_ > 0 && grid_.work() >= allowed) ||
        draws_ >= fewest_draws + (uneven ? most_draws : most_even_draws) / thrift_)
        return false;
    const std::uint64_t block = draw(draws_++);
    drawn_.insert(block);
    queue_.push_back({block, block + 1});
    return true;
}

bool Sampler::plan_the_rest() {
    const std::uint64_t work = grid_.work() / works_.size() * count_;
    const bool uneven = is_uneven() && work <= needed_launch / thrift_;
    if (!uneven && !is_worth_running_whole(work)) return false;
    history_.spent_on_whole += work;
    gap_watch_->expect_every_block();
    // One block in thousands may take longest, so each is timed.
    wants_all_ = work <= needed_launch / thrift_ && (uneven || steers_);
    std::uint64_t first = 0;
    for (const auto& [block, its_work] : works_) {
        queue_.push_back({std::exchange(first, block + 1), block});
    }
    queue_.push_back({first, count_});
    stage_ = Stage::rest;
    return true;
}

bool Sampler::plan() {
    if (stage_ == Stage::in_order || stage_ == Stage::rest) return false;
    if (only_a_beginning_) {
        probe_ = 1;
        if (works_.size() == 1) {
            queue_.push_back({1, 2});
        } else if (!plan_the_rest() && works_.size() < count_ && grid_.work() < even_sample) {
            queue_.push_back({works_.size(), works_.size() + 1});
        }
        return !queue_.empty();
    }
    if (stage_ == Stage::scouting) {
        if (draws_ < fewest_draws && (draws_ == 0 || grid_.work() < even_sample) && plan_a_draw())
            return true;
        stage_ = Stage::probing;
        const auto heaviest =
            std::ranges::max(drawn_, {}, [&](auto block) { return works_[block]; });
        for (const std::uint64_t block : probe_near(heaviest)) queue_.push_back({block, block + 1});
        queue_.push_back({count_ - 1, count_});
        return true;
    }
    // Whether the rest is worth running is asked after a few blocks, and again after all the draws.
    if (std::exchange(stage_, Stage::drawing) == Stage::probing && (is_uneven() || steers_) &&
        grid_.work() / works_.size() * count_ <= needed_launch && plan_the_rest())
        return true;
    return plan_a_draw() || plan_the_rest();
}

std::optional<BlockRange> Sampler::next() {
    if (running_alone_) works_[*std::exchange(running_alone_, {})] = grid_.work() - work_before_;
    work_before_ = grid_.work();
    while (!queue_.empty() || plan()) {
        const BlockRange range = queue_.front();
        queue_.pop_front();
        const bool alone = stage_ != Stage::in_order && stage_ != Stage::rest;
        if (range.first == range.end ||
            (alone && (works_.contains(range.first) ||
                       (stage_ == Stage::probing && grid_.work() > any_sample))))
            continue;
        if (alone) running_alone_ = range.first;
        blocks_run_ += range.end - range.first;
        return range;
    }
    return std::nullopt;
}

workload::Workload Sampler::finish() {
    workload::Workload workload = recorder_.take();
    const bool all =
        wants_all_ || drawn_.empty() || workload.blocks.size() == grid_.config.grid.count();
    for (workload::BlockTrace& block : workload.blocks) {
        block.drawn = all || drawn_.contains(block.cluster);
        if (block.cluster == probe_) workload.probe = block.number;
    }
    workload.steers = steers_;
    workload.blocks_run = blocks_run_ * grid_.config.cluster_shape().count();
    if (gap_watch_ != nullptr) {
        gap_watch_->finish(blocks_run_ < count_);
        workload.guessed_at = gap_watch_->guessed_at();
    }
    return workload;
}

}  // namespace warpschool::sim
