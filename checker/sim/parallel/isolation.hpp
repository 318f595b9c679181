#pragma once

// The observer that holds each block of a ParallelRun to being independent of the others. At the
// first doubt it throws Halt.

#include <set>
#include <utility>

#include "sim/exec/request.hpp"
#include "sim/parallel/claims.hpp"

namespace warpschool::sim {

/// What the first block did. The others are checked more cheaply, in the hope that they do alike.
struct Habits {
    /// The stretch from a barrier of the whole block to the next, by the barrier's function and
    /// instruction. That from the start is {0, 0}.
    using Phase = std::pair<const ptx::Function*, std::uint32_t>;

    bool are_known = false;
    /// Reads of any other region need no check.
    std::set<const Region*> written_regions;
    /// A phase's one use of shared memory. Where it only reads, or only applies atomics, nothing
    /// races. Use::write also stands for a mixture.
    std::map<Phase, Use> shared_uses;
    /// It applied an atomic whose outcome depends on the order of the blocks, as a sum of floats
    /// does.
    bool needs_order = false;
};

class Isolation {
public:
    Isolation(Claims& claims, Habits& habits, bool has_flights)
        : claims_(claims), habits_(habits), has_flights_(has_flights) {}

    /// Whether the race check has to look at the request that was last announced.
    bool may_race = true;

    void on(const event::BlockStarted& event);
    void on(const event::BlockEnded& event);
    void on(const event::BarrierOpened& event);
    void on(const event::Executing& event);
    void on(const event::Writing& event);
    void on(const event::Accessed& event);
    static void on(const event::Missed& event);
    static void on(const event::ReadingUnwritten& event);

private:
    struct RecentPage {
        const Region* region = nullptr;
        std::uint64_t number = 0;
        Claims::Page* page = nullptr;
    };

    void begin_phase(const Habits::Phase& phase);
    /// Gives whether it needs no check.
    bool note_shared(Use use);
    bool is_skipped(const Region& region);
    void claim(const Piece& piece, Use use);
    void note_atomic(const Op& op);

    Claims& claims_;
    Habits& habits_;
    const bool has_flights_;
    bool in_block_ = false;
    std::vector<Claims::Claim> claimed_;
    std::array<RecentPage, 1024> recent_;
    /// Regions that it has read without a claim.
    std::vector<const Region*> skipped_;
    Habits::Phase phase_;
    /// The use of shared memory that goes unchecked in this phase.
    Use skipped_use_ = Use::write;
    bool has_skipped_shared_ = false;
};

}  // namespace warpschool::sim
