#pragma once

// The meaning of every instruction that only computes registers from registers.

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "ptx/module.hpp"

namespace warpschool::alu {

/// One register of a warp. A narrow value lies in the low bits of its lane and the rest is
/// unspecified, so readers truncate. A predicate is exactly 0 or 1.
struct alignas(64) Row {
    std::uint64_t lane[32];
};

/// `rows` has one entry for each Slot of the operation, and entries may be the same row. Lanes
/// whose bit in `active` is clear keep their values. The calling thread must have the default
/// floating-point environment.
using Function = void (*)(Row* const* rows, std::uint32_t active, std::uint32_t mode);

/// What the caller must supply as one of `rows`.
struct Slot {
    enum class Kind : std::uint8_t {
        operand,   ///< The row of `*operand`: a reg, or as a source a special, variable, local or
                   ///< function. The operation itself applies `negated` and selectors.
        constant,  ///< `bits` in every lane; never written.
        carry,     ///< The thread's carry flag, one more register that lasts between instructions.
        discard,   ///< Any row that may be overwritten.
    };

    Kind kind = Kind::discard;
    const ptx::Operand* operand = nullptr;  ///< Points into the instruction.
    std::uint64_t bits = 0;
};

struct Operation {
    Function function = nullptr;
    std::uint32_t mode = 0;
    unsigned destinations = 1;  ///< So many of the first slots are written; the rest only read.
    std::vector<Slot> slots;
};

/// The host's vector instructions that operations may use. Results do not depend on it.
enum class Vectors : std::uint8_t { baseline, avx2, avx512 };
Vectors best_vectors();

/// Nothing if the instruction is of another kind, or has a modifier or operands that are not
/// understood. The guard is the caller's business.
std::optional<Operation> select(const ptx::Instruction& instruction,
                                Vectors vectors = best_vectors());

/// One element of `atom.add` or `red.add` for f16, f16x2, bf16, bf16x2, f32 or f64. `flush` turns
/// subnormal f32 inputs and results into zero, as the hardware does in global memory.
std::uint64_t add_floats(ptx::Type type, std::uint64_t a, std::uint64_t b, bool flush);
/// The same for `min` and `max`, which only the 16-bit types have.
std::uint64_t extreme_of_floats(ptx::Type type, std::uint64_t a, std::uint64_t b, bool largest);

}  // namespace warpschool::alu
