#include "grading/where.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "grading/related_lines.hpp"
#include "grading/session.hpp"
#include "grading/wrong_value.hpp"

namespace warpschool::checks {
namespace {

using grading::Listing;
using grading::Session;

Where in_answer(Listing::Line line) {
    return line == 0 ? Where() : Location{.file = Session::current().answer().name, .line = line};
}

Listing answer_listing() {
    return Listing(Session::current().answer().text);
}

Where with_part(const Where& where, Listing::Part part) {
    return where.lines.empty() ? where : where + grading::settings_for(where.lines.front(), part);
}

/// The first line that `find` gives, for the first of these lines or for one that called it.
Where found_outwards(const Where& where,
                     const std::function<Listing::Line(const Listing&, Listing::Line)>& find) {
    if (where.lines.empty()) return {};
    const Location& inner = where.lines.front();
    const Listing listing = Session::current().listing_of(inner);
    std::vector<Listing::Line> lines = inner.callers;
    lines.insert(lines.begin(), inner.line);
    for (const Listing::Line line : lines) {
        if (const Listing::Line found = find(listing, line))
            return Location{.file = inner.file, .line = found};
    }
    return {};
}

Where head_around(const Where& where, bool or_if) {
    return found_outwards(where, [&](const Listing& listing, Listing::Line line) {
        return listing.loop_around(line, or_if);
    });
}

}  // namespace

Where::Where(const Location& line) {
    if (!line.file.empty()) lines.push_back(line);
}

Where Where::labelled(const std::string& label) const {
    Where changed = *this;
    if (!lines.empty()) changed.lines.front().label = label;
    return changed;
}

Where Where::because(CauseKind known_cause) const {
    Where changed = *this;
    changed.cause = known_cause;
    return changed;
}

Where Where::see(const std::string& heading) const {
    Where changed = *this;
    changed.section = heading;
    return changed;
}

Where operator+(Where first, const Where& second) {
    for (const Location& line : second.lines) {
        const auto same = [&](const Location& shown) {
            return shown.line == line.line && shown.file == line.file;
        };
        if (std::ranges::none_of(first.lines, same)) first.lines.push_back(line);
    }
    if (first.cause == CauseKind::unknown) first.cause = second.cause;
    if (first.section.empty()) first.section = second.section;
    return first;
}

void fail_where(const Where& where, const std::string& message) {
    Session::current().fail(message, where);
}

void end_failed_check() {
    throw doctest::detail::TestFailureException();
}

void add_advice(const Where& where, const std::string& advice) {
    Session::current().add_advice(advice, where);
}

bool check_has_failed() {
    return Session::current().has_told_why();
}

Where queued_at(const Run& ran, const Operation& operation) {
    Where described = ran.location_of(operation);
    if (operation.captured == no_id) return described;
    return described +
           Where(ran.trace().calls[operation.call]).labelled("its graph is launched here");
}

Where launched_at(const Run& ran, const Operation& kernel) {
    return with_part(queued_at(ran, kernel).labelled("launched with " + grading::shape_of(kernel)),
                     Listing::Part::launch_shape);
}

Where reported_at(const Result& result) {
    const Location place = Session::current().located(result.given_at);
    return place.provided ? Where() : Where(place).labelled("reported here");
}

Where exited_at(const Run& ran) {
    return Where(ran.record().exited_at).labelled("the program exited here");
}

Where commonest(const std::vector<Call>& calls) {
    std::map<std::pair<std::string, std::uint32_t>, std::size_t> counts;
    Where line;
    std::size_t most = 0;
    for (const Call& call : calls) {
        const std::size_t count = ++counts[{call.location.file, call.location.line}];
        if (count > most) line = call;
        most = std::max(most, count);
    }
    return line;
}

Where first_refusal(const Run& ran) {
    for (const Call& call : ran.calls()) {
        if (!call.result.empty() && call.result != "cudaSuccess" &&
            call.result != "cudaErrorNotReady")
            return Where(call).labelled("this gave " + call.result);
    }
    return {};
}

Where last_call(const Run& ran, CallKind kind) {
    const std::vector<Call> calls = ran.calls(kind);
    return calls.empty() ? Where() : calls.back();
}

Where wait_between(const Run& ran, const Operation& earlier, const Operation& later) {
    const analysis::Order order = ran.order();
    const Trace& trace = ran.trace();
    if (order.known_before(earlier.id, later.call))
        return Where(trace.calls[order.known_by(earlier.id)]).labelled("the host waits here");
    for (Id id = earlier.id + 1; id < later.id; ++id) {
        const Operation& wait = trace.operations[id];
        if (wait.kind != OperationKind::wait_event || wait.stream == earlier.stream) continue;
        if (order.before(earlier.id, id) && order.before(id, later.id))
            return queued_at(ran, wait).labelled("a stream waits here");
    }
    return {};
}

Where line_with_most(const Run& ran, const std::function<std::uint64_t(const Counters&)>& count,
                     Id kernel) {
    const std::optional<Record> again =
        Session::current().ask(ran.record(), {.asks = inquiry::Asks::counters_by_line});
    if (!again) return {};
    std::map<std::pair<std::string, std::uint32_t>, std::uint64_t> sums;
    Where line;
    std::uint64_t most = 0;
    for (const Operation& launch : again->trace.operations) {
        if (kernel != no_id && launch.id != kernel) continue;
        for (const auto& [location, counters] : launch.lines) {
            const std::uint64_t sum = sums[{location.file, location.line}] += count(counters);
            if (sum <= most || location.provided) continue;
            line = location;
            most = sum;
        }
    }
    return line.labelled("this line counts for most");
}

Where host_writer_of(const Run& ran, const std::string& result_name) {
    return grading::host_writer_of(ran, ran.result(result_name));
}

Where definition_of(const std::string& name) {
    return in_answer(answer_listing().definition_of(name));
}

Where returns_of(const std::string& function, const Where& after) {
    const std::vector<Listing::Line> lines = answer_listing().lines_with("return", function);
    if (lines.empty()) return definition_of(function);
    if (after.lines.empty())
        return in_answer(lines.back()) + in_answer(lines.size() > 1 ? lines.end()[-2] : 0);
    const auto next = std::ranges::lower_bound(lines, after.lines.front().line);
    return in_answer(next == lines.end() ? lines.back() : *next);
}

Where line_with(const std::string& code, const std::string& function) {
    const Listing listing = answer_listing();
    std::vector<Listing::Line> lines = listing.lines_with(code, function);
    std::ranges::stable_partition(lines,
                                  [&](Listing::Line line) { return !listing.is_given(line); });
    return in_answer(lines.empty() ? 0 : lines.front());
}

Where local_arrays() {
    constexpr std::size_t most = 3;
    Where where;
    for (const auto& [name, line] : answer_listing().local_arrays()) {
        if (where.lines.size() < most)
            where = where + in_answer(line).labelled(fmt::format("`{}` is a local array", name));
    }
    return where;
}

Where own_line(const Where& where) {
    return found_outwards(where, [](const Listing& listing, Listing::Line line) {
        return listing.is_given(line) ? 0 : line;
    });
}

Where wait_before(const Where& where) {
    if (where.lines.empty()) return {};
    return found_outwards(where, &Listing::wait_before)
        .labelled(fmt::format("the last lock or wait before line {}", where.lines.front().line));
}

Where call_of(const Where& where, const std::string& from) {
    return found_outwards(
               where,
               [&](const Listing& listing, Listing::Line inner) -> Listing::Line {
                   const std::string function = listing.function_around(inner);
                   if (function.empty()) return 0;
                   for (const Listing::Line line : listing.lines_with(function + "(", from)) {
                       const std::string caller = listing.function_around(line);
                       if (!caller.empty() && caller != function) return line;
                   }
                   return 0;
               })
        .labelled("its function is called here");
}

Where with_settings(const Where& where) {
    return with_part(where, Listing::Part::whole);
}

Where with_index(const Where& where) {
    return with_part(where, Listing::Part::subscripts);
}

Where with_array(const Where& where) {
    return with_part(where, Listing::Part::arrays);
}

Where with_tested(const Where& where) {
    return with_part(where, Listing::Part::condition);
}

Where loop_around(const Where& where) {
    Where head = with_tested(head_around(where, false).labelled("in this loop"));
    head.lines.resize(std::min<std::size_t>(head.lines.size(), 2));
    return head;
}

Where condition_around(const Where& where) {
    return head_around(where, true).labelled("under this condition");
}

}  // namespace warpschool::checks
