#pragma once

// The optimiser erases unset variables, widens or rearranges indices, and inlines the functions
// that have __restrict__ parameters. So before an optimised launch, a few of its blocks are run
// from the unoptimised build, on a mirror of memory. The program sees nothing of that.

#include <vector>

#include "sim/exec/grid.hpp"

namespace warpschool::sim {

/// An observer of the real launch. It does nothing if the program has no unoptimised build.
class Rehearsal {
public:
    explicit Rehearsal(Grid& launch);

    /// Rehearses the first and the last block, and then others, within a budget that keeps the
    /// cost to a small part of a long program's time. Call it before the launch has run.
    void begin();
    [[nodiscard]] bool has_findings() const { return !found_.empty(); }
    /// A block that goes astray is rehearsed as well, in case that shows why.
    void on(const event::Missed& event);

    /// Puts what it has found before the launch's own findings, as their likely cause, unless they
    /// say the same. It waits until there are some, or the launch has `ended`.
    void add_findings(std::vector<Finding>& findings, bool ended);

private:
    struct Account;

    /// Runs the blocks from `first` up to `end`, for about `budget` instructions at most.
    void run(std::uint64_t first, std::uint64_t end, std::uint64_t budget);
    [[nodiscard]] bool is_wanted() const;

    Grid& launch_;
    Account& account_;
    std::vector<Finding> found_;
    /// How much of the launch's work the account has been told of.
    std::uint64_t counted_ = 0;
};

}  // namespace warpschool::sim
