#pragma once

// The checks' vocabulary for speed. Each of these takes a run of a scenario that is `profiled`.
// docs/writing-exercises.md has an example.

#include <functional>

#include "grading/checks.hpp"
#include "record/kernel_profile.hpp"

namespace warpschool::checks {

struct Speed {
    /// All that the learner's code queued, one thing after another. It is the same on any machine.
    double microseconds = 0;
    /// The kernel whose launches take longest in all, and the longest of those. Null if none ran.
    std::string kernel;
    std::shared_ptr<const KernelProfile> profile;

    [[nodiscard]] Bound bound() const {
        return profile == nullptr ? Bound::launch : profile->bound;
    }
};

Speed speed_of(const Run& run);

/// Fails the check unless the modelled time is within the target. The message has both, the limit,
/// and the costliest line with its reason.
bool check_time(const Run& run, double target_microseconds);

/// For each element of a result that `main` downloaded whole: whether the blocks that were run
/// computed it, from data that had been computed too. The seed chooses those blocks.
std::vector<bool> computed_elements(const Run& run, const std::string& name,
                                    std::size_t element_bytes);

/// The same, as runs of elements from a first up to an end.
std::vector<std::pair<std::size_t, std::size_t>> computed_stretches(const Run& run,
                                                                    const std::string& name,
                                                                    std::size_t element_bytes);

/// Fails the check if, judging by those blocks, the launches would store less than `bytes`.
/// If the blocks differ, that is an estimate, and 90% will do.
bool check_enough_is_stored(const Run& run, const std::string& name, std::size_t bytes);

/// `check_values` for the elements that were computed, so `expected` is asked only for those. It
/// also fails an answer that leaves part of the result unwritten.
template <class T>
bool check_computed_values(const Run& run, const std::string& name,
                           const std::function<T(std::size_t)>& expected,
                           Comparison comparison = {}) {
    const std::vector<T> given = run.values<T>(name);
    // What was not computed stands for a right value, and so must not be the marker.
    std::vector<T> got(given.size(), T(comparison.unwritten == 0.0 ? 1 : 0)), wanted = got;
    std::size_t computed = 0;
    for (const auto& [first, end] : computed_stretches(run, name, sizeof(T))) {
        std::copy(given.data() + first, given.data() + end, got.data() + first);
        for (std::size_t at = first; at < end; ++at) wanted[at] = expected(at);
        computed += end - first;
    }
    const bool all = computed == given.size();
    return check_values(name, got, wanted, comparison) &&
           (all || check_enough_is_stored(run, name, got.size() * sizeof(T)));
}

}  // namespace warpschool::checks
