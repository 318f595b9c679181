// Threads that use the same memory in no order, where one of them writes.
#include "sim/checks/checks.hpp"
#include "sim/checks/child_races.hpp"
#include "sim/checks/cluster_races.hpp"
#include "sim/checks/race_judge.hpp"
#include "sim/exec/request.hpp"

namespace warpschool::sim {
namespace {

/// The last few of something.
template <class Value>
struct Latest {
    std::array<Value, 4> values{};
    std::uint8_t next = 0;

    void add(const Value& value) { values[next++ % values.size()] = value; }
};

struct WarpState {
    struct Store {
        Address address = 0;
        Lanes lanes = 0;
        Time time = 0;
    };
    struct Load {
        Address address = 0;
        LineId line = no_line;
        Time time = 0;
        Purpose purpose = Purpose::none;
    };

    WarpOrder order;
    /// Stores of a value that other threads store too.
    Latest<Store> agreed;
    bool has_agreed = false;
    Latest<Load> loads;
};

struct BlockState {
    BlockOrder order;
    std::vector<WarpState> warps;
    ClusterRaces* cluster = nullptr;
    RaceJudge::LastSignal* last_signal = nullptr;
};

/// The libraries' own protocols are taken on trust.
bool listens(const Step& step) {
    const Op& op = step.op;
    return op.purpose == Purpose::signal ||
           (op.code == Code::load && op.strength == Strength::atomic) ||
           (op.purpose == Purpose::data && step.source().in_library);
}

Touching kind_of(const Step& step, Use use) {
    const Op& op = step.op;
    unsigned bits = use == Use::read ? 0 : Touching::writes;
    if (op.read_only && !step.source().in_library) bits |= Touching::read_only;
    if (op.flight != Flight::none && use != Use::read) bits |= Touching::copied;
    // A bulk reduction is atomic only where it writes.
    if (op.strength != Strength::plain && (op.code != Code::bulk_copy || use != Use::read)) {
        bits |= op.strength == Strength::atomic ? Touching::as_atomic : Touching::as_volatile;
        if (use != Use::write && listens(step)) bits |= Touching::listens;
        if (op.scope == Scope::block) bits |= Touching::block_scoped;
    }
    return {static_cast<std::uint8_t>(bits)};
}

/// A thread may read back what it stored, if the others who store there store the same.
bool reads_agreed_value(const WarpState& warp, const Piece& piece) {
    const Time last_meeting = std::max({warp.order.some_met, warp.order.arrived, Time{1}});
    return std::ranges::any_of(warp.agreed.values, [&](const WarpState::Store& store) {
        return store.address == piece.address && (piece.lanes() & ~store.lanes) == 0 &&
               store.time >= last_meeting;
    });
}

class RaceCheck {
public:
    RaceCheck(const Grid& grid, Reporter& reporter, const bool* may_race)
        : grid_(grid),
          may_race_(may_race),
          reports_(reporter),
          children_(grid, reporter, order_, global_) {}

    void on(const event::BlockStarted& event) {
        BlockState& block = blocks_[event.block];
        if (may_race_ != nullptr) global_.forget();
        block.order = {event.block.warps[0].first_thread, grid_.threads_per_block()};
        block.cluster = &clusters_[*event.block.cluster];
        block.cluster->start(event.block, block.order);
        block.last_signal = nullptr;
        block.warps.resize(event.block.warps.size());
        for (const Warp& warp : event.block.warps)
            block.warps[warp.index] = {.order = {&block.order, warp.first_thread}};
    }

    void on(const event::BlockEnded& event) {
        if (event.block.cluster->blocks.size() == 1) return;
        BlockState& block = blocks_[event.block];
        for (const Access& visit : block.cluster->visits_to(event.block)) {
            const auto knows = [&](const WarpState& warp) {
                return warp.order.has_met(visit.first_thread, visit.time, 0);
            };
            if (std::ranges::any_of(block.warps, knows)) continue;
            reports_.report_use_of_ended_block({visit.first_thread, visit.line, visit.kind},
                                               block.order.first_thread);
        }
    }

    void on(const event::Grouped& event) {
        blocks_[*event.step.warp.block].cluster->group(event.step, order_of(event.step.warp),
                                                       order_, global_);
    }

    void on(const event::Handshake& event) {
        const Step& step = event.step;
        BlockState& block = blocks_[*step.warp.block];
        WarpState& warp = block.warps[step.warp.index];
        using enum event::Handshake::Stage;
        // Any use of an mbarrier must come after its making.
        if (event.barrier != event::Handshake::of_cluster &&
            event.stage == (step.op.code == Code::await ? passed : arrived)) {
            const Touching kind{Touching::as_atomic};
            block.cluster->shared.add(
                {event.barrier, sizeof(std::uint64_t), step.thread(first_of(step.lanes)),
                 order_.now(), step.line(), Access::one_thread, kind, 0, &warp.order},
                overlaps_);
            judge_overlaps({step, block, warp, kind, step.line(), 0});
        }
        block.cluster->shake_hands(event, warp.order, order_);
    }

    void on(const event::Accessed& event) {
        const auto& [step, request] = event;
        if (may_race_ != nullptr && !*may_race_) return;
        if ((request.global | request.shared) != 0 && !step.op.speculative) check(step, request);
    }

    [[gnu::noinline]] void check(const Step& step, const Request& request) {
        const Checking access = checking(step, request);
        if (access.kind.is_strong()) return check_strong(access, request);
        for (const Piece& piece : request) check(access, piece);
    }

    void on(const event::LoadChosen& event) {
        const Checking access = checking(event.step, event.request);
        for (const Piece& piece : event.request) check(access, piece);
    }

    void on(const event::Fenced& event) {
        const Step& step = event.step;
        order_.fence_earlier_accesses(order_of(step.warp), step.lanes, step.op.scope);
        HappensBefore::fence_signals_heard(order_of(step.warp), step.lanes, step.op.scope);
    }

    void on(const event::LaunchedChild& event) {
        children_.launched(event, order_of(event.step.warp));
    }
    void on(const event::ChildEnded& event) { children_.ended(event); }

    void on(const event::ReachedBarrier& event) { order_of(event.warp).arrived = order_.tick(); }

    void on(const event::BarrierOpened& event) {
        const std::vector<WarpOrder*> arrived = orders_of(event.barrier.arrived);
        const Time now = order_.tick();
        if (!event.whole_block) return warps_meet(arrived, orders_of(event.barrier.waiting));
        block_meets(arrived, now);
        if (event.block.cluster->blocks.size() == 1) blocks_[event.block].cluster->shared.restart();
    }

    void on(const event::Exchanging& event) {
        const Warp& warp = event.parties.front().warp;
        for (const Step& party : event.parties) {
            // The libraries lean on their own shuffles.
            const bool orders =
                !passes_values(party.op.as<Exchange>()) || party.source().in_library;
            for_each_value<Lanes>(
                party.row(ExchangeRegs::mask), party.lanes, [&](Lanes mask, Lanes lanes) {
                    const Lanes met = mask & event.present;
                    if ((met & lanes) == 0) return;
                    orders ? lanes_meet(order_of(warp), met, met == warp.live, order_.tick())
                           : lanes_shuffle(order_of(warp), met, order_.tick());
                });
        }
    }

private:
    /// One request, as it is checked piece by piece.
    struct Checking {
        const Step& step;
        BlockState& block;
        WarpState& warp;
        Touching kind;
        LineId line;
        /// For a store, the lanes whose value is the one already there.
        Lanes unchanged;
    };

    Checking checking(const Step& step, const Request& request) {
        BlockState& block = blocks_[*step.warp.block];
        return {step,
                block,
                block.warps[step.warp.index],
                kind_of(step, request.use),
                step.line(),
                request.use == Use::write ? ~request.changed : 0};
    }

    WarpOrder& order_of(const Warp& warp) { return blocks_[*warp.block].warps[warp.index].order; }

    std::vector<WarpOrder*> orders_of(const std::vector<Warp*>& warps) {
        std::vector<WarpOrder*> orders;
        orders.reserve(warps.size());
        for (const Warp* warp : warps) orders.push_back(&order_of(*warp));
        return orders;
    }

    /// A volatile or atomic access, which may pass a signal. One whose value is not used receives
    /// none, since in another schedule it would have come first.
    void check_strong(const Checking& access, const Request& request) {
        const Step& step = access.step;
        const Op& op = step.op;
        WarpOrder& warp = access.warp.order;
        if (op.releases) order_.fence_earlier_accesses(warp, step.lanes, op.scope);
        const bool receives =
            access.kind.has(Touching::listens) ||
            (op.code == Code::atomic && op.purpose == Purpose::data && order_.has_fences());
        const bool acquires = op.acquires || step.source().in_library;
        for (const Piece& piece : request) {
            if (!piece.target.is_global_or_shared()) continue;
            if (op.code == Code::atomic) note_earlier_reads(access, piece);
            check(access, piece);
            if (request.use != Use::read) note_signal(access, piece);
            if (!receives && !order_.has_fences()) continue;
            if (receives) order_.tick();
            const Scope scope =
                piece.target.is_shared() && !grid_.config.cluster ? Scope::block : op.scope;
            // A lane hears what the lanes before it in this same instruction signalled.
            for_each_lane(piece.lanes(), [&](unsigned lane) {
                const SignalWord word = signal_word(access.block.order, piece.address_of(lane));
                if (receives) order_.listen(warp, lane, word, scope, acquires);
                if (request.use != Use::read) order_.signal(warp, lane, word, scope);
            });
        }
    }

    void note_signal(const Checking& access, const Piece& piece) {
        BlockState& block = access.block;
        if (block.last_signal == nullptr) block.last_signal = &judge_.last_signal(block.order);
        const SignalWord word = signal_word(block.order, piece.address);
        // Taking a lock hands nothing over.
        const Op& op = access.step.op;
        if (op.code == Code::atomic && op.as<Atomic>() == Atomic::cas &&
            block.last_signal->word == word)
            return;
        *block.last_signal = {word, order_.now(), access.line};
    }

    /// For an atomic, the plain reads of the same word that its warp has just made.
    void note_earlier_reads(const Checking& access, const Piece& piece) {
        const Op& op = access.step.op;
        const auto atomic = op.as<Atomic>();
        // Where a count is tested, only the atomic's own result can be relied on.
        const bool counts = atomic == Atomic::add || atomic == Atomic::inc || atomic == Atomic::dec;
        for (const WarpState::Load& load : access.warp.loads.values) {
            if (load.address - piece.address >= piece.bytes() ||
                load.time < access.warp.order.arrived)
                continue;
            if (atomic == Atomic::cas) {
                reports_.note_guess(load.line);
            } else if (!counts ||
                       (load.purpose == Purpose::signal && op.purpose != Purpose::none)) {
                reports_.note_peek(load.line);
            }
        }
    }

    [[gnu::always_inline]] void check(const Checking& access, const Piece& piece) {
        if (!piece.target.is_global_or_shared()) return;
        const Step& step = access.step;
        WarpState& warp = access.warp;
        if (access.kind.bits == 0) {
            if (warp.has_agreed && piece.step == 0 && reads_agreed_value(warp, piece)) return;
            if (piece.lane == first_of(step.lanes))
                warp.loads.add({piece.address, access.line, order_.now(), step.op.purpose});
        }
        Access made{piece.address,
                    piece.bytes(),
                    step.thread(piece.lane),
                    order_.now(),
                    access.line,
                    Access::one_thread,
                    access.kind,
                    0,
                    &warp.order};
        if (piece.step != 0) {
            made.shift = std::countr_zero(piece.step);
        } else if (piece.count != 1) {
            made.second_thread = second_lane(access, piece) - piece.lane;
        }
        ClusterRaces& cluster = *access.block.cluster;
        const bool is_plain = step.op.flight == Flight::none && cluster.is_quiet();
        if (!is_plain && races_with_flight(access, piece, made)) return;
        (piece.target.is_shared() ? cluster.shared : global_).add(made, overlaps_);
        if (!overlaps_.empty()) judge_overlaps(access);
    }

    /// Also notes what is needed later of an asynchronous access, or one to another block.
    [[gnu::noinline]] bool races_with_flight(const Checking& access, const Piece& piece,
                                             const Access& made) {
        const Step& step = access.step;
        ClusterRaces& cluster = *access.block.cluster;
        const bool changes_nothing = (piece.lanes() & ~access.unchanged) == 0;
        std::optional<Race> race = cluster.flights.race_with(made, changes_nothing);
        if (race) report(access, *race, 0);
        if (step.op.flight != Flight::none) {
            if (piece.target.is_shared() || made.kind.has(Touching::writes))
                cluster.take_off(step, piece, made);
        } else if (const Block* ended =
                       piece.target.is_shared() ? cluster.visit(step, made) : nullptr) {
            reports_.report_use_of_ended_block({made.first_thread, made.line, made.kind},
                                               ended->warps[0].first_thread);
        }
        return race.has_value();
    }

    /// Where lanes share an address the first and the last stand for all, apart from a lane that
    /// stores something else.
    unsigned second_lane(const Checking& access, const Piece& piece) {
        const Code code = access.step.op.code;
        if ((code == Code::store || (code == Code::image && access.kind.has(Touching::writes))) &&
            !access.kind.has(Touching::as_atomic)) {
            const Lanes dissenters = piece.lanes() & ~only(piece.lane) & ~access.unchanged;
            if (dissenters != 0) return first_of(dissenters);
            access.warp.agreed.add({piece.address, piece.lanes(), order_.now()});
            access.warp.has_agreed = true;
        }
        return piece.lane + piece.count - 1;
    }

    void judge_overlaps(const Checking& access) {
        const Step& step = access.step;
        for (const auto& [earlier, run, span, bytes] : overlaps_) {
            // A library's own kernel may lean on more than the memory model promises, as
            // thrust::unique does when it works in place.
            if (earlier.line == no_line && run.line == no_line && step.source().in_library)
                continue;
            // Threads that all store the same value, as to a flag, give one result in any order.
            Lanes done = earlier.kind.has(Touching::writes) ? access.unchanged : 0;
            const unsigned element = 1U << std::min(earlier.shift, run.shift);
            for (std::uint64_t left = bytes; left != 0;) {
                const unsigned byte = std::countr_zero(left);
                left &= ~bit_range(byte / element * element, element);
                const Lanes lane = only(run.thread_at(byte) - step.thread(0));
                Race race{span + byte,
                          {earlier.thread_at(byte), earlier.line, earlier.kind},
                          {run.thread_at(byte), run.line, run.kind}};
                if ((lane & done) != 0 || !judge_.judge(race, earlier.time, access.warp.order))
                    continue;
                if (!is_harmless(race.cause)) done |= lane;
                report(access, race, earlier.time);
            }
        }
        overlaps_.clear();
    }

    void report(const Checking& access, Race& race, Time earlier) {
        access.block.cluster->find_cause_in_pipeline(race, earlier, access.step);
        reports_.report(access.step, race);
    }

    const Grid& grid_;
    /// Null unless it looks only within each block.
    const bool* may_race_;
    RaceReports reports_;
    HappensBefore order_;
    RaceJudge judge_{order_};
    AccessHistory global_;
    ChildRaces children_;
    BySlot<BlockState> blocks_;
    BySlot<ClusterRaces> clusters_;
    /// Kept to spare an allocation for each access.
    std::vector<Overlap> overlaps_;
};

}  // namespace

void add_race_check(Grid& grid, Reporter& reporter) {
    grid.observers.add<RaceCheck>(grid, reporter, nullptr);
}

void add_race_check_within_blocks(Grid& grid, Reporter& reporter, const bool& may_race) {
    grid.observers.add<RaceCheck>(grid, reporter, &may_race);
}

}  // namespace warpschool::sim
