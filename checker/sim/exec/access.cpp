#include "sim/exec/access.hpp"

#include <cstring>

#include "sim/exec/atomics.hpp"
#include "sim/exec/ranges.hpp"
#include "sim/exec/request.hpp"

namespace warpschool::sim {
namespace {

/// Where each lane's value is.
struct Strided {
    std::byte* first;
    std::size_t stride;
    unsigned lane, count;
};

Strided bytes_of(const Piece& piece) {
    const Target& target = piece.target;
    return {target.data + piece.lane * target.lane_stride, piece.step + target.lane_stride,
            piece.lane, piece.count};
}

bool are_words(const Op& op, const Strided& bytes) {
    return bytes.stride == 4 && op.element_bytes == 4;
}

template <class Element>
void read_elements(const Step& step, const Strided& from) {
    for (unsigned element = 0; element < step.op.elements; ++element) {
        std::uint64_t* const values = step.row(element).lane + from.lane;
        const std::byte* bytes = from.first + element * sizeof(Element);
        Element value;
        if (from.stride == 0 && from.count > 1) {
            std::memcpy(&value, bytes, sizeof value);
            fill_stretch(step.row(element), from.lane, from.count,
                         static_cast<std::uint64_t>(value));
            continue;
        }
        for (unsigned at = 0, count = from.count; at < count; ++at, bytes += from.stride) {
            std::memcpy(&value, bytes, sizeof value);
            // NOLINTNEXTLINE(bugprone-signed-char-misuse): a signed byte is extended on purpose.
            values[at] = static_cast<std::uint64_t>(value);
        }
    }
}

/// Signed elements are extended, since the register may be wider than they are.
void read_values(const Step& step, const Strided& from) {
    const bool is_signed = ptx::is_signed(step.op.type);
    if (are_words(step.op, from) && !is_signed)
        return load_words(step.row(0), from.lane, from.count, from.first);
    switch (step.op.element_bytes) {
        case 1:
            return (is_signed ? read_elements<std::int8_t> : read_elements<std::uint8_t>)(step,
                                                                                          from);
        case 2:
            return (is_signed ? read_elements<std::int16_t> : read_elements<std::uint16_t>)(step,
                                                                                            from);
        case 4:
            return (is_signed ? read_elements<std::int32_t> : read_elements<std::uint32_t>)(step,
                                                                                            from);
        default:
            return read_elements<std::uint64_t>(step, from);
    }
}

template <class Element>
Lanes write_elements(const Step& step, const Strided& to) {
    Lanes changed = 0;
    for (unsigned element = 0; element < step.op.elements; ++element) {
        const Row& row = step.row(element);
        std::byte* bytes = to.first + element * sizeof(Element);
        for (unsigned lane = to.lane, end = lane + to.count; lane < end;
             ++lane, bytes += to.stride) {
            const auto value = static_cast<Element>(row.lane[lane]);
            Element old;
            std::memcpy(&old, bytes, sizeof old);
            std::memcpy(bytes, &value, sizeof value);
            changed |= Lanes{old != value} << lane;
        }
    }
    return changed;
}

/// Writes in the order of the lanes, and returns those that changed what was there.
Lanes write_values(const Step& step, const Strided& to) {
    if (are_words(step.op, to)) return store_words(step.row(0), to.lane, to.count, to.first);
    switch (step.op.element_bytes) {
        case 1:
            return write_elements<std::uint8_t>(step, to);
        case 2:
            return write_elements<std::uint16_t>(step, to);
        case 4:
            return write_elements<std::uint32_t>(step, to);
        default:
            return write_elements<std::uint64_t>(step, to);
    }
}

[[gnu::noinline]] void give_junk(const Step& step, const Piece& piece) {
    if (!piece.target.storage->fill_in(piece.target.offset, piece.bytes())) return;
    step.grid.surcharge += piece.count;
    step.announce<event::ReadingUnwritten>(piece);
}

/// Gives bytes that nothing has written their junk, before they are read.
[[gnu::always_inline]] inline void fill_unwritten(const Step& step, const Piece& piece) {
    const Target& target = piece.target;
    if (!target.storage->all_written(target.offset, piece.bytes())) give_junk(step, piece);
}

[[gnu::noinline]] void read_pieces(const Step& step, const Request& request) {
    for (const Piece& piece : request) {
        if (piece.target.is_global_or_shared()) {
            fill_unwritten(step, piece);
            step.warp.seen += piece.address;
        }
        read_values(step, bytes_of(piece));
    }
}

/// The same for the commonest loads: one unsigned element for each lane, from global or shared
/// memory.
template <class Element>
void read_single_elements(const Step& step, const Request& request) {
    Row& result = step.row(0);
    for (const Piece& piece : request) {
        fill_unwritten(step, piece);
        step.warp.seen += piece.address;
        Element value = 0;
        std::memcpy(&value, piece.target.data, sizeof value);
        if (piece.count == 1) {
            result.lane[piece.lane] = value;
        } else if (piece.step == 0) {
            fill_stretch(result, piece.lane, piece.count, value);
        } else if constexpr (sizeof value == 4) {
            load_words(result, piece.lane, piece.count, piece.target.data);
        } else {
            read_elements<Element>(step, bytes_of(piece));
        }
    }
}

bool may_poll(const Step& step) {
    if (step.op.strength == Strength::plain) return false;
    return step.op.strength == Strength::atomic || step.op.decides || step.warp.block->has_polled ||
           step.source().in_library;
}

void note_poll(const Step& step) {
    Warp& warp = step.warp;
    warp.polled = warp.block->has_polled = step.grid.polled = true;
    // What an atomic found is of no account if the thread never looks at it.
    if (step.op.code == Code::atomic && step.op.purpose == Purpose::none && !step.op.decides)
        return;
    for (unsigned at = 0; at < step.op.destinations; ++at) {
        for_each_lane(step.lanes,
                      [&](unsigned lane) { warp.seen = warp.seen * 31 + step.row(at).lane[lane]; });
    }
}

void note_change(const Step& step) {
    step.warp.seen += ++step.grid.changes;
}

}  // namespace

void load(const Step& step) {
    const Request request(step, Use::read);
    const bool is_simple = step.op.elements == 1 && !ptx::is_signed(step.op.type) &&
                           (request.global | request.shared) == step.lanes;
    if (is_simple && step.op.element_bytes == 4) {
        read_single_elements<std::uint32_t>(step, request);
    } else if (is_simple && step.op.element_bytes == 1) {
        read_single_elements<std::uint8_t>(step, request);
    } else {
        read_pieces(step, request);
    }
    if (may_poll(step) && (request.global | request.shared) != 0) note_poll(step);
    step.announce<event::Accessed>(request);
}

void load_prefix(const Step& step) {
    const Op& op = step.op;
    Lanes whole = 0;
    for_each_lane(step.lanes, [&](unsigned lane) {
        const auto bytes = static_cast<std::uint32_t>(step.row(op.elements).lane[lane]);
        if (bytes >= op.bytes()) {
            whole |= only(lane);
            return;
        }
        std::array<std::uint32_t, 4> words{};
        if (bytes != 0) {
            Parcel read;
            read_range(step.with(only(lane)), address_in(step, lane), read, 0, bytes);
            std::memcpy(words.data(), read.bytes.data(), bytes);
        }
        for (unsigned at = 0; at < op.elements; ++at) step.row(at).lane[lane] = words[at];
    });
    if (whole != 0) load(step.with(whole));
}

void choose_load(Step step) {
    step.lanes &= lanes_equal(step.row(0), step.op.negated ? 0 : 1, 1);
    if (step.lanes != 0) step.announce<event::LoadChosen>(Request(step, Use::read));
}

void store(const Step& step) {
    Request request(step, Use::write);
    step.announce<event::Writing>(request);
    for (const Piece& piece : request) {
        const Lanes changed = write_values(step, bytes_of(piece));
        if (piece.target.storage == nullptr) continue;
        piece.target.storage->mark_written(piece.target.offset, piece.bytes());
        step.warp.seen += piece.address;
        request.changed |= changed;
    }
    if (request.changed != 0) note_change(step);
    step.announce<event::Accessed>(request);
}

void apply_atomic(const Step& step) {
    Request request(step, Use::atomic);
    step.announce<event::Writing>(request);
    for (const Piece& piece : request) {
        if (piece.target.storage != nullptr) {
            fill_unwritten(step, piece);
            piece.target.storage->mark_written(piece.target.offset, piece.bytes());
        }
        step.grid.surcharge += piece.count / 2;
        if (!step.grid.setup.backwards) request.changed |= update_atomically(step, piece);
    }
    if (step.grid.setup.backwards) {
        for (const Piece* piece = request.end(); piece-- != request.begin();) {
            for (unsigned lane = piece->lane + piece->count; lane-- > piece->lane;)
                request.changed |= update_atomically(step, piece->only(lane));
        }
    }
    if (request.changed != 0) note_change(step);
    if (step.op.decides || request.changed == 0) note_poll(step);
    step.announce<event::Accessed>(request);
}

void load_argument(const Step& step) {
    auto* bytes =
        reinterpret_cast<std::byte*>(const_cast<char*>(step.grid.config.arguments.data()));
    for_each_stretch(step.lanes, [&](unsigned lane, unsigned count) {
        read_values(step, {bytes + step.op.offset, 0, lane, count});
    });
}

void load_parameter(const Step& step) {
    for_each_stretch(step.lanes, [&](unsigned lane, unsigned count) {
        read_values(step, {step.frame.locals_of(lane) + step.op.offset,
                           step.frame.routine->local_bytes, lane, count});
    });
}

void store_parameter(const Step& step) {
    for_each_stretch(step.lanes, [&](unsigned lane, unsigned count) {
        write_values(step, {step.frame.locals_of(lane) + step.op.offset,
                            step.frame.routine->local_bytes, lane, count});
    });
}

void take_local_address(const Step& step) {
    const Address address =
        LocalAddress{step.frame.serial, step.op.target, static_cast<std::int64_t>(step.op.offset)}
            .packed();
    step.set_result(address);
}

}  // namespace warpschool::sim
