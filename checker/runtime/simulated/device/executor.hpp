#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/simulated/children/family.hpp"
#include "runtime/simulated/device/device_state.hpp"
#include "runtime/simulated/device/profiler.hpp"
#include "runtime/simulated/device/progress.hpp"
#include "runtime/simulated/device/work.hpp"
#include "runtime/simulated/mistakes/finders.hpp"
#include "runtime/simulated/queue/work_queue.hpp"

namespace warpschool::sim {
class StepRecorder;
}

namespace warpschool::runtime {

class Investigator;

/// Runs the operations that the tracer has numbered, when its queue says so, and keeps the finders
/// told of them. Hold the queue's lock for all of this.
class Executor final : QueueWorker {
public:
    Executor(const Setup& setup, tracing::Tracer& tracer, DeviceState& device, Finders& finders);

    WorkQueue& queue() { return queue_; }
    /// Null unless the Setup has a question.
    [[nodiscard]] Investigator* investigator() const { return investigator_.get(); }

    /// Takes each operation, in order. An event's has no work.
    void accept(Id operation, std::shared_ptr<const Work> work);
    /// Returns once they have finished.
    void wait(Lock& lock, const std::vector<Id>& operations);
    /// Writes what kernels have printed to standard output.
    void print_output();
    /// As the program ends. Work that nobody waited for can still be run, to find its mistakes.
    void shut_down(Lock& lock);

private:
    struct Queued {
        std::shared_ptr<const Work> work;
        std::uint64_t stack_bytes = 0;
        std::unique_ptr<sim::Launch> launch;
        std::unique_ptr<Family> family;
        ProgressLine::Account progress;
        /// If a block of it is being recorded.
        sim::StepRecorder* recorder = nullptr;
    };

    TurnOutcome advance(Id operation) override;
    void call_back(Id operation, Lock& lock) override;
    void deadlocked(Id operation) override;

    TurnOutcome advance_kernel(Id operation, Queued& queued, const KernelWork& work);
    void run_in_parallel(Id id, Queued& queued);
    void run_library(Id operation, const LibraryWork& work);
    void collect_reports(Id operation, Family& launch);
    [[noreturn]] static void end_with_steps(const Queued& queued);
    void end_if_hopeless(Id operation, Queued& queued);
    [[noreturn]] void end_by_signal(Family& launch);
    void note_spans(Operation& operation, const sim::Footprint& footprint);
    void move_bytes(Id operation, const Work& work, const sim::Footprint& footprint);
    void complete(Id operation, Outcome outcome, sim::Footprint footprint = {});

    const Setup& setup_;
    tracing::Tracer& tracer_;
    DeviceState& device_;
    Finders& finders_;
    const std::shared_ptr<Investigator> investigator_;
    const std::shared_ptr<const Work> no_work_ = std::make_shared<const Work>();
    Profiler profiler_{setup_, device_.card};
    std::unordered_map<Id, Queued> queued_;
    ProgressLine progress_{setup_};
    bool program_ended_ = false;
    /// Host threads that are in a wait.
    int waits_ = 0;
    WorkQueue queue_;
};

}  // namespace warpschool::runtime
