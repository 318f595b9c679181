#pragma once

#include <cstdint>

namespace warpschool {

/// What one launch did on the simulated device. A request is one instruction of one warp.
struct Counters {
    std::uint64_t warp_instructions = 0;
    std::uint64_t global_load_requests = 0;
    /// Distinct 32-byte sectors, summed over the requests.
    std::uint64_t global_load_sectors = 0;
    std::uint64_t global_store_requests = 0;
    std::uint64_t global_store_sectors = 0;
    std::uint64_t shared_load_requests = 0;
    std::uint64_t shared_store_requests = 0;
    /// Passes over the banks beyond the fewest that the requests' widths allow.
    std::uint64_t shared_load_conflicts = 0;
    std::uint64_t shared_store_conflicts = 0;
    /// Counted for each thread, not for each warp.
    std::uint64_t global_atomics = 0;
    std::uint64_t shared_atomics = 0;
    std::uint64_t global_atomic_sectors = 0;
    /// Shuffles, votes and matches, for each warp.
    std::uint64_t warp_exchanges = 0;
    /// Block-wide barriers, for each block.
    std::uint64_t barriers = 0;
    std::uint64_t divergent_branches = 0;
    /// The most stack that any thread used, by the frame sizes that ptxas reports.
    std::uint64_t deepest_stack_bytes = 0;
    /// The most calls of one function that any thread had open at once; above 1, it recursed.
    std::uint64_t deepest_recursion = 0;
    /// Threads that stored to, or applied an atomic to, global memory.
    std::uint64_t threads_that_wrote = 0;

    // How evenly the work is spread. An access is a request to global or shared memory: a load, a
    // store or an atomic.
    std::uint64_t accesses = 0;
    /// The most that any one warp made. A warp makes them one after another, so this is the longest
    /// stretch of serial work, and no thread made more.
    std::uint64_t busiest_warp_accesses = 0;
    std::uint64_t busiest_block_accesses = 0;
    /// The values moved by accesses in which only one of the warp's threads took part.
    std::uint64_t lone_values = 0;

    /// The grids that its threads launched, at any depth, and their threads. All the other counters
    /// take them in.
    std::uint64_t child_grids = 0, child_threads = 0;

    /// Loads of `__constant__` variables. A request is served one distinct address at a time, and
    /// these are summed over the requests. The compiler may fold a load at a fixed address into
    /// another instruction, where it costs nothing; it is counted all the same.
    std::uint64_t constant_load_requests = 0, constant_load_addresses = 0;

    [[nodiscard]] std::uint64_t global_written_sectors() const {
        return global_store_sectors + global_atomic_sectors;
    }
    /// All the traffic to and from global memory.
    [[nodiscard]] std::uint64_t global_sectors() const {
        return global_load_sectors + global_written_sectors();
    }

    bool operator==(const Counters&) const = default;
};

/// Makes `total` the counters of both launches together.
void add_counters(Counters& total, const Counters& more);

}  // namespace warpschool
