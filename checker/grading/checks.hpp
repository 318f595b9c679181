#pragma once

// The vocabulary that an exercise's checks are written in. docs/writing-exercises.md is the guide.

#include <doctest/doctest.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "grading/run.hpp"
#include "grading/scenario.hpp"

namespace warpschool::checks {

/// Written after a check's name: TEST_CASE("..." * points(2) * once_it_works()).
struct Decorator {
    int points = 0;
    bool once_it_works = false;
    bool simulator_only = false;
    const char* section = nullptr;
    bool on_speed = false;

    void fill(doctest::detail::TestCase& test) const;
};

inline Decorator points(int count) {
    return {.points = count};
}
/// For a check that doing nothing would pass: it is tried only once the file's first check passes.
inline Decorator once_it_works() {
    return {.once_it_works = true};
}
/// For a check that rests on findings, or on a kernel's reads and writes: a GPU skips it.
inline Decorator simulator_only() {
    return {.simulator_only = true};
}
/// For a check that uses `check_time`: it is tried only once all before it pass, and a GPU skips
/// it.
inline Decorator on_speed() {
    return {.simulator_only = true, .on_speed = true};
}
/// The heading, in the lesson's text, that a learner who fails this check should read.
inline Decorator see(const char* section) {
    return {.section = section};
}

/// Whether this run can see findings, counters and the bytes that a kernel touched.
bool on_simulator();

/// Fails the check, and shows this line of the learner's source under the message.
void fail_at(const Location& location, const std::string& message);

// Seeded by the grading seed and the check's name, and the same on every machine. Bounds are
// inclusive.
std::int64_t random_int(std::int64_t low, std::int64_t high);
std::vector<int> random_ints(std::size_t count, int low, int high);
/// Multiples of 1/64 from -100 to 100, never zero, so that sums of a thousand are exact.
std::vector<float> random_floats(std::size_t count);

/// How `check_values` compares and names elements.
struct Comparison {
    /// Allowed error, as a fraction of 1 + |expected|. A NaN never passes.
    double tolerance = 0;
    /// If not zero, an element is named by its row and column.
    std::size_t columns = 0;
    /// What `main` filled the array with beforehand. An element that still has it was never
    /// written, and is wrong. Where the marker is also a right value, the simulator is asked who
    /// wrote it.
    std::optional<double> unwritten;
    /// Set by `check_value`.
    bool is_scalar = false;
};

/// Fails the check unless the arrays agree, and says how many elements differ and which is first.
/// If `got` is a result of the program, or a part of one, it also says which line is behind that.
/// T is float, double, or a signed or unsigned char, int, long or long long.
template <class T>
bool check_values(const std::string& name, const std::vector<T>& got,
                  const std::vector<T>& expected, Comparison comparison = {});

}  // namespace warpschool::checks

// A checks file is a translation unit of its own, and holds nothing else.
using namespace warpschool;
using namespace warpschool::checks;
