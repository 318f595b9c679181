#pragma once

// Turns the meaning of an instruction for one thread, `Word f(Mode, Word a, Word b...)`, into a
// Function over rows. A Mode is any plain structure of four bytes.

#include <algorithm>
#include <bit>
#include <type_traits>
#include <utility>

#include "sim/alu/alu.hpp"

namespace warpschool::alu {

using Word = std::uint64_t;
using Signed = std::int64_t;
__extension__ using Wide = __int128;

/// The result of an instruction with two destinations.
struct Both {
    Word first;
    Word second;
};

/// The mode of an instruction that has no variants.
using NoMode = std::uint32_t;

constexpr Word low_mask(unsigned bits) {
    return bits >= 64 ? ~Word{0} : (Word{1} << bits) - 1;
}

/// An integer type. Its functions have no branch on the value, so that loops over them vectorise.
struct Width {
    std::uint8_t bits = 32;
    bool is_signed = false;

    [[nodiscard]] constexpr Word mask() const { return ~Word{0} >> (64 - bits); }
    [[nodiscard]] constexpr Word sign() const { return Word{is_signed} << (bits - 1); }
    /// The low bits of `value`, extended to 64.
    [[nodiscard]] constexpr Word extend(Word value) const {
        return ((value & mask()) ^ sign()) - sign();
    }
    /// Orders values of the type as signed 64-bit numbers are ordered.
    [[nodiscard]] constexpr Signed rank(Word value) const {
        return static_cast<Signed>((value << (64 - bits)) ^ (Word{!is_signed} << 63));
    }
    [[nodiscard]] constexpr Wide value_of(Word value) const {
        return is_signed ? Wide{static_cast<Signed>(extend(value))} : Wide{extend(value)};
    }
    [[nodiscard]] constexpr Word saturate(Wide value) const {
        return static_cast<Word>(std::clamp(value, -Wide{sign()}, Wide{mask() - sign()}));
    }
};

inline Width width_of(ptx::Type type) {
    return {static_cast<std::uint8_t>(8 * ptx::size_of(type)), ptx::is_signed(type)};
}

namespace detail {

void copy_lanes(const Row& from, Row& to, Word lanes);

template <class Meaning>
struct Traits;

template <class Result, class M, class... Sources>
struct Traits<Result (*)(M, Sources...)> {
    using Mode = M;
    using Indices = std::index_sequence_for<Sources...>;
    static constexpr unsigned destinations = std::is_same_v<Result, Both> ? 2 : 1;
};

template <auto meaning>
using TraitsOf = Traits<decltype(meaning)>;

template <auto meaning, class Mode, std::size_t... source>
[[gnu::always_inline]] inline auto evaluate(Row* const* sources, unsigned lane, Mode mode,
                                            std::index_sequence<source...>) {
    return meaning(mode, sources[source]->lane[lane]...);
}

template <auto meaning, std::size_t... source>
[[gnu::always_inline]] inline void all_lanes(Row* const* rows, Word active, std::uint32_t packed,
                                             std::index_sequence<source...>) {
    const auto mode = std::bit_cast<typename TraitsOf<meaning>::Mode>(packed);
    Row scratch;
    Word* const destination = active == 0xffffffff ? rows[0]->lane : scratch.lane;
    const Word* const sources[] = {rows[1 + source]->lane...};
    // Rows are the same or apart, so no lane depends on another.
#pragma omp simd
    for (unsigned lane = 0; lane < 32; ++lane)
        destination[lane] = meaning(mode, sources[source][lane]...);
    if (active != 0xffffffff) copy_lanes(scratch, *rows[0], active);
}

}  // namespace detail

/// Visits the active lanes one by one.
template <auto meaning>
void by_lane(Row* const* rows, std::uint32_t active, std::uint32_t packed) {
    using Traits = detail::TraitsOf<meaning>;
    const auto mode = std::bit_cast<typename Traits::Mode>(packed);
    for (; active != 0; active &= active - 1) {
        const unsigned lane = std::countr_zero(active);
        const auto result = detail::evaluate<meaning>(rows + Traits::destinations, lane, mode,
                                                      typename Traits::Indices{});
        if constexpr (Traits::destinations == 2) {
            rows[0]->lane[lane] = result.first;
            rows[1]->lane[lane] = result.second;
        } else {
            rows[0]->lane[lane] = result;
        }
    }
}

#if defined(__x86_64__)

template <auto meaning>
[[gnu::flatten, gnu::target("avx2,fma")]] void with_avx2(Row* const* rows, std::uint32_t active,
                                                         std::uint32_t mode) {
    detail::all_lanes<meaning>(rows, active, mode, typename detail::TraitsOf<meaning>::Indices{});
}

template <auto meaning>
[[gnu::flatten, gnu::target("avx512f,avx512dq,avx512vl,avx512bw,fma")]] void with_avx512(
    Row* const* rows, std::uint32_t active, std::uint32_t mode) {
    detail::all_lanes<meaning>(rows, active, mode, typename detail::TraitsOf<meaning>::Indices{});
}

/// Computes all lanes at once, so `meaning` must be harmless on any bits. The choice is made here
/// and not by the dynamic loader, whose resolvers run before a sanitizer is ready.
template <auto meaning>
Function by_row(Vectors vectors) {
    if (vectors == Vectors::avx512) return with_avx512<meaning>;
    return vectors == Vectors::avx2 ? with_avx2<meaning> : by_lane<meaning>;
}

#else

template <auto meaning>
[[gnu::flatten]] void with_native_vectors(Row* const* rows, std::uint32_t active,
                                          std::uint32_t mode) {
    detail::all_lanes<meaning>(rows, active, mode, typename detail::TraitsOf<meaning>::Indices{});
}

template <auto meaning>
Function by_row(Vectors) {
    return with_native_vectors<meaning>;
}

#endif

}  // namespace warpschool::alu
