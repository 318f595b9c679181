#pragma once

// Where the warps of a block wait for each other.

#include "sim/grid.hpp"

namespace warpschool::sim {

/// For a warp all of whose paths wait at a barrier.
void arrive_at_barrier(Grid& grid, Warp& warp);

/// One of the block's warps has ended, so nobody waits for it any more.
void leave_barriers(Grid& grid, Block& block);

/// For a block whose warps all wait at barriers that cannot open.
[[noreturn]] void halt_at_deadlock(Grid& grid, Block& block);

}  // namespace warpschool::sim
