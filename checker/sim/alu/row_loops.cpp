#include "sim/alu/row_loops.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace warpschool::sim {
namespace {

using Wide = std::uint64_t;
using MemoryWord = std::uint32_t;

// Each loop is here twice: a lane at a time, which says what it means, and four at a time.

Lanes equal_by_lane(const Wide* lanes, Wide value, Wide compared) {
    Lanes equal = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane)
        equal |= Lanes{((lanes[lane] ^ value) & compared) == 0} << lane;
    return equal;
}

Neighbours neighbours_by_lane(const Wide* lanes, Wide step, Wide compared) {
    Neighbours found;
    for (unsigned lane = 0; lane + 1 < warp_size; ++lane) {
        const Wide difference = (lanes[lane + 1] - lanes[lane]) & compared;
        found.level |= Lanes{difference == 0} << lane;
        found.rising |= Lanes{difference == step} << lane;
    }
    return found;
}

void fill_by_lane(Wide* lanes, unsigned count, Wide first, Wide step) {
    for (unsigned at = 0; at < count; ++at) lanes[at] = first + at * step;
}

void load_by_lane(Wide* lanes, unsigned count, const MemoryWord* words) {
    for (unsigned at = 0; at < count; ++at) lanes[at] = words[at];
}

Lanes store_by_lane(const Wide* lanes, unsigned count, MemoryWord* words) {
    Lanes changed = 0;
    for (unsigned at = 0; at < count; ++at) {
        changed |= Lanes{words[at] != static_cast<MemoryWord>(lanes[at])} << at;
        words[at] = static_cast<MemoryWord>(lanes[at]);
    }
    return changed;
}

#if defined(__x86_64__)

// NOLINTBEGIN(portability-simd-intrinsics)
#define WITH_AVX2 [[gnu::target("avx2")]]

WITH_AVX2 inline __m256i four_at(const Wide* lanes) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(lanes));
}
WITH_AVX2 inline __m256i four_of(Wide value) {
    return _mm256_set1_epi64x(static_cast<long long>(value));
}
WITH_AVX2 inline Lanes where_equal(__m256i one, __m256i other) {
    return _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(one, other)));
}

WITH_AVX2 Lanes equal_by_four(const Wide* lanes, Wide value, Wide compared) {
    Lanes equal = 0;
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < warp_size; lane += 4)
        equal |= where_equal(four_at(lanes + lane) & four_of(compared), four_of(value & compared))
                 << lane;
    return equal;
}

// A row has often just been stored, and a load that straddles two stores has to wait for them. So
// the next lanes are shuffled into place.
WITH_AVX2 Neighbours neighbours_by_four(const Wide* lanes, Wide step, Wide compared) {
    constexpr int one_down = _MM_SHUFFLE(0, 3, 2, 1), top_lane = 0xc0;
    Lanes level = 0, rising = 0;
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < warp_size; lane += 4) {
        const __m256i own = four_at(lanes + lane);
        const __m256i next = _mm256_blend_epi32(_mm256_permute4x64_epi64(own, one_down),
                                                four_of(lanes[(lane + 4) % warp_size]), top_lane);
        const __m256i difference = _mm256_sub_epi64(next, own) & four_of(compared);
        level |= where_equal(difference, four_of(0)) << lane;
        rising |= where_equal(difference, four_of(step)) << lane;
    }
    return {level & all_lanes >> 1, rising & all_lanes >> 1};
}

WITH_AVX2 void fill_by_four(Wide* lanes, unsigned count, Wide first, Wide step) {
    __m256i values =
        _mm256_add_epi64(four_of(first), _mm256_set_epi64x(3 * step, 2 * step, step, 0));
    unsigned at = 0;
    for (; at + 4 <= count; at += 4, values = _mm256_add_epi64(values, four_of(4 * step)))
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(lanes + at), values);
    fill_by_lane(lanes + at, count - at, first + at * step, step);
}

WITH_AVX2 void load_by_four(Wide* lanes, unsigned count, const MemoryWord* words) {
    unsigned at = 0;
    for (; at + 4 <= count; at += 4) {
        _mm256_storeu_si256(
            reinterpret_cast<__m256i*>(lanes + at),
            _mm256_cvtepu32_epi64(_mm_loadu_si128(reinterpret_cast<const __m128i*>(words + at))));
    }
    load_by_lane(lanes + at, count - at, words + at);
}

WITH_AVX2 Lanes store_by_four(const Wide* lanes, unsigned count, MemoryWord* words) {
    const __m256i low_halves = _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0);
    Wide changed = 0;
    unsigned at = 0;
    for (; at + 4 <= count; at += 4) {
        auto* const place = reinterpret_cast<__m128i*>(words + at);
        const __m128i values =
            _mm256_castsi256_si128(_mm256_permutevar8x32_epi32(four_at(lanes + at), low_halves));
        const Wide same =
            _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(values, _mm_loadu_si128(place))));
        changed |= (same ^ 0xf) << at;
        _mm_storeu_si128(place, values);
    }
    return static_cast<Lanes>(changed | Wide{store_by_lane(lanes + at, count - at, words + at)}
                                            << at);
}
// NOLINTEND(portability-simd-intrinsics)

const bool has_avx2 = alu::best_vectors() != alu::Vectors::baseline;
#define BEST(loop) (has_avx2 ? loop##_by_four : loop##_by_lane)

#else
#define BEST(loop) loop##_by_lane
#endif

void fill_stretches(Row& row, Lanes lanes, Wide first, Wide step) {
    for_each_stretch(lanes, [&](unsigned lane, unsigned count) {
        BEST(fill)(row.lane + lane, count, first + lane * step, step);
    });
}

}  // namespace

Lanes lanes_equal(const Row& row, std::uint64_t value, std::uint64_t compared) {
    return BEST(equal)(row.lane, value, compared);
}

Neighbours compare_neighbours(const Row& row, std::uint64_t step, std::uint64_t compared) {
    return BEST(neighbours)(row.lane, step, compared);
}

void fill(Row& row, Lanes lanes, std::uint64_t value) {
    fill_stretches(row, lanes, value, 0);
}

void fill_stretch(Row& row, unsigned lane, unsigned count, std::uint64_t value) {
    BEST(fill)(row.lane + lane, count, value, 0);
}

void fill_rising(Row& row, Lanes lanes, std::uint64_t first) {
    fill_stretches(row, lanes, first, 1);
}

void load_words(Row& row, unsigned lane, unsigned count, const std::byte* from) {
    BEST(load)(row.lane + lane, count, reinterpret_cast<const MemoryWord*>(from));
}

Lanes store_words(const Row& row, unsigned lane, unsigned count, std::byte* to) {
    return BEST(store)(row.lane + lane, count, reinterpret_cast<MemoryWord*>(to)) << lane;
}

}  // namespace warpschool::sim
