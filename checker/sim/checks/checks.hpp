#pragma once

// Every check of a running kernel. Each is an observer in a file of its own, which one of these
// functions adds to a grid.

#include <array>

#include "sim/checks/reporter.hpp"

namespace warpschool::sim {

void add_restrict_check(Grid& grid, Reporter& reporter);
void add_index_check(Grid& grid, Reporter& reporter);
void add_bounds_check(Grid& grid, Reporter& reporter);
void add_image_check(Grid& grid, Reporter& reporter);
void add_pitch_check(Grid& grid, Reporter& reporter);
void add_divergence_check(Grid& grid, Reporter& reporter);
void add_early_return_check(Grid& grid, Reporter& reporter);
void add_undefined_values_check(Grid& grid, Reporter& reporter);
void add_race_check(Grid& grid, Reporter& reporter);
void add_matrix_check(Grid& grid, Reporter& reporter);
void add_stall_check(Grid& grid, Reporter& reporter);
void add_halts_check(Grid& grid, Reporter& reporter);

/// Where two have something to say of one event, the cause comes first.
inline constexpr std::array all_checks{
    add_matrix_check,           add_stall_check, add_restrict_check,   add_index_check,
    add_bounds_check,           add_pitch_check, add_divergence_check, add_early_return_check,
    add_undefined_values_check, add_race_check,  add_halts_check,      add_image_check};

/// For blocks that run one at a time, and are compared with each other elsewhere. It looks only at
/// the requests for which an earlier observer has set `may_race`.
void add_race_check_within_blocks(Grid& grid, Reporter& reporter, const bool& may_race);

// The parts of two of those that are about a thread's own variables, for rehearsals.
void add_local_bounds_check(Grid& grid, Reporter& reporter);
/// What it returns becomes true once a thread has computed with an unset variable.
const bool& add_unset_variables_check(Grid& grid, Reporter& reporter);

}  // namespace warpschool::sim
