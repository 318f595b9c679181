#include "sim/exec/atomics.hpp"

#include <cstring>

namespace warpschool::sim {
namespace {

/// Another host thread may be using the same word of global memory, so there it is a real atomic.
template <class Word>
bool update(const Step& step, unsigned lane, unsigned element, std::byte* bytes, Update combine,
            bool is_global) {
    const unsigned elements = step.op.elements;
    const auto operand = static_cast<Word>(step.row(elements + element).lane[lane]),
               swap = static_cast<Word>(step.row(2 * elements + element).lane[lane]);
    auto* word = reinterpret_cast<Word*>(bytes) + element;
    if (!is_global) {
        const Word old = *word;
        *word = static_cast<Word>(combine(old, operand, swap));
        step.row(element).lane[lane] = old;
        return *word != old;
    }
    Word old = __atomic_load_n(word, __ATOMIC_ACQUIRE), next = 0;
    do {
        next = static_cast<Word>(combine(old, operand, swap));
    } while (next != old && !__atomic_compare_exchange_n(word, &old, next, false, __ATOMIC_ACQ_REL,
                                                         __ATOMIC_ACQUIRE));
    step.row(element).lane[lane] = old;
    return next != old;
}

/// A 128-bit comparison takes in both halves. If it fails, this gives what was there.
bool fails_as_a_whole(const Step& step, unsigned lane, const std::byte* bytes) {
    if (step.op.type != ptx::Type::b128 || step.op.as<Atomic>() != Atomic::cas) return false;
    std::array<std::uint64_t, 2> old{};
    std::memcpy(old.data(), bytes, sizeof old);
    if (old[0] == step.row(2).lane[lane] && old[1] == step.row(3).lane[lane]) return false;
    for (unsigned half = 0; half < old.size(); ++half) step.row(half).lane[lane] = old[half];
    return true;
}

}  // namespace

std::uint64_t Update::operator()(std::uint64_t old, std::uint64_t operand,
                                 std::uint64_t swap) const {
    if (ptx::is_float(type)) {
        return kind == Atomic::add
                   ? alu::add_floats(type, old, operand, flushes)
                   : alu::extreme_of_floats(type, old, operand, kind == Atomic::max);
    }
    const std::uint64_t sign =
        ptx::is_signed(type) ? std::uint64_t{1} << (8 * ptx::size_of(type) - 1) : 0;
    const bool smaller = (operand ^ sign) < (old ^ sign);
    switch (kind) {
        case Atomic::add:
            return old + operand;
        case Atomic::min:
            return smaller ? operand : old;
        case Atomic::max:
            return smaller ? old : operand;
        case Atomic::inc:
            return old >= operand ? 0 : old + 1;
        case Atomic::dec:
            return old == 0 || old > operand ? operand : old - 1;
        case Atomic::bit_and:
            return old & operand;
        case Atomic::bit_or:
            return old | operand;
        case Atomic::bit_xor:
            return old ^ operand;
        case Atomic::swap:
            return operand;
        default:
            return old == operand ? swap : old;
    }
}

Lanes update_atomically(const Step& step, const Piece& piece) {
    const auto apply = step.op.element_bytes == 8   ? update<std::uint64_t>
                       : step.op.element_bytes == 4 ? update<std::uint32_t>
                                                    : update<std::uint16_t>;
    const Target& target = piece.target;
    const Update combine{step.op.as<Atomic>(), step.op.type, target.region != nullptr};
    Lanes changed = 0;
    for_each_lane(piece.lanes(), [&](unsigned lane) {
        std::byte* bytes =
            target.data + lane * target.lane_stride + (lane - piece.lane) * piece.step;
        if (fails_as_a_whole(step, lane, bytes)) return;
        for (unsigned element = 0; element < step.op.elements; ++element)
            changed |= Lanes{apply(step, lane, element, bytes, combine, target.region != nullptr)}
                       << lane;
    });
    return changed;
}

}  // namespace warpschool::sim
