#pragma once

// A warp's loads, stores and atomics on shared and global memory, as events of its step.

#include "sim/exec/bad_access.hpp"
#include "sim/exec/request.hpp"
#include "sim/measure/steps/recorded_arrays.hpp"
#include "sim/measure/steps/step_log.hpp"

namespace warpschool::sim {

class AccessSteps {
public:
    AccessSteps(steps::Recording& recording, RecordedArrays& arrays, StepLog& log)
        : recording_(recording), arrays_(arrays), log_(log) {}

    /// Before the op, since afterwards all that it has touched counts as written.
    void about_to_access(const Step& step);
    void accessed(const OpenStep& open, const Step& step, const Request& request);
    void missed(OpenStep& open, const Step& step, const Miss& miss);

private:
    /// The lanes of a request that went to one array.
    struct Share {
        std::uint32_t array = 0;
        Lanes lanes = 0;
        unsigned bytes = 0;
        steps::Values offsets{};
        std::array<const std::byte*, warp_size> data{};
    };

    void add(const OpenStep& open, const Share& share, steps::Action action, std::uint32_t cost);

    steps::Recording& recording_;
    RecordedArrays& arrays_;
    StepLog& log_;
    Lanes unwritten_ = 0;
    std::vector<Share> shares_;
};

}  // namespace warpschool::sim
