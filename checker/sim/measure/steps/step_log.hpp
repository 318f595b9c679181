#pragma once

// Writes a recording: which steps are kept, and what each has done.

#include "record/steps.hpp"
#include "sim/alu/row_loops.hpp"

namespace warpschool::sim {

/// A step that a warp has begun. Other warps may begin theirs before it ends.
struct OpenStep {
    struct Change {
        steps::Event event;
        steps::Values values;
    };

    /// Counted from the block's start.
    std::uint64_t number = 0;
    /// In the recording, or steps::none if it is not kept.
    std::uint32_t index = steps::none;
    /// A line may set or use a variable many times, so those events wait for its end.
    std::vector<Change> changes;
};

class StepLog {
public:
    StepLog(steps::Recording& recording, std::uint64_t first)
        : recording_(recording), first_(first) {}

    /// Whether the next step will be kept.
    [[nodiscard]] bool is_keeping() const { return count_ >= first_ && !is_full(); }
    [[nodiscard]] bool is_full() const {
        return recording_.steps.size() == steps::most_steps ||
               bytes_ + recording_.rows.size() >= steps::most_bytes;
    }

    /// Ends `open`, and makes it the next step.
    void begin(OpenStep& open, const steps::Step& step);
    void end(OpenStep& open);
    std::uint32_t add(const steps::Call& call);
    /// For an event with a variable, or a miss, whose values are offsets. `values` may be null if
    /// a variable is only used.
    static void note(OpenStep& open, const steps::Event& event, const steps::Values* values);
    /// For any other. Either row may be null.
    void add(const OpenStep& open, steps::Event event, const steps::Values* values,
             const steps::Values* offsets);
    /// Once every step has ended.
    void finish();

private:
    steps::Recording& recording_;
    steps::RowWriter rows_{recording_.rows};
    const std::uint64_t first_;
    std::uint64_t count_ = 0;
    /// What all but the rows will take in a page, at most.
    std::uint64_t bytes_ = 0;
};

}  // namespace warpschool::sim
