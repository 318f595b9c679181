#pragma once

#include "sim/code/routine.hpp"

namespace warpschool::sim {

/// Finds work that the interpreter need not repeat: sets Op::is_invariant, Op::pattern and
/// Op::reuses_pattern. The ops must be in their final order.
void find_shortcuts(Routine& routine);

}  // namespace warpschool::sim
