#include "sim/parallel/kernel_copy.hpp"

#include "sim/code/decode.hpp"

namespace warpschool::sim {

bool is_self_contained(const Routine& routine, const Op& op) {
    switch (op.code) {
        case Code::special:
            return op.as<Special>() < Special::clock || op.as<Special>() == Special::zero;
        case Code::call: {
            const Routine* callee = routine.calls[op.target].callee;
            return callee != nullptr && callee->function->is_defined && !callee->function->is_entry;
        }
        case Code::atomic:
            return !op.system_wide;
        case Code::compute:
        case Code::local_address:
        case Code::load_argument:
        case Code::load_parameter:
        case Code::store_parameter:
        case Code::load:
        case Code::chosen_load:
        case Code::store:
        case Code::active_mask:
        case Code::group:
        case Code::jump:
        case Code::indexed_jump:
        case Code::ret:
        case Code::exit:
        case Code::barrier:
        case Code::exchange:
            return true;
        default:
            return false;
    }
}

KernelCopy::KernelCopy(Linker& linker, const Kernel& original) : kernel_(original) {
    kernel_.routine = copy_of(*original.routine, linker, original);
}

Routine* KernelCopy::copy_of(Routine& routine, Linker& linker, const Kernel& original) {
    if (const auto known = routines_.find(&routine); known != routines_.end())
        return &known->second;
    decode(linker, routine);
    Routine& copy = routines_.emplace(&routine, routine).first->second;
    copy.studies.clear();
    copy.known_frame = {&kernel_, linker.frame_bytes(original, routine)};
    for (const Op& op : copy.ops) {
        op.watched = !is_self_contained(routine, op);
        has_flights_ |= op.flight != Flight::none;
        // It is made on first use, which must not be in several threads at once.
        if (op.code == Code::special && op.as<Special>() == Special::reserved_shared)
            linker.reserved_shared_address();
        if (op.code == Code::call && !op.watched)
            copy.calls[op.target].callee =
                copy_of(*routine.calls[op.target].callee, linker, original);
    }
    return &copy;
}

}  // namespace warpschool::sim
