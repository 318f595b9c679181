#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "record/finding.hpp"
#include "record/setup.hpp"

namespace warpschool::checks {

/// One run of the learner's program, as a check sets it up. A failure's message starts with the
/// scenario's description, which is made from its single-number inputs unless `described` is used.
class Scenario {
public:
    /// For `harness::input<T>`. The types on the two sides must agree.
    template <class T>
    requires std::is_trivially_copyable_v<T> Scenario& input(const std::string& name,
                                                             const T& value) {
        if constexpr (std::is_integral_v<T>)
            numbers.push_back(name + " = " + std::to_string(value));
        return bytes(name, &value, sizeof value);
    }
    /// For `harness::inputs<T>`.
    template <class T>
    Scenario& input(const std::string& name, const std::vector<T>& values) {
        return bytes(name, values.data(), values.size() * sizeof(T));
    }
    /// Adds a round: a `main` that loops on `harness::next_round` goes on to the inputs of `next`,
    /// in the same process. All else about the run stays as this scenario has it.
    Scenario& then(const Scenario& next);
    /// Has `main` take the rounds so far in turn, over and over, until it has made `total`.
    Scenario& rounds(int total);
    /// Standard input is a pipe, and each piece is written when the one before has been read.
    Scenario& piped(std::vector<std::string> pieces);
    /// Completes "With ...", as in "1001 rows on 4 streams".
    Scenario& described(std::string text);

    /// The nth call of this kind, counted from 1 over the whole program, fails with this error.
    Scenario& failing(CallKind kind, std::uint32_t nth,
                      std::string error = "cudaErrorMemoryAllocation");
    /// Findings of this kind are the check's own doing, and do not fail it.
    Scenario& provokes(FindingKind kind);
    /// The program may end before `main` does, as one that reports an error and exits will.
    Scenario& may_exit();

    // These need the simulator: on a GPU, a check that uses one is skipped.
    /// For a realistic size: gives each launch a modelled time, from a sample of its blocks. See
    /// speed.hpp. Such a run has no counters, and does not look for races or unwritten values.
    Scenario& profiled();
    /// The same with every block run, for launches that depend on all that earlier ones wrote.
    Scenario& profiled_whole();
    Scenario& device(const DeviceProfile& profile);
    Scenario& stream_order(StreamOrder order);

    // These have no effect on a GPU.
    Scenario& pace(Pace pace);
    /// Blocks, a block's warps and the lanes of an atomic go from the last to the first, which
    /// shows up an answer that takes its order from atomics. Keep the grid to one wave, since a
    /// block may rightly wait for those before it.
    Scenario& backwards();
    Scenario& cost_scale(double scale);
    /// Has each result of this name come with the host's heap, for Run::heap.
    Scenario& watch_heap(std::string result = "finished");
    /// Warp instructions for one launch, in place of the usual 20 million.
    Scenario& instruction_limit(std::uint64_t limit);
    /// Leaves out the second, unoptimised run, which is some ten times slower. For large inputs,
    /// where a smaller scenario has run the same code.
    Scenario& optimised_only();

    // What `run` reads.
    /// The description, or else the single-number inputs.
    [[nodiscard]] std::string summary() const;
    Setup setup{.instruction_limit = 20'000'000};
    std::vector<std::string> pieces;
    std::vector<FindingKind> provoked;
    std::vector<std::string> numbers;
    std::string description;
    bool exit_allowed = false;
    bool needs_simulator = false;
    bool runs_unoptimised = true;

private:
    Scenario& bytes(const std::string& name, const void* data, std::size_t size);

    int sets_of_inputs_ = 1;
};

}  // namespace warpschool::checks
