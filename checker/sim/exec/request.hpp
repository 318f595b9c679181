#pragma once

// A warp's access to memory as a few pieces, each of which needs only one look-up.

#include <array>

#include "sim/exec/grid.hpp"

namespace warpschool::sim {

/// Where a range of addresses leads. It has no defaults, so that an array of them is free to make.
struct Target {
    /// For local memory, lane 0's bytes. Null if the range is not within one live object.
    std::byte* data;
    /// From one lane's copy of the bytes to the next one's.
    std::size_t lane_stride;
    /// For global and shared memory.
    Storage* storage;
    std::uint64_t offset;
    /// For global memory.
    const Region* region;

    [[nodiscard]] bool is_global() const { return region != nullptr && !region->constant; }
    [[nodiscard]] bool is_shared() const { return region == nullptr && storage != nullptr; }
    /// Whether it is memory that other threads can write.
    [[nodiscard]] bool is_global_or_shared() const { return is_global() || is_shared(); }
};

Target resolve(const Step& step, Address address, std::uint64_t bytes, Use use);

/// The call that a local address belongs to; null if it has returned, or is another warp's.
Frame* frame_of(const Step& step, const LocalAddress& local);

/// Consecutive lanes that use consecutive elements, or all the same one.
struct Piece {
    /// Generic, and for shared memory as `in_cluster` gives it.
    Address address;
    unsigned lane, count;
    /// From one lane's address to the next one's: 0 or `size`.
    unsigned step, size;
    Target target;

    [[nodiscard]] unsigned bytes() const { return step * (count - 1) + size; }
    [[nodiscard]] Lanes lanes() const { return bit_range(lane, count); }
    [[nodiscard]] Address address_of(unsigned any_lane) const {
        return address + (any_lane - lane) * step;
    }
    [[nodiscard]] Piece only(unsigned any_lane) const {
        const std::uint64_t skipped = (any_lane - lane) * step;
        Piece one{address + skipped, any_lane, 1, 0, size, target};
        one.target.offset += skipped;
        if (target.data != nullptr) one.target.data += skipped;
        return one;
    }
};

/// One load, store or atomic of one warp. Its pieces are in the order of their lanes.
class Request {
public:
    /// Finds the memory behind each lane's address. A lane that misses is announced and, unless a
    /// GPU would fault, gets a piece of its own that leads to junk.
    Request(const Step& step, Use use);
    /// For bytes that the step's one lane uses, whatever its op's registers say. More than 16 must
    /// lie within one object.
    Request(const Step& step, Use use, Address address, unsigned bytes);
    Request(const Request&) = delete;
    Request& operator=(const Request&) = delete;
    /// For texels, whose global addresses are in no register.
    Request(const Step& step, Use use, const Row& addresses, unsigned bytes);

    [[nodiscard]] const Piece* begin() const { return pieces_.data(); }
    [[nodiscard]] const Piece* end() const { return pieces_.data() + count_; }
    [[nodiscard]] unsigned size() const { return count_; }

    const Use use;
    /// The lanes that reached global memory that is not constant, and shared memory.
    Lanes global = 0, shared = 0;
    /// Of a store or an atomic, the lanes that changed what was there.
    Lanes changed = 0;

private:
    static constexpr unsigned widest_access = 32;

    void add(const Step& step, const Piece& piece);
    void look_up(const Step& step, Piece& piece, AccessPattern& pattern);
    void add_each_lane(const Step& step, Piece piece);

    std::array<Piece, warp_size> pieces_;
    unsigned count_ = 0;
    alignas(8) std::array<std::array<std::byte, widest_access>, warp_size> junk_;
};

}  // namespace warpschool::sim
