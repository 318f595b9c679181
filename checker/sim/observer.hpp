#pragma once

// What execution announces, a warp at a time, and how an observer hears of it. exec/ knows no
// finding and no counter: checks/ and measure/ make those from these events.

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "sim/code/routine.hpp"

namespace warpschool::sim {

struct BarrierState;
struct Block;
struct ChildUses;
struct Frame;
struct ImageMisuse;
struct LoopSighting;
struct Miss;
struct Path;
struct Piece;
struct Step;
struct Warp;
class Request;

namespace event {

/// Its warps have yet to start. It may have the slot of a block that has ended.
struct BlockStarted {
    Block& block;
};
struct BlockEnded {
    Block& block;
};
/// `frame` is its call of the kernel.
struct WarpStarted {
    Warp& warp;
    Frame& frame;
};
/// Before each op that is Op::watched, or of a warp that is Warp::watched. The op's guard has left
/// Step::lanes of `arrived`, and perhaps none.
struct Executing {
    const Step& step;
    Lanes arrived;
};
/// The lanes of a warp have parted at a branch.
struct Diverged {
    const Step& step;
};

/// A store or an atomic is about to move its data.
struct Writing {
    const Step& step;
    const Request& request;
};
/// A load, store or atomic has moved its data.
struct Accessed {
    const Step& step;
    const Request& request;
};
/// The step's lanes take the value of an Op::speculative load, which made this request.
struct LoadChosen {
    const Step& step;
    const Request& request;
};
/// A load or an atomic is about to read a piece with bytes that nothing has written.
struct ReadingUnwritten {
    const Step& step;
    const Piece& piece;
};
/// One lane's access leads to no memory that it may use. If a GPU would fault, the launch ends.
struct Missed {
    const Step& step;
    const Miss& miss;
};
struct Fenced {
    const Step& step;
};

struct ReachedBarrier {
    Warp& warp;
};
/// The barrier still lists who had arrived and who was waiting.
struct BarrierOpened {
    Block& block;
    const BarrierState& barrier;
    bool whole_block;
};
/// Before a shuffle, vote, match or __syncwarp gives its results. The parties may be at different
/// ops, and in different calls.
struct Exchanging {
    std::span<const Step> parties;
    Lanes present;
};
/// The step's lanes wait for the lanes of `absent`, which will never come. They go on without.
struct ExchangeStuck {
    const Step& step;
    const Step& absent;
};

/// The step's lanes close a group of Op::flight, or have waited for earlier ones.
struct Grouped {
    const Step& step;
};
/// Something happens at a barrier where arriving and waiting are apart.
struct Handshake {
    enum class Stage : std::uint8_t {
        arrived,
        /// The lanes' unfinished work of the kind Op::flight has joined the phase.
        brought_copies,
        phase_ended,
        /// The lanes have seen that the last phase has ended.
        passed,
        /// They have not, and nothing else in the grid has moved since they last looked.
        stalled,
    };
    /// Stands for the cluster's own barrier.
    static constexpr Address of_cluster = 0;

    const Step& step;
    Stage stage;
    /// An mbarrier's address, as a Piece has it.
    Address barrier;
    /// What the phase still needs.
    std::int64_t arrivals = 0, bytes = 0;
};

struct Called {
    const Step& step;
    const CallSite& site;
    Frame& callee;
};
struct Returning {
    const Step& step;
    const CallSite& site;
};
/// printf, malloc and the other functions that the driver provides.
struct CallingBuiltin {
    const Step& step;
    const CallSite& site;
};
/// One of those reads memory for one lane, as printf reads its values.
struct BuiltinReading {
    const Step& step;
    const Piece& piece;
};
/// One of them has put a result in memory for one lane.
struct BuiltinWrote {
    const Step& step;
    const Piece& piece;
};

/// One lane's use of a texture or a surface went wrong. If a GPU would fault, the launch ends.
struct MisusedImage {
    const Step& step;
    const ImageMisuse& misuse;
};

/// A lane has launched a grid, or queued a copy or a memset, that may run alongside this grid.
struct LaunchedChild {
    const Step& step;
    unsigned lane;
    std::size_t child;
};
/// That child has ended with all its descendants, and so have this grid's own threads.
struct ChildEnded {
    std::size_t child;
    const ChildUses& uses;
};

// The launch ends after each of the rest.

struct Stopped {
    enum class Cause : std::uint8_t {
        unsupported,  ///< `text` names what the simulator lacks.
        trap,
        assertion,  ///< `text` is its condition.
        missing_case,
        bad_function,  ///< `value` is the pointer that was called.
        bad_free,      ///< `value` is the pointer, as for the next.
        double_free,
        huge_alloca,  ///< `value` is the bytes asked for.
        unset_mbarrier,
        extra_arrival,
        no_such_block,  ///< `value` is the rank.
        ragged_copy,    ///< `value` is the bytes of a bulk copy.
        no_tensor_map,
        wrong_dimensions,  ///< `value` is how many the map has.
        misaligned_box,
        box_before_tensor,
    };

    const Step& step;
    unsigned lane;
    Cause cause;
    std::uint64_t value;
    std::string_view text;
};
/// `over_limit` is false for calls that were stopped for their depth alone.
struct StackOverflowed {
    const Step& step;
    const Frame& callee;
    bool over_limit;
};
/// All of the block's warps wait at barriers that cannot open.
struct Deadlocked {
    Block& block;
};
struct RanTooLong {
    const LoopSighting& loop;
};

}  // namespace event

/// An observer is any object with a member `on(const Event&)` for each event that it wants. An
/// event that nobody wants costs a test of an empty list.
template <class... Events>
class ObserversOf {
public:
    /// Makes an observer and keeps it. Observers hear of an event in the order of their adding.
    /// One may be added during an event, unless it wants that same event.
    template <class Observer, class... Arguments>
    Observer& add(Arguments&&... arguments) {
        const auto observer = std::make_shared<Observer>(std::forward<Arguments>(arguments)...);
        (subscribe<Events>(*observer), ...);
        kept_.push_back(observer);
        return *observer;
    }

    template <class Event>
    void announce(const Event& event) const {
        for (const Listener& listener : listeners_[index_of<Event>()])
            listener.hear(listener.observer, &event);
    }

private:
    struct Listener {
        void* observer;
        void (*hear)(void* observer, const void* event);
    };

    template <class Event>
    static consteval std::size_t index_of() {
        static_assert((std::is_same_v<Event, Events> || ...), "add the event to Observers");
        constexpr std::array matches{std::is_same_v<Event, Events>...};
        return std::ranges::find(matches, true) - matches.begin();
    }

    template <class Event, class Observer>
    void subscribe(Observer& observer) {
        if constexpr (requires(const Event& event) { observer.on(event); }) {
            const auto hear = [](void* self, const void* event) {
                static_cast<Observer*>(self)->on(*static_cast<const Event*>(event));
            };
            listeners_[index_of<Event>()].push_back({&observer, hear});
        }
    }

    std::array<std::vector<Listener>, sizeof...(Events)> listeners_;
    std::vector<std::shared_ptr<void>> kept_;
};

using Observers = ObserversOf<
    // clang-format off
    event::BlockStarted, event::WarpStarted, event::Executing, event::Diverged,
    event::Accessed, event::LoadChosen, event::ReadingUnwritten, event::Missed, event::Fenced,
    event::ReachedBarrier, event::BarrierOpened, event::Exchanging, event::ExchangeStuck,
    event::Grouped, event::Handshake, event::BlockEnded, event::Writing,
    event::Called, event::Returning, event::CallingBuiltin, event::BuiltinReading,
    event::BuiltinWrote, event::MisusedImage, event::LaunchedChild, event::ChildEnded,
    event::Stopped, event::StackOverflowed, event::Deadlocked, event::RanTooLong>;
// clang-format on

/// An observer's own state for each resident block or open frame, by their `slot`. Slots are used
/// again, so the observer resets a state when it hears that its owner has started.
template <class State>
class BySlot {
public:
    template <class Owner>
    State& operator[](const Owner& owner) {
        if (states_.size() <= owner.slot) grow(owner.slot);
        return *states_[owner.slot];
    }

private:
    [[gnu::noinline]] void grow(std::size_t slot) {
        while (states_.size() <= slot) states_.push_back(std::make_unique<State>());
    }

    std::vector<std::unique_ptr<State>> states_;
};

}  // namespace warpschool::sim
