#include "sim/parallel/parallel_run.hpp"

#include <csignal>
#include <system_error>
#include <thread>

#include "sim/parallel/batch.hpp"

namespace warpschool::sim {
namespace {

constexpr std::uint64_t fewest_blocks = 4, fewest_threads = 4096;
/// How the blocks are cut into batches does not depend on the cores.
constexpr std::uint64_t least_batch_work = 100'000, most_batches = 128;

/// A Study of a kernel.
struct Attempts {
    Attempts(Linker& /*linker*/, const Routine& /*kernel*/) {}

    /// One for each host thread.
    std::deque<KernelCopy> copies;
    bool has_failed = false;
};

/// Calls `work(0)` here and the others in threads, as many as can be had.
void on_threads(std::size_t count, const auto& work) {
    // The program's handlers must not run in them. A thread starts with its maker's mask.
    sigset_t all, before;
    sigfillset(&all);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&all, fault);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    std::vector<std::thread> threads;
    for (std::size_t index = 1; index < count; ++index) {
        try {
            threads.emplace_back(work, index);
        } catch (const std::system_error&) {
            break;  // The shares of those that could not start are done below.
        }
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    work(0);
    for (std::size_t index = threads.size() + 1; index < count; ++index) work(index);
    for (std::thread& thread : threads) thread.join();
}

}  // namespace

class ParallelRun::State {
public:
    State(Grid& launch, SampleHistory* history) : launch_(launch) {
        first_->ranges.push_back({0, 1});
        if (history == nullptr) return;
        // The launch's own sampler has counted it already.
        history_.launches[&first_->grid.kernel] = history->launches.at(&launch.kernel) - 1;
        sampler_.emplace(first_->grid, history_).next();
    }

    Progress advance(std::uint64_t budget) {
        if (running_.empty()) {
            // The first block shows what the others are like, and those for the speed model follow
            // it.
            const Progress progress = first_->advance(budget);
            if (progress != Progress::finished) return progress;
            if (!habits_.are_known) return plan() ? Progress::running : Progress::faulted;
            collect(*first_);
            const std::size_t cores =
                habits_.needs_order ? 1 : std::min<std::size_t>(launch_.setup.cores, batches_);
            while (attempts_.copies.size() < cores)
                attempts_.copies.emplace_back(launch_.linker, launch_.kernel);
            running_.resize(cores);
            touched_.resize(cores);
        }
        on_threads(running_.size(), [&](std::size_t core) { work(core, budget); });
        const std::uint64_t work = totals.counters.warp_instructions + totals.surcharge;
        if (has_failed_ || !claims_.unclaimed_reads_are_safe() ||
            is_over_limit(work, blocks_collected_))
            return Progress::faulted;
        return blocks_collected_ == blocks_ ? Progress::finished : Progress::running;
    }

    void undo() {
        attempts_.has_failed = true;
        TouchedBytes all;
        add_touched_to(all);
        claims_.undo(all.footprint(launch_.linker.sources, {}));
    }

    void add_touched_to(TouchedBytes& all) const {
        for (const TouchedBytes& some : touched_) all.join(some);
    }

    [[nodiscard]] std::uint64_t blocks_done() const {
        std::uint64_t done = running_.empty() ? first_->blocks_done : blocks_collected_;
        for (const auto& batch : running_) done += batch == nullptr ? 0 : batch->blocks_done;
        return done;
    }

    workload::Workload take_workload() { return sampler_.value().finish(); }

    Totals totals;

private:
    const KernelCopy& first_copy() {
        if (attempts_.copies.empty()) attempts_.copies.emplace_back(launch_.linker, launch_.kernel);
        return attempts_.copies.front();
    }

    /// If the rest of the blocks are like these.
    [[nodiscard]] bool is_over_limit(std::uint64_t work, std::uint64_t blocks) const {
        return static_cast<double>(work) / static_cast<double>(blocks) *
                   static_cast<double>(blocks_) >
               static_cast<double>(launch_.setup.instruction_limit);
    }

    bool plan() {
        habits_.are_known = true;
        const std::uint64_t work = first_->grid.work();
        if (is_over_limit(work, 1)) return false;
        batches_ = std::clamp<std::uint64_t>(work * blocks_ / least_batch_work, 1,
                                             std::min(most_batches, blocks_ - 1));
        if (!sampler_) return true;
        recorded_ = sampler_->further_blocks();
        for (const std::uint64_t block : recorded_) first_->ranges.push_back({block, block + 1});
        // They would run before their turn.
        return !habits_.needs_order && !recorded_.empty();
    }

    std::unique_ptr<Batch> next_batch(std::size_t core) {
        const std::uint64_t taken = batches_taken_++;
        if (taken >= batches_) return nullptr;
        // The last blocks are the likeliest to have a mistake, which is best met early.
        const std::uint64_t nth = habits_.needs_order ? taken : (taken + batches_ - 1) % batches_;
        std::uint64_t first = 1 + (blocks_ - 1) * nth / batches_;
        const std::uint64_t end = 1 + (blocks_ - 1) * (nth + 1) / batches_;
        auto batch = std::make_unique<Batch>(launch_, attempts_.copies[core], touched_[core],
                                             claims_, habits_);
        for (auto block = recorded_.lower_bound(first); block != recorded_.lower_bound(end);
             ++block)
            batch->ranges.push_back({std::exchange(first, *block + 1), *block});
        batch->ranges.push_back({first, end});
        return batch;
    }

    void work(std::size_t core, std::uint64_t budget) {
        std::unique_ptr<Batch>& batch = running_[core];
        try {
            for (std::uint64_t spent = 0; spent < budget && !has_failed_;) {
                if (batch == nullptr) batch = next_batch(core);
                if (batch == nullptr) return;
                const std::uint64_t before = batch->grid.work();
                const Progress progress = batch->advance(budget - spent);
                spent += batch->grid.work() - before;
                if (progress == Progress::faulted) has_failed_ = true;
                if (progress == Progress::finished) collect(*std::exchange(batch, nullptr));
            }
        } catch (const std::exception&) {
            has_failed_ = true;  // The run in order meets it again, and reports it.
        }
    }

    void collect(const Batch& batch) {
        const std::scoped_lock lock(mutex_);
        add_counters(totals.counters, batch.counters);
        totals.counters.warp_instructions += batch.grid.executed;
        totals.surcharge += batch.grid.surcharge;
        blocks_collected_ += batch.blocks_done;
    }

    Grid& launch_;
    const std::uint64_t blocks_ = launch_.config.grid.count();
    Attempts& attempts_ = study<Attempts>(launch_.linker, *launch_.kernel.routine);
    Claims claims_;
    Habits habits_;
    /// One for each core.
    std::deque<TouchedBytes> touched_ = std::deque<TouchedBytes>(1);
    std::unique_ptr<Batch> first_ =
        std::make_unique<Batch>(launch_, first_copy(), touched_.front(), claims_, habits_);
    std::set<std::uint64_t> recorded_;
    /// For each core, once the first batch has ended.
    std::vector<std::unique_ptr<Batch>> running_;
    std::uint64_t batches_ = 0, blocks_collected_ = 0;
    std::atomic<std::uint64_t> batches_taken_ = 0;
    std::atomic<bool> has_failed_ = false;
    std::mutex mutex_;
    SampleHistory history_;
    std::optional<Sampler> sampler_;
};

bool ParallelRun::suits(Grid& launch) {
    const LaunchConfig& config = launch.config;
    const Setup& setup = launch.setup;
    const std::uint64_t blocks = config.grid.count();
    // The checks of unoptimised code compare blocks with each other in ways of their own.
    return setup.cores != 0 && !setup.backwards && !setup.notes_suspects &&
           setup.modelling != Modelling::sampled && !config.cooperative && !config.cluster &&
           !config.only_block && !launch.is_unoptimised() && !launch.must_run_in_order &&
           blocks >= fewest_blocks && blocks <= setup.instruction_limit &&
           blocks * config.block.count() >= fewest_threads &&
           !study<Attempts>(launch.linker, *launch.kernel.routine).has_failed;
}

ParallelRun::ParallelRun(Grid& launch, SampleHistory* history)
    : state_(std::make_unique<State>(launch, history)) {}

ParallelRun::~ParallelRun() = default;

Progress ParallelRun::advance(std::uint64_t budget) {
    try {
        return state_->advance(budget);
    } catch (const std::bad_alloc&) {
        return Progress::faulted;
    }
}

void ParallelRun::undo() {
    state_->undo();
}

const ParallelRun::Totals& ParallelRun::totals() const {
    return state_->totals;
}

void ParallelRun::add_touched_to(TouchedBytes& all) const {
    state_->add_touched_to(all);
}

workload::Workload ParallelRun::take_workload() {
    return state_->take_workload();
}

std::uint64_t ParallelRun::blocks_done() const {
    return state_->blocks_done();
}

}  // namespace warpschool::sim
