#pragma once

#include <map>

#include "sim/code/linker.hpp"

namespace warpschool::sim {

/// Whether an op's effects lie only in its own block and in global memory, and do not depend on
/// when it runs. printf, malloc and the clock are not like that.
bool is_self_contained(const Routine& routine, const Op& op);

/// A kernel and all that it calls, for one host thread: ops remember things as they run. Those that
/// are not self-contained are Op::watched.
class KernelCopy {
public:
    KernelCopy(Linker& linker, const Kernel& original);
    KernelCopy(const KernelCopy&) = delete;
    KernelCopy& operator=(const KernelCopy&) = delete;

    [[nodiscard]] const Kernel& kernel() const { return kernel_; }
    /// Whether it has cp.async, whose writes may land after a barrier.
    [[nodiscard]] bool has_flights() const { return has_flights_; }

private:
    Routine* copy_of(Routine& routine, Linker& linker, const Kernel& original);

    Kernel kernel_;
    std::map<const Routine*, Routine> routines_;
    bool has_flights_ = false;
};

}  // namespace warpschool::sim
