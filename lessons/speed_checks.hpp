// Shared by the checks of exercises that are graded on speed.
#pragma once

#include <array>
#include <bit>
#include <cmath>

#include "grading/speed.hpp"
#include "grading/trials.hpp"
#include "kernel_checks.hpp"

/// A large input is a pattern of this many values, over and over. It is prime, so that no tile or
/// stride of a wrong answer's lands on the same values.
inline constexpr std::size_t period = 4099;

/// The right results for such an input, where they repeat as it does. Each is worked out once.
template <class T>
std::function<T(std::size_t)> repeating(const std::function<T(std::size_t)>& result_at) {
    return [result_at, known = std::vector<std::optional<T>>(period)](std::size_t i) mutable {
        std::optional<T>& result = known[i % period];
        if (!result) result = result_at(i % period);
        return *result;
    };
}

/// Multiples of `step`, from `low` to `high` of them. Sums of few enough are exact in any order.
inline std::vector<float> random_multiples(std::size_t count, int low, int high, float step = 1) {
    std::vector<float> values(count);
    for (float& value : values) value = step * static_cast<float>(random_int(low, high));
    return values;
}

inline Trial described(Trial trial, const std::string& text) {
    trial.scenario.described(text);
    return trial;
}

/// For inputs that test one thing, once plainer ones have passed: says what a failure likely means.
/// The first line with each piece of `code` is shown.
inline Trial advised(Trial trial, const std::string& advice, const std::vector<std::string>& code) {
    trial.judge = [judge = trial.judge, advice, code](const Run& ran) {
        judge(ran);
        if (!check_has_failed()) return;
        Where lines;
        for (const std::string& piece : code) lines = lines + line_with(piece);
        add_advice(lines, advice);
    };
    return trial;
}

/// Whether the two hold the same values, in any order.
template <class T>
bool is_shuffle_of(std::vector<T> one, std::vector<T> other) {
    const auto by_bits = [](const T& a, const T& b) {
        using Bytes = std::array<unsigned char, sizeof(T)>;
        return std::bit_cast<Bytes>(a) < std::bit_cast<Bytes>(b);
    };
    std::ranges::sort(one, by_bits);
    std::ranges::sort(other, by_bits);
    return one == other;
}

/// A right result, and how far from it an answer may be.
struct Near {
    double value = 0, allowed = 0;
};

/// `check_computed_values` where each element has a tolerance of its own. A NaN meets none.
inline void check_near(const Run& ran, const std::string& name,
                       const std::function<Near(std::size_t)>& right, Comparison comparison) {
    const std::vector<float> all = ran.values<float>(name);
    const float* got = all.data();
    const auto expected = [&](std::size_t i) {
        const Near near = right(i);
        return std::abs(got[i] - near.value) <= near.allowed ? got[i]
                                                             : static_cast<float>(near.value);
    };
    check_computed_values<float>(ran, name, expected, comparison);
}

/// All that the learner's code allocates or declares in memory that a kernel can reach.
inline void check_memory_is_within(const Run& ran, std::uint64_t allowed,
                                   const std::string& advice) {
    std::uint64_t bytes = 0;
    Allocation largest;
    for (const Allocation& one : ran.trace().allocations) {
        if (one.made_by != no_id && ran.trace().calls[one.made_by].location.provided) continue;
        bytes += one.bytes;
        if (one.bytes > largest.bytes) largest = one;
    }
    CHECK_AT(bytes <= allowed,
             largest.made_by == no_id ? line_with("__device__")
                                      : with_settings(ran.trace().calls[largest.made_by]),
             "This takes ", bytes, " bytes of memory, and ", allowed, " are allowed. ", advice);
}

/// Fails the check if the learner's code wrote to memory that the provided `main` had filled, other
/// than the arrays that `main` downloads.
inline void check_inputs_are_kept(const Run& ran) {
    const std::vector<Operation>& all = ran.trace().operations;
    const auto may_write = [&](const Span& span) {
        const auto downloads_it = [&](const Operation& copy) {
            return analysis::engine_of(copy) == analysis::Engine::download && !copy.reads.empty() &&
                   copy.reads[0].allocation == span.allocation;
        };
        const auto uploads_it = [&](const Operation& copy) {
            return analysis::engine_of(copy) == analysis::Engine::upload && !copy.writes.empty() &&
                   copy.writes[0].allocation == span.allocation && ran.location_of(copy).provided;
        };
        return span.kind != MemoryKind::device || std::ranges::any_of(all, downloads_it) ||
               std::ranges::none_of(all, uploads_it);
    };
    for (const OperationKind kind :
         {OperationKind::kernel, OperationKind::library, OperationKind::copy, OperationKind::set}) {
        for (const Operation& operation : ran.operations(kind)) {
            CHECK_AT(std::ranges::all_of(operation.writes, may_write), queued_at(ran, operation),
                     "This writes to an input, which must stay as it is.");
        }
    }
}

/// Judges the results of a sample of the blocks, and then the modelled time.
inline void check_speed(const Trial& trial, double target_microseconds) {
    const Run ran = run(Scenario(trial.scenario).profiled());
    trial.judge(ran);
    check_time(ran, target_microseconds);
}
