#pragma once

// One thread at a time may use sim/. Within that, parallel/ has threads of its own.

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "record/trace.hpp"

namespace warpschool::sim {

using Address = std::uint64_t;

enum class Use : std::uint8_t { read, write, atomic };

class Storage;

/// Bytes that a kernel can reach: an allocation, a variable, or host memory mapped for the device.
struct Region {
    Address address = 0;
    std::uint64_t bytes = 0;
    MemoryKind kind = MemoryKind::device;
    bool freed = false;
    /// Made by `malloc` or `new` in a kernel.
    bool on_heap = false;
    /// A __constant__ variable.
    bool constant = false;
    /// A variable's name as the learner wrote it.
    std::string name;
    /// These three are the runtime's to fill in. Findings and footprints quote them.
    Id allocation = no_id;
    Location made_at, freed_at;
    /// For cudaMallocPitch, the bytes from one row to the next, and those that each row has.
    std::uint64_t pitch = 0, row_bytes = 0;
    /// For a CUDA array, which has rows too but no gaps, a texel's size and the rows in a slice.
    std::uint32_t texel_bytes = 0, slice_rows = 0;
    /// The end of the furthest copy or memset to it.
    std::uint64_t filled_bytes = 0;
    /// Null once freed.
    std::shared_ptr<Storage> storage;

    [[nodiscard]] bool holds(Address first, std::uint64_t count = 1) const {
        return first >= address && count <= bytes && first - address <= bytes - count;
    }
    [[nodiscard]] bool is_array() const { return texel_bytes != 0; }
    [[nodiscard]] bool is_between_rows(std::uint64_t offset) const {
        return pitch != 0 && offset % pitch >= row_bytes;
    }
};

/// The bytes of a download that nothing had written.
struct Unwritten {
    std::uint64_t bytes = 0;
    Address first = 0;
};

/// The device's global memory. Its addresses lie in ranges reserved from the host without access,
/// so host code that follows one traps. They are aligned to 512, far apart, and never used twice.
class Memory {
public:
    Memory(std::uint64_t capacity, std::uint64_t seed);
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;
    ~Memory();

    /// Memory in which kernels find all that `original` holds, and can change none of it. Its own
    /// regions have addresses that no host has. Only kernels may use the original's regions.
    static std::unique_ptr<Memory> mirror_of(const Memory& original);
    /// Has a mirror drop what kernels have done to it, and show the original as it now is.
    void look_again();

    /// Holds junk until written. Null if the device has too little left. Only `device` memory
    /// counts against the capacity. A Region lives as long as its Memory.
    Region* allocate(std::uint64_t bytes, MemoryKind kind = MemoryKind::device);
    /// The same for a variable, which is aligned to this power of two and no better.
    Region* allocate_variable(std::uint64_t bytes, std::uint64_t aligned_to);
    /// Lets kernels reach host memory, which the caller owns and which counts as written. It must
    /// not overlap a live region. Null if it is `managed` and the device has too little left.
    Region* adopt(void* host, std::uint64_t bytes, MemoryKind kind);
    /// For `malloc` in a kernel, which has a limit of its own.
    Region* allocate_on_heap(std::uint64_t bytes);
    /// Kernels that still use it, even ones under way, get a `use-after-free`.
    void free(Region& region);
    /// Makes device memory fresh again at the same address, whether or not it was freed. False if
    /// the device has too little left.
    bool renew(Region& region);

    /// The region that holds `address`, live or freed; null if there is none. A freed host range
    /// is forgotten when another is adopted over it.
    [[nodiscard]] Region* find(Address address) const;
    /// Like `find`, but also the region that `address` most likely ran off, at either end.
    [[nodiscard]] Region* nearest(Address address) const;
    /// Whether `address` is in the reserved ranges. Safe in a signal handler.
    [[nodiscard]] bool is_device_address(Address address) const;
    /// Whether the host has ordinary memory or code at `address`.
    [[nodiscard]] bool is_host_address(Address address) const;

    /// Each range must lie within one live region, or these throw std::out_of_range.
    void write(Address to, const void* from, std::uint64_t bytes);
    Unwritten read(void* to, Address from, std::uint64_t bytes) const;
    void fill(Address to, std::uint8_t value, std::uint64_t bytes);
    /// What was never written stays so in the copy. The ranges may overlap.
    void copy(Address to, Address from, std::uint64_t bytes);

    [[nodiscard]] std::uint64_t capacity() const { return capacity_; }
    [[nodiscard]] std::uint64_t used() const { return used_; }
    [[nodiscard]] std::uint64_t seed() const { return seed_; }

private:
    struct Arena {
        Address begin = 0, end = 0;
    };

    Address reserve(std::uint64_t bytes, std::uint64_t gap);
    Region* create(std::uint64_t bytes, MemoryKind kind, std::uint64_t gap,
                   std::uint64_t exactly_aligned_to = 0);
    Region* add(Address address, std::uint64_t bytes, MemoryKind kind);
    /// For a region of the original's, or null.
    Region* reflect(const Region* region) const;
    [[nodiscard]] Region& live(Address address, std::uint64_t bytes) const;
    Region& to_be_filled(Address address, std::uint64_t bytes);

    std::uint64_t capacity_, seed_, used_ = 0;
    std::vector<Arena> arenas_;
    Address next_ = 0;
    std::vector<std::unique_ptr<Region>> regions_;
    std::map<Address, Region*> by_address_;

    const Memory* original_ = nullptr;
    /// Ops keep pointers to these, so one that is out of date stays, marked as freed.
    mutable std::map<const Region*, Region> reflections_;
    mutable std::set<const Region*> reflected_;
};

}  // namespace warpschool::sim
