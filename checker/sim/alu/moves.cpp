// mov, with its forms that pack and unpack vectors.

#include "sim/alu/decoder.hpp"

namespace warpschool::alu {
namespace {

Word copy(std::uint32_t flipped, Word a) {
    return a ^ flipped;
}

Word pack_two(std::uint32_t bits, Word low, Word high) {
    return (low & low_mask(bits)) | high << bits;
}

Word pack_four(std::uint32_t bits, Word a, Word b, Word c, Word d) {
    return pack_two(2 * bits, pack_two(bits, a, b), pack_two(bits, c, d));
}

struct Parts {
    std::uint16_t count;
    std::uint16_t bits;  ///< Of each; 0 where each has a source of its own.
};

void scatter(Row* const* rows, std::uint32_t active, std::uint32_t mode) {
    const auto parts = std::bit_cast<Parts>(mode);
    for (; active != 0; active &= active - 1) {
        const unsigned lane = std::countr_zero(active);
        Word values[4];  // All are read first, because a destination may also be a source.
        for (unsigned i = 0; i < parts.count; ++i) {
            values[i] =
                rows[parts.count + (parts.bits == 0 ? i : 0)]->lane[lane] >> (i * parts.bits);
        }
        for (unsigned i = 0; i < parts.count; ++i) rows[i]->lane[lane] = values[i];
    }
}

bool is_vector(const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::Kind::vector;
}

Parts parts_of(Decoder& d, const ptx::Operand& vector) {
    const std::size_t count = vector.elements.size();
    d.require(count == 2 || count == 4);
    return {static_cast<std::uint16_t>(count),
            static_cast<std::uint16_t>(width_of(d.type()).bits / (count == 2 ? 2 : 4))};
}

void decode_pack(Decoder& d) {
    const ptx::Operand& vector = d.take_operand();
    const Parts parts = parts_of(d, vector);
    for (const ptx::Operand& part : vector.elements) d.source(part, Type::b32);
    parts.count == 2 ? d.by_row<pack_two>(parts.bits) : d.by_lane<pack_four>(parts.bits);
}

void decode_scatter(Decoder& d) {
    const ptx::Operand& vector = d.take_operand();
    Parts parts = parts_of(d, vector);
    for (const ptx::Operand& part : vector.elements) d.destination(part);
    if (d.take(parts.count == 2 ? "v2" : "v4")) {
        const ptx::Operand& sources = d.take_operand();
        d.require(is_vector(sources) && sources.elements.size() == parts.count);
        for (const ptx::Operand& part : sources.elements) d.source(part, d.type());
        parts.bits = 0;
    } else {
        d.source(d.type());
    }
    d.use(scatter, std::bit_cast<std::uint32_t>(parts));
}

void decode_move(Decoder& d) {
    if (is_vector(d.upcoming())) return decode_scatter(d);
    d.destination();
    if (is_vector(d.upcoming())) return decode_pack(d);
    if (d.type() == Type::pred) return d.by_row<copy>(d.predicate());
    d.source(d.type());
    d.by_row<copy>(0);
}

constexpr Opcode opcodes[] = {{"mov", decode_move}};

}  // namespace

void detail::copy_lanes(const Row& from, Row& to, Word lanes) {
    for (; lanes != 0; lanes &= lanes - 1)
        to.lane[std::countr_zero(lanes)] = from.lane[std::countr_zero(lanes)];
}

std::span<const Opcode> move_opcodes() {
    return opcodes;
}

}  // namespace warpschool::alu
