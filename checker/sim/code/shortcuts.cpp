#include "sim/code/shortcuts.hpp"

namespace warpschool::sim {
namespace {

void find_invariants(Routine& routine) {
    std::vector<std::uint32_t> writers(routine.register_count);
    for (const Op& op : routine.ops) {
        for (const Reg reg : op.results()) ++writers[reg];
    }
    std::vector<bool> is_invariant(routine.register_count);
    const auto is_fixed = [&](Reg reg) { return reg < 0 || is_invariant[reg]; };
    for (Op& op : routine.ops) {
        const bool is_size = op.code == Code::special &&
                             op.as<Special>() >= Special::block_size_x &&
                             op.as<Special>() <= Special::grid_size_z;
        const bool computes = op.code == Code::compute && op.spoils == nullptr &&
                              std::ranges::all_of(op.sources(), is_fixed);
        op.is_invariant =
            (is_size || computes || op.code == Code::load_argument) && !op.guarded &&
            op.only_lanes == all_lanes && op.destinations > 0 &&
            std::ranges::all_of(op.results(), [&](Reg reg) { return writers[reg] == 1; });
        for (const Reg reg : op.results()) is_invariant[reg] = op.is_invariant;
    }
}

/// Within a stretch of ops that no lane enters or leaves, and in which no other warp runs.
void find_patterns(Routine& routine) {
    std::vector<bool> is_entered(routine.ops.size());
    for_each_jump_target(routine, [&](std::uint32_t target) { is_entered[target] = true; });
    std::array<const Op*, kept_patterns> makers{};
    std::uint8_t next = 0;
    for (std::size_t at = 0; at < routine.ops.size(); ++at) {
        Op& op = routine.ops[at];
        if (is_entered[at] || op.code >= Code::jump) makers = {};
        if (op.is_access() && !op.guarded && !op.partial && op.only_lanes == all_lanes) {
            const auto maker = std::ranges::find_if(makers, [&](const Op* other) {
                return other != nullptr && other->address() == op.address() &&
                       other->bytes() == op.bytes() && other->shared == op.shared;
            });
            op.reuses_pattern = maker != makers.end();
            op.pattern = op.reuses_pattern ? maker - makers.begin() : next++ % kept_patterns;
            makers[op.pattern] = &op;
        }
        for (const Op*& maker : makers) {
            if (maker != nullptr && std::ranges::count(op.results(), maker->address()) > 0)
                maker = nullptr;
        }
    }
}

}  // namespace

void find_shortcuts(Routine& routine) {
    find_invariants(routine);
    find_patterns(routine);
}

}  // namespace warpschool::sim
