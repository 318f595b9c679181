#include "sim/exec/grid.hpp"

namespace warpschool::sim {
namespace {

Fault fault_for(event::Stopped::Cause cause) {
    using enum event::Stopped::Cause;
    switch (cause) {
        case unsupported:
            return Fault::unsupported;
        case trap:
        case double_free:
        case unset_mbarrier:
        case extra_arrival:
        case no_such_block:
            return Fault::trap;
        case ragged_copy:
            return Fault::misaligned_address;
        case no_tensor_map:
        case wrong_dimensions:
        case misaligned_box:
        case box_before_tensor:
            return Fault::illegal_instruction;
        case assertion:
            return Fault::assertion;
        case missing_case:
        case bad_function:
            return Fault::invalid_pc;
        default:
            return Fault::illegal_address;
    }
}

}  // namespace

Frame& Frames::open(const Routine& routine, Lanes lanes) {
    if (spare_.size() <= routine.index) spare_.resize(routine.index + 1);
    std::vector<Frame*>& spare = spare_[routine.index];
    if (spare.empty()) {
        Frame& made = all_.emplace_back();
        made.slot = all_.size() - 1;
        made.routine = &routine;
        made.registers.resize(routine.register_count);
        made.is_op_settled.resize(routine.ops.size());
        made.is_settled.resize(routine.register_count);
        made.operands.reserve(routine.ops.back().first_operand + routine.ops.back().regs.size());
        for (const Op& op : routine.ops) {
            for (const Reg reg : op.regs) made.operands.push_back(&made.row(reg));
        }
        made.locals.resize(std::size_t{routine.local_bytes} * warp_size);
        fill_with_junk(made.locals.data(), made.locals.size(), memory_.seed());
        spare.push_back(&made);
    }
    Frame& frame = *spare.back();
    spare.pop_back();
    frame.lanes = lanes;
    frame.serial = ++opened_ % (1 << LocalAddress::call_bits);
    return frame;
}

void Frames::leave(Frame& frame, Lanes lanes) {
    frame.lanes &= ~lanes;
    if (frame.lanes != 0) return;
    for (Region* region : frame.regions) memory_.free(*region);
    frame.regions.clear();
    spare_[frame.routine->index].push_back(&frame);
}

Location Grid::location(LineId line, std::string label) const {
    Location location = line == no_line ? config.launched_at : linker.sources.location(line);
    location.label = std::move(label);
    return location;
}

void Step::stop(unsigned lane, event::Stopped::Cause cause, std::uint64_t value,
                std::string_view text) const {
    announce<event::Stopped>(lane, cause, value, text);
    throw Halt{fault_for(cause)};
}

}  // namespace warpschool::sim
