#pragma once

#include <functional>

#include "sim/measure/steps/access_steps.hpp"

namespace warpschool::sim {

/// An observer that records one block of an unoptimised launch. Calls into the toolkit's code, and
/// into the course's from the learner's, are part of the calling line's step.
class StepRecorder {
public:
    /// `has_finding` says whether the launch has met the finding that the request names.
    StepRecorder(Grid& grid, const steps::Request& request, std::function<bool()> has_finding);

    void on(const event::WarpStarted& event);
    void on(const event::Called& event);
    void on(const event::Executing& event);
    void on(const event::Accessed& event);
    void on(const event::BuiltinWrote& event);
    void on(const event::Missed& event);
    void on(const event::Exchanging& event);
    void on(const event::BlockEnded& event);

    /// The block has ended, or no more of it is wanted.
    [[nodiscard]] bool is_done() const;
    steps::Recording take();

private:
    struct Held {
        steps::Values values{};
        Lanes known = 0;
    };
    struct CallState {
        /// Null for a call that is stepped over.
        const RoutineVariables* variables = nullptr;
        /// The innermost call that is not, and where that stands.
        const Frame* shown = nullptr;
        std::uint32_t scope = 0;
        /// In the recording, once a step that is kept has needed it.
        std::uint32_t index = steps::none;
        bool has_begun = false;
        std::map<std::uint32_t, Held> held;
        /// For each op, the last step that ran it and in which lanes.
        std::vector<std::pair<std::uint64_t, Lanes>> visits;
    };
    struct Unfinished {
        const Frame* frame;
        std::uint32_t op;
        Lanes lanes;
    };
    struct WarpState {
        OpenStep open;
        const Frame* frame = nullptr;
        LineId line = no_line;
        Lanes lanes = 0;
        bool has_met_barrier = false;
        /// Ops whose results are variables, which are read when their lanes come to the next op.
        std::vector<Unfinished> unfinished;
    };

    [[nodiscard]] bool follows(const Warp& warp) const {
        return warp.block->index == request_.block;
    }
    void open_call(const Frame& frame, const Step* calling);
    void begin_step(const Step& step, Lanes lanes, LineId line);
    /// Gives its constants and parameters their values.
    void begin_call(const Step& step, const Frame& frame);
    /// Gives a call its place in the recording, with the values that it holds so far.
    void keep_call(const Frame& frame, OpenStep& open);
    void finish_ops(const Step& step, std::uint32_t at, Lanes arrived);
    void set(const Step& step, const Frame& frame, std::uint32_t variable, Lanes lanes,
             const steps::Values& values);
    void touch_frame(const Step& step, const Piece& piece, Use use);
    void look_for_interest(const WarpState& warp);
    /// For what takes effect on the far side of a barrier.
    OpenStep& step_after_any_barrier(const Step& step);

    Grid& grid_;
    const steps::Request request_;
    const std::function<bool()> has_finding_;
    steps::Recording recording_;
    RecordedLines lines_{grid_.linker.sources, recording_.lines};
    RecordedArrays arrays_{recording_.arrays};
    StepLog log_{recording_, request_.first};
    AccessSteps accesses_{recording_, arrays_, log_};

    std::map<const Routine*, RoutineVariables> routines_;
    BySlot<CallState> calls_;
    std::array<WarpState, most_warps_in_block> warps_;
    const WarpState* running_ = nullptr;
    bool has_ended_ = false, has_reached_line_ = false, has_met_finding_ = false;
};

}  // namespace warpschool::sim
