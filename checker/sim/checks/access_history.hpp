#pragma once

// The recent accesses to each byte, against which a new one is checked for a race.

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/checks/barrier_order.hpp"
#include "sim/checks/touching.hpp"

namespace warpschool::sim {

/// What one thread did, or consecutive threads to consecutive elements.
struct Access {
    static constexpr unsigned one_thread = 6;

    Address address = 0;
    std::uint32_t bytes = 0;
    ThreadId first_thread = 0;
    Time time = 0;
    LineId line = no_line;
    /// Each thread touched 2 to this power bytes, unless it is `one_thread`.
    std::uint8_t shift = one_thread;
    Touching kind;
    /// With `one_thread`: if not 0, the thread so many further on made the same access.
    std::uint8_t second_thread = 0;
    const WarpOrder* warp = nullptr;
};

/// Accesses of one kind, by one thread or by consecutive lanes, within one aligned 64 bytes.
struct AccessRun {
    static constexpr unsigned span = 64;

    std::uint64_t bytes = 0;
    /// Byte n was touched by thread `base + (n >> shift)`.
    ThreadId base = 0;
    Time time = 0;
    LineId line = no_line;
    std::uint8_t shift = Access::one_thread;
    Touching kind;

    [[nodiscard]] ThreadId thread_at(unsigned byte) const { return base + (byte >> shift); }
};

/// Bytes of the span at `address` in which two runs may race.
struct Overlap {
    AccessRun earlier, later;
    Address address = 0;
    std::uint64_t bytes = 0;
};

/// For each byte it keeps the last plain write and, of each other kind, the oldest and the newest
/// access that no barrier has settled. A warp's contiguous access is one entry for each 64 bytes.
class AccessHistory {
public:
    /// Records an access, and appends what it may race with.
    [[gnu::always_inline]] void add(const Access& access, std::vector<Overlap>& overlaps) {
        if (only_reads_ && !access.kind.has(Touching::writes) && deferred_.size() < most_deferred) {
            deferred_.emplace_back() = access;
        } else {
            add_now(access, overlaps);
        }
    }
    /// What is remembered of the span that starts at `address`, until the next call of any kind.
    std::span<const AccessRun> runs_at(Address address);
    /// Forgets all. Until the next write, reads are then only listed, since between two barriers
    /// there often is none. Their warps must outlive that list.
    void restart();
    /// Forgets all, for a next use that will touch other pages.
    void forget();

private:
    struct RunList {
        std::uint32_t first = 0;
        std::uint16_t count = 0, capacity = 0;
    };
    static constexpr unsigned page_bytes = 4096, chunk_runs = 1024, most_deferred = 1 << 14;
    using RunLists = std::array<RunList, page_bytes / AccessRun::span>;
    /// Most pages see consecutive threads pass over them once, and need only `sweep`. Any other
    /// access spreads it into `spans`.
    struct PageHistory {
        Access sweep;
        std::unique_ptr<RunLists> spans;
    };
    struct Recent {
        Address number = 0;
        PageHistory* page = nullptr;
    };

    void add_now(const Access& access, std::vector<Overlap>& overlaps);
    void add_run(Address address, const AccessRun& run, const WarpOrder& warp,
                 std::vector<Overlap>& overlaps);
    PageHistory& page_at(Address address);
    RunList& span_at(Address address);
    void spread(PageHistory& page);
    AccessRun* runs_of(const RunList& span) {
        return chunks_[span.first / chunk_runs]->data() + span.first % chunk_runs;
    }
    void grow(RunList& span);

    bool only_reads_ = false;
    std::vector<Access> deferred_;
    std::unordered_map<Address, PageHistory> pages_;
    /// Kept to spare allocations.
    std::vector<decltype(pages_)::node_type> spare_pages_;
    std::array<Recent, 64> recent_{};
    /// RunLists take their room from here, in powers of two, and return it when they outgrow it.
    std::vector<std::unique_ptr<std::array<AccessRun, chunk_runs>>> chunks_;
    std::uint32_t used_ = 0;
    std::array<std::vector<std::uint32_t>, 11> spare_;
};

}  // namespace warpschool::sim
