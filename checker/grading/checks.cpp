#include "grading/checks.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "grading/session.hpp"
#include "grading/wrong_value.hpp"

namespace warpschool::checks {
namespace {

using grading::Session;

template <class T>
bool agree(T got, T expected, double tolerance) {
    if (got == expected) return true;
    const auto wanted = static_cast<double>(expected);
    return tolerance > 0 &&
           std::abs(static_cast<double>(got) - wanted) <= tolerance * (1 + std::abs(wanted));
}

/// A marker such as -0.1 is not the same number as a float and as a double.
template <class T>
bool is_marker(T value, double marker) {
    if constexpr (std::is_floating_point_v<T>) return value == static_cast<T>(marker);
    return static_cast<double>(value) == marker;
}

std::string element(const std::string& name, std::size_t index, const Comparison& comparison) {
    const std::size_t columns = comparison.columns;
    if (comparison.is_scalar) return name;
    if (columns == 0) return fmt::format("{}[{}]", name, index);
    return fmt::format("row {}, column {} of {}", index / columns, index % columns, name);
}

template <class T>
T element_at(const char* bytes) {
    T value{};
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace

void Decorator::fill(doctest::detail::TestCase& test) const {
    grading::Terms& terms = Session::current().terms_of(test.m_name);
    terms.points += points;
    terms.once_it_works |= once_it_works;
    terms.simulator_only |= simulator_only;
    terms.on_speed |= on_speed;
    if (section != nullptr) terms.section = section;
}

bool on_simulator() {
    return Session::current().device() == Device::sim;
}

void fail_at(const Location& location, const std::string& message) {
    Session::current().fail(message, location);
}

std::int64_t random_int(std::int64_t low, std::int64_t high) {
    // The standard's distributions differ between libraries; its engines do not.
    const std::uint64_t choices =
        static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) + 1;
    const std::uint64_t bits = Session::current().random()();
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(low) +
                                     (choices == 0 ? bits : bits % choices));
}

std::vector<int> random_ints(std::size_t count, int low, int high) {
    std::vector<int> values(count);
    for (int& value : values) value = static_cast<int>(random_int(low, high));
    return values;
}

std::vector<float> random_floats(std::size_t count) {
    constexpr int steps_per_unit = 64;
    constexpr int most_steps = 100 * steps_per_unit;
    std::vector<float> values(count);
    for (float& value : values) {
        const std::int64_t steps = random_int(-most_steps, most_steps - 1);
        value = static_cast<float>(steps < 0 ? steps : steps + 1) / steps_per_unit;
    }
    return values;
}

template <class T>
bool check_values(const std::string& name, const std::vector<T>& got,
                  const std::vector<T>& expected, Comparison comparison) {
    if (got.size() != expected.size()) {
        Session::current().fail(fmt::format("{} should have {}, but has {}.", name,
                                            counted(expected.size(), "value"), got.size()),
                                Session::current().reporter_of(bytes_of(got)));
        return false;
    }
    std::size_t wrong = 0;
    std::size_t first = 0;
    // Elements that are rightly equal to the marker, so that their value proves nothing.
    std::vector<std::size_t> in_doubt;
    for (std::size_t i = 0; i < got.size(); ++i) {
        if (!agree(got[i], expected[i], comparison.tolerance)) {
            if (wrong++ == 0) first = i;
        } else if (comparison.unwritten && is_marker(got[i], *comparison.unwritten)) {
            in_doubt.push_back(i);
        }
    }
    if (wrong == 0) {
        const auto unwritten =
            Session::current().first_unwritten(bytes_of(got), sizeof(T), in_doubt);
        if (!unwritten) return true;
        std::tie(wrong, first) = std::pair(1, *unwritten);
    }
    const bool untouched = comparison.unwritten && is_marker(got[first], *comparison.unwritten);
    const std::string example = fmt::format(
        "{} {} and should be {}.", element(name, first, comparison),
        untouched ? "was never written," : fmt::format("is {}", +got[first]), +expected[first]);
    Session::current().fail_on_values(
        wrong == 1 ? example
                   : fmt::format("{} of the {} values are wrong. The first: {}", wrong, got.size(),
                                 example),
        {.bytes = bytes_of(got),
         .element_bytes = sizeof(T),
         .first_wrong = first,
         .wrong = wrong,
         .name = [&](std::size_t index) { return element(name, index, comparison); },
         .number = [](const char* bytes) { return static_cast<double>(element_at<T>(bytes)); },
         .is_right =
             [&](std::size_t index, const char* bytes) {
                 return agree(element_at<T>(bytes), expected[index], comparison.tolerance);
             },
         .is_off_by =
             [&](const char* bytes) {
                 // In long double, which holds any integer, and where a difference cannot overflow.
                 const long double rest =
                     static_cast<long double>(got[first]) - element_at<T>(bytes);
                 return agree<long double>(rest, expected[first], comparison.tolerance);
             }});
    return false;
}

#define INSTANTIATE(T)                                                                           \
    template bool check_values(const std::string&, const std::vector<T>&, const std::vector<T>&, \
                               Comparison)
INSTANTIATE(float);
INSTANTIATE(double);
INSTANTIATE(signed char);
INSTANTIATE(unsigned char);
INSTANTIATE(int);
INSTANTIATE(unsigned);
INSTANTIATE(long);
INSTANTIATE(unsigned long);
INSTANTIATE(long long);
INSTANTIATE(unsigned long long);

}  // namespace warpschool::checks
