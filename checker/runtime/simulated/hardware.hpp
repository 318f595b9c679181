#pragma once

// What the simulated device says about itself beyond its DeviceProfile. The figures are an H200's.

#include <cstdint>

#include "record/setup.hpp"

namespace warpschool::runtime::hardware {

inline constexpr int major = 9, minor = 0;
/// The architecture that programs are compiled for.
inline constexpr int ptx_target = 75;
inline constexpr std::uint32_t warp_size = 32;
inline constexpr std::uint32_t blocks_per_multiprocessor = 32;
/// For each multiprocessor. A warp's come from one bank, in steps.
inline constexpr std::uint32_t registers = 65536, register_banks = 4, register_step = 256;
inline constexpr std::uint32_t reserved_shared_bytes = 1024, shared_step = 128;
inline constexpr std::uint32_t stack_step = 16;
inline constexpr std::uint32_t pitch_step = 512;
inline constexpr std::uint32_t largest_pitch = INT32_MAX;

inline std::uint64_t shared_bytes_per_multiprocessor(const DeviceProfile& profile) {
    return profile.shared_bytes_opt_in + reserved_shared_bytes;
}

}  // namespace warpschool::runtime::hardware
