#pragma once

// For giving a failure its lines. All of this is for a check that has failed: it may run the
// program again, or look names up in the learner's source. A line that is not found is left out.

#include <concepts>
#include <functional>
#include <sstream>

#include "grading/checks.hpp"

namespace warpschool::checks {

/// The lines to show under a message, the likeliest first, and what to read about them.
struct Where {
    Where() = default;
    // NOLINTBEGIN(google-explicit-constructor): a line is the simplest Where.
    Where(const Location& line);
    Where(const Call& call) : Where(call.location) {}
    // NOLINTEND(google-explicit-constructor)

    /// Says what happened at the first line: "the host waits here".
    [[nodiscard]] Where labelled(const std::string& label) const;
    // These two send the learner to another heading than the check's own.
    [[nodiscard]] Where because(CauseKind known_cause) const;
    [[nodiscard]] Where see(const std::string& heading) const;

    std::vector<Location> lines;
    CauseKind cause = CauseKind::unknown;
    std::string section;
};

Where operator+(Where first, const Where& second);

void fail_where(const Where& where, const std::string& message);
/// A template only so that a Location in braces still means the other `fail_at`.
template <std::same_as<Where> Lines>
void fail_at(const Lines& where, const std::string& message) {
    fail_where(where, message);
}
[[noreturn]] void end_failed_check();
bool check_has_failed();
/// For a check that has failed on its values: ends its message with the likely cause, and shows
/// these lines first. It does nothing if a finding has named the cause already.
void add_advice(const Where& where, const std::string& advice);

/// Its parts one after another, as a stream prints them.
std::string message_of(const auto&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

/// CHECK_MESSAGE and REQUIRE_MESSAGE with lines. `where` is worked out only for a first failure.
#define CHECK_AT(condition, where, ...) \
    ((condition) || check_has_failed() ? void() : fail_where(where, message_of(__VA_ARGS__)))
#define REQUIRE_AT(condition, where, ...) \
    ((condition) ? void() : (CHECK_AT(false, where, __VA_ARGS__), end_failed_check()))

/// `check_values` for a result that is one number. `name` begins a sentence: "The total".
template <class T>
bool check_value(const std::string& name, T got, T expected, double tolerance = 0) {
    return check_values<T>(name, {got}, {expected}, {.tolerance = tolerance, .is_scalar = true});
}

// From the run.

/// The line that queued it, and for a graph's node the cudaGraphLaunch too.
Where queued_at(const Run& ran, const Operation& operation);
/// The same for a kernel, with its shape and the lines that work that out.
Where launched_at(const Run& ran, const Operation& kernel);
/// Where the learner's code called the provided function that handed this back.
Where reported_at(const Result& result);
/// Where the program called `exit`, as CUDA_CHECK does, before `main` had finished.
Where exited_at(const Run& ran);
/// The line that made the most of these calls.
Where commonest(const std::vector<Call>& calls);
/// The learner's first call that failed.
Where first_refusal(const Run& ran);
/// The learner's last call of this kind.
Where last_call(const Run& ran, CallKind kind);
/// The wait, of the host or of a stream, that keeps `later` from starting before `earlier` ends.
Where wait_between(const Run& ran, const Operation& earlier, const Operation& later);
/// The line of device code that counts for most, in all launches or in one. Simulator only.
Where line_with_most(const Run& ran, const std::function<std::uint64_t(const Counters&)>& count,
                     Id kernel = no_id);
/// The learner's host code, upload or memset that last wrote the start of a result, if any did.
Where host_writer_of(const Run& ran, const std::string& result_name);

// From the source.

/// The first line of a function or a macro.
Where definition_of(const std::string& name);
/// A function's last `return` statements, or with `after` its first from that line on.
Where returns_of(const std::string& function, const Where& after = {});
/// The first line with this code, however it is spaced, in a function or anywhere.
Where line_with(const std::string& code, const std::string& function = {});

/// The first few arrays that are declared in functions, and so live on a thread's stack.
Where local_arrays();

// From the first of some lines.

/// That line, or if it came with the exercise, the learner's line that called it.
Where own_line(const Where& where);
/// The last lock or wait before it, in its function or in one that called it.
Where wait_before(const Where& where);
/// The first call of the function that it is in, anywhere else or within the function `from`.
Where call_of(const Where& where, const std::string& from = {});

// Each of these adds, to the first line, up to two that set the variables which it uses.

Where with_settings(const Where& where);
/// Only those between square brackets.
Where with_index(const Where& where);
/// Only the arrays that it indexes.
Where with_array(const Where& where);
/// Only those that it tests.
Where with_tested(const Where& where);
/// The head of the loop that the first line, or a line that called it, is in, with its bound.
Where loop_around(const Where& where);
/// The `if` or loop that the first line is in.
Where condition_around(const Where& where);

}  // namespace warpschool::checks
