#pragma once

// What a launch is given, and how it may end.

#include <cstdint>
#include <optional>
#include <string>

#include "hardware/limits.hpp"
#include "record/trace.hpp"
#include "sim/exec/printf_buffer.hpp"

namespace warpschool::sim {

struct ImageObjects;

/// The device's texture and surface objects, which outlive the launch.
struct ImagesInReach {
    const ImageObjects* objects = nullptr;
    /// The launch's own. An object that was destroyed after this was queued still serves it.
    Id operation = no_id;
};

/// What `malloc` in kernels draws on.
struct Heap {
    std::uint64_t limit = hardware::default_limits.defaults.heap_bytes;
    std::uint64_t used = 0;
    /// Whether a kernel has used the heap, after which the limit is fixed.
    bool in_use = false;

    struct Refusal {
        std::uint64_t bytes, used;
        Location at;
    };
    /// The first time that it had too little left.
    std::optional<Refusal> refusal;
};

/// What the driver keeps for kernels from one launch to the next.
struct DriverBuffers {
    Heap heap;
    PrintfBuffer printed;
};

/// The caller has checked these against the device's limits.
struct LaunchConfig {
    Dim3 grid, block;
    std::uint32_t dynamic_shared_bytes = 0;
    /// Kernel::parameter_bytes long, laid out by Kernel::parameters.
    std::string arguments;
    bool cooperative = false;
    /// cudaLimitStackSize, already raised to Kernel::frame_bytes if that is more.
    std::uint64_t stack_limit = hardware::default_limits.defaults.stack_bytes;
    /// Without the stack limit, recursion still has to end somewhere.
    std::uint32_t deepest_calls = 32768;
    /// Where the host launched it, for findings that have no better line.
    Location launched_at;
    ImagesInReach images;
    /// The blocks in each cluster, which divide the grid.
    std::optional<Dim3> cluster;
    /// No block is run but this one, with its cluster.
    std::optional<Dim3> only_block;

    [[nodiscard]] Dim3 cluster_shape() const { return cluster.value_or(Dim3{}); }
    [[nodiscard]] Dim3 clusters() const {
        const Dim3 each = cluster_shape();
        return {grid.x / each.x, grid.y / each.y, grid.z / each.z};
    }
};

enum class Progress : std::uint8_t {
    running,  ///< The budget is spent.
    waiting,  ///< Every thread that can run is polling memory that only others can change.
    finished,
    faulted,
};

enum class Fault : std::uint8_t {
    none,
    illegal_address,  ///< Also a stack overflow.
    misaligned_address,
    invalid_address_space,
    invalid_pc,  ///< A call through a pointer that is no device function's.
    illegal_instruction,
    assertion,
    trap,     ///< Also a second `free` in a kernel.
    endless,  ///< Setup::instruction_limit was reached, or the threads deadlocked.
    unsupported,
};

}  // namespace warpschool::sim
