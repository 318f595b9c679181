#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "report/chart.hpp"
#include "report/timeline.hpp"

namespace warpschool::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_streams = 256, most_events = 100'000, most_rows = 128;

/// The time before which the lanes have no more than `most_events` bars.
double cut_off(const Chart& chart) {
    std::vector<double> starts;
    for (const Lane& lane : chart.lanes()) {
        for (const Bar& bar : lane.bars) starts.push_back(bar.time.start);
    }
    if (starts.size() <= most_events) return HUGE_VAL;
    std::nth_element(starts.begin(), starts.begin() + most_events, starts.end());
    return starts[most_events];
}

/// Each kind of lane is a process to the viewer, and each lane one or more of its threads.
int process_of(LaneKind kind) {
    return static_cast<int>(kind) + 1;
}

Json name_event(std::string_view what, int process, std::size_t thread, std::string_view name) {
    return {
        {"ph", "M"}, {"name", what}, {"pid", process}, {"tid", thread}, {"args", {{"name", name}}}};
}

class EventList {
public:
    explicit EventList(const Chart& chart) : chart_(chart) {}

    void add_process(LaneKind kind, std::string_view name) {
        add(name_event("process_name", process_of(kind), 0, name));
    }

    void add_lane(const Lane& lane, double until) {
        // The viewer drops slices that overlap without nesting, so those go in further rows.
        std::vector<double> row_ends;
        for (const Bar& bar : lane.bars) {
            if (bar.time.start >= until) break;
            const double start = nanoseconds(bar.time.start), end = nanoseconds(bar.time.end);
            std::size_t row = 0;
            while (row < row_ends.size() && row_ends[row] > start) ++row;
            if (row == most_rows || !std::isfinite(end - start)) continue;
            if (row == row_ends.size()) {
                row_ends.emplace_back();
                add(name_event("thread_name", process_of(lane.kind), next_thread_ + row,
                               lane.name));
            }
            row_ends[row] = end;
            add_slice(lane, bar, next_thread_ + row, {start, end});
        }
        next_thread_ += row_ends.size();
    }

    [[nodiscard]] std::string text() const { return joined(events_, ",\n"); }

private:
    [[nodiscard]] double nanoseconds(double time) const {
        return std::round((time - chart_.window().start) * 1000);
    }

    /// One to a line, and as text at once, which takes a fraction of the memory.
    void add(const Json& event) { events_.push_back(event.dump()); }

    void add_slice(const Lane& lane, const Bar& bar, std::size_t thread,
                   analysis::Interval nanoseconds) {
        const std::string name = chart_.name(lane, bar);
        add({{"ph", "X"},
             {"name", bar.kind == BarKind::waiting ? name + " waits" : name},
             {"cat", name_of(bar.kind)},
             {"pid", process_of(lane.kind)},
             {"tid", thread},
             {"ts", nanoseconds.start / 1000},
             {"dur", nanoseconds.length() / 1000},
             {"args",
              {{"line", chart_.place(lane, bar)}, {"about", chart_.description(lane, bar)}}}});
    }

    const Chart& chart_;
    std::vector<std::string> events_;
    /// Past the processes' numbers, which the viewer takes for their main threads.
    std::size_t next_thread_ = 10;
};

}  // namespace

std::string timeline_trace_events(const Trace& trace, const analysis::Timeline& timeline) {
    const Chart chart(trace, timeline, most_streams);
    const double until = cut_off(chart);
    std::string source = timeline.measured ? "measured" : "model";
    if (until != HUGE_VAL) {
        source += ", the first " + duration_text(until - chart.window().start) + " only";
    }
    EventList events(chart);
    events.add_process(LaneKind::host, "Host (" + source + ")");
    events.add_process(LaneKind::stream, "Streams (" + source + ")");
    events.add_process(LaneKind::engine, "Engines (" + source + ")");
    for (const Lane& lane : chart.lanes()) events.add_lane(lane, until);
    return fmt::format("{{\"otherData\":{{\"source\":{}}},\"traceEvents\":[\n{}\n]}}\n",
                       Json(chart.heading()).dump(), events.text());
}

}  // namespace warpschool::report
