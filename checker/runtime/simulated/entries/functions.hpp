#pragma once

#include <cstdint>

#include "runtime/simulated/entries/request.hpp"

namespace warpschool::runtime {

/// Refuses an address that is no kernel's.
Function& function_at(Request& request, const void* stub);

/// These two are for one block.
std::uint64_t dynamic_shared_limit(const DeviceProfile& profile, const Function& function);
std::uint64_t most_threads(const DeviceProfile& profile, const sim::Kernel& kernel);

/// How many such blocks one multiprocessor holds.
std::uint64_t resident_blocks(const DeviceProfile& profile, const Function& function,
                              std::uint64_t threads, std::uint64_t dynamic_shared_bytes);

}  // namespace warpschool::runtime
