#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hardware/limits.hpp"
#include "record/inquiry.hpp"
#include "record/trace.hpp"

namespace warpschool {

namespace steps {
struct Request;
}

constexpr Dim3 as_dim3(const std::array<std::uint32_t, 3>& extents) {
    return {extents[0], extents[1], extents[2]};
}

/// The limits that a check can give the simulated device. The defaults are the default card's,
/// apart from its memory.
struct DeviceProfile {
    std::uint32_t multiprocessors = hardware::default_limits.multiprocessors;
    std::uint32_t max_threads_per_block = hardware::default_limits.max_threads_per_block;
    std::uint32_t max_threads_per_multiprocessor =
        hardware::default_limits.max_threads_per_multiprocessor;
    Dim3 max_block = as_dim3(hardware::default_limits.max_block);
    Dim3 max_grid = as_dim3(hardware::default_limits.max_grid);
    std::uint32_t shared_bytes_per_block = hardware::default_limits.shared_bytes_per_block;
    std::uint32_t shared_bytes_opt_in = hardware::default_limits.shared_bytes_opt_in;
    std::uint32_t max_stack_bytes = hardware::default_limits.max_stack_bytes;
    std::uint64_t memory_bytes = std::uint64_t{2} << 30;

    bool operator==(const DeviceProfile&) const = default;
};

/// Makes one call fail without doing its work.
struct FailingCall {
    CallKind kind = CallKind::allocate;
    /// Counts the program's calls of that kind from 1.
    std::uint32_t nth = 1;
    /// The name of the cudaError_t to give.
    std::string error = "cudaErrorMemoryAllocation";
};

/// Which operation runs next when several are ready.
enum class StreamOrder : std::uint8_t { oldest_first, newest_first, shuffled };

/// How soon queued work runs.
enum class Pace : std::uint8_t {
    held_back,  ///< Not until the host waits for it, polls it, blocks or spins.
    eager,      ///< Before the call that queued it returns, as far as it can.
};

/// Whether the host's threads and callbacks run one at a time, with races between them looked for.
/// That needs the program's build for it.
enum class Turns : std::uint8_t {
    none,
    callbacks_late,   ///< A callback runs when the host waits for something.
    callbacks_early,  ///< One also runs whenever the host is about to take a lock.
};

/// Which launches of the learner's kernels get a KernelProfile.
enum class Modelling : std::uint8_t {
    none,
    once_timed,  ///< Those after the program's first event, so that it reads the model's times.
    all,
    /// All, but of a costly launch only a sample of the blocks is run. Races and unwritten values
    /// are not looked for.
    sampled,
};

/// A value that the checker gives to an exercise's `main`.
struct Input {
    std::string name;
    std::string bytes;
};

/// What the checker decides about one run, and tells the runtime in the child process.
struct Setup {
    /// Decides the junk in fresh memory and every shuffled order.
    std::uint64_t seed = 1;
    DeviceProfile profile;
    std::vector<FailingCall> failing_calls;
    StreamOrder order = StreamOrder::oldest_first;
    Pace pace = Pace::held_back;
    /// Multiplies the cost of each byte and thread on the virtual clock.
    double cost_scale = 1;
    /// Warp instructions that one launch may execute before it counts as endless.
    std::uint64_t instruction_limit = 4'000'000'000;
    /// Off for the unoptimised run of grading, whose frames are larger than a real build's.
    bool enforce_stack_limit = true;
    /// Whether to note what is often meant, but may explain a wrong result. Grading shows such
    /// notes only with a check that has failed.
    bool notes_suspects = false;
    Modelling modelling = Modelling::none;
    /// On a GPU, whether to time each operation.
    bool measure = false;
    /// Each result of this name comes with the host's heap. If empty, the heap is not watched.
    std::string heap_watched_at;
    /// The PTX of each source file, by its number, and what `ptxas -v` printed for each.
    std::vector<std::string> ptx_files, ptxas_logs;
    /// The same sources compiled with -G, if their kernels are to be rehearsed.
    std::vector<std::string> unoptimised_ptx_files;
    /// The learner's own files. Device code is located in the innermost of these.
    std::vector<std::string> own_sources;
    std::vector<Input> inputs;
    /// The card to simulate, with `profile` in place of its own limits.
    std::string card = hardware::default_card;
    Turns turns = Turns::none;
    /// Only a repeat of a run that failed a check has one.
    inquiry::Question question;
    /// Whether someone is waiting for their own program, and is to be told how it is getting on.
    /// No graded run is.
    bool attended = false;
    /// Blocks, a block's warps and the lanes of an atomic go from the last to the first.
    bool backwards = false;
    /// With Modelling::sampled: no block is left out, however costly the launch.
    bool runs_every_block = false;
    /// The host threads on which the blocks of a large launch may be tried. With 0 they never are.
    std::uint32_t cores = 0;
    /// A block to record. The program then ends as soon as that has.
    std::shared_ptr<steps::Request> stepping;
};

}  // namespace warpschool
