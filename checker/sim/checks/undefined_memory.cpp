#include "sim/checks/undefined_memory.hpp"

#include "sim/code/declarations.hpp"

namespace warpschool::sim {

void UndefinedFrame::reset(const Routine& routine, const std::vector<Lanes>& unset) {
    routine_ = &routine;
    if (!lanes_.empty() || !unset.empty()) lanes_ = unset;
    if (!stored_.empty()) stored_.clear();
}

Undefined UndefinedFrame::read(std::uint64_t offset, unsigned bytes, Lanes lanes) const {
    if (offset + bytes > lanes_.size()) return {};
    for (unsigned at = 0; at < bytes; ++at) lanes &= lanes_[offset + at];
    if (lanes == 0) return {};
    Undefined value{.cause = Undefined::Cause::unset_in_frame, .from = offset, .routine = routine_};
    if (const auto stored = stored_.find(offset); stored != stored_.end()) value = stored->second;
    value.lanes = lanes;
    return value;
}

void UndefinedFrame::write(std::uint64_t offset, unsigned bytes, Lanes lanes,
                           const Undefined& value) {
    const Lanes undefined = value.lanes & lanes;
    if (undefined != 0) lanes_.resize(routine_->local_bytes);
    if (offset + bytes > lanes_.size()) return;
    for (std::uint64_t at = offset; at < offset + bytes; ++at) {
        lanes_[at] = (lanes_[at] & ~lanes) | undefined;
        if (undefined != 0) stored_[at] = value;
    }
}

void UndefinedShared::reset() {
    if (!stored_.empty()) stored_.clear();
}

Undefined UndefinedShared::read(Address address, unsigned bytes, unsigned lane) const {
    const auto first = stored_.find(address);
    if (first == stored_.end() || !stored_.contains(address + bytes - 1)) return {};
    Undefined value = first->second;
    value.lanes = only(lane);
    return value;
}

void UndefinedShared::write(Address address, unsigned bytes, unsigned lane,
                            const Undefined& value) {
    for (Address at = address; at < address + bytes; ++at) {
        if ((value.lanes & only(lane)) != 0) {
            stored_[at] = value;
        } else {
            stored_.erase(at);
        }
    }
}

Undefined UndefinedMemory::read(const Step& step, const Piece& piece, unsigned within,
                                unsigned bytes) {
    if (piece.target.is_shared())
        return shared_[*step.warp.block].read(piece.address + within, bytes, piece.lane);
    if (piece.target.lane_stride == 0) return {};
    const LocalAddress local = LocalAddress::of(piece.address + within);
    Undefined value = frames_[*frame_of(step, local)].read(local.offset, bytes, piece.lanes());
    if (value.lanes == 0 || value.cause != Undefined::Cause::unset_in_frame ||
        value.line != no_line)
        return value;
    // Structs and strings are copied whole, with the parts that are not in use.
    const auto& declarations = study<Declarations>(step.grid.linker, *value.routine);
    const LocalVariable* variable = declarations.in_frame(value.from);
    value.may_be_copied =
        variable == nullptr || bytes == 1 ||
        declarations.types->part_at(variable->declared->type, value.from - variable->extent.offset)
            .in_structure;
    return read_here(step, value);
}

void UndefinedMemory::write(const Step& step, const Piece& piece, unsigned within,
                            Undefined value) {
    const unsigned bytes = step.op.element_bytes;
    if (piece.target.is_shared() && value.thread == Undefined::whoever_has_it)
        value.thread = step.thread(piece.lane);
    if (piece.target.is_shared())
        return shared_[*step.warp.block].write(piece.address + within, bytes, piece.lane, value);
    const LocalAddress local = LocalAddress::of(piece.address + within);
    frames_[*frame_of(step, local)].write(local.offset, bytes, piece.lanes(), value);
}

void UndefinedMemory::define(const Step& step, const Piece& piece) {
    if (piece.target.is_shared())
        return shared_[*step.warp.block].write(piece.address, piece.size, piece.lane, {});
    if (piece.target.lane_stride == 0) return;
    const LocalAddress local = LocalAddress::of(piece.address);
    frames_[*frame_of(step, local)].write(local.offset, piece.size, piece.lanes(), {});
}

void UndefinedMemory::pass(const Step& step, const std::vector<Extent>& from, const Frame& frame,
                           const std::vector<Extent>& to) {
    const UndefinedFrame& source = frames_[step.frame];
    UndefinedFrame& target = frames_[frame];
    if (!step.warp.watched || (source.is_clean() && target.is_clean())) return;
    for (std::size_t at = 0; at < std::min(from.size(), to.size()); ++at) {
        for (unsigned byte = 0; byte < std::min(from[at].bytes, to[at].bytes); ++byte) {
            target.write(to[at].offset + byte, 1, step.lanes,
                         source.read(from[at].offset + byte, 1, step.lanes));
        }
    }
}

}  // namespace warpschool::sim
