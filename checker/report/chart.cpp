#include "report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "base/text.hpp"

namespace warpschool::report {
namespace {

using analysis::Cause;
using analysis::Engine;
using analysis::Timing;

constexpr std::size_t longest_name = 48, longest_label = 10;

/// At most that many bytes, of whole characters.
std::string cut_to(std::string_view text, std::size_t bytes) {
    while (bytes < text.size() && utf8_length(text.substr(bytes)) == 0) --bytes;
    return std::string(text.substr(0, bytes));
}

std::string place_of(const Location& location) {
    const std::string_view file = location.file;
    if (location.line == 0) return {};
    return fmt::format("{}:{}", one_line(file.substr(file.rfind('/') + 1)), location.line);
}

std::string place_of(const Call& call) {
    return place_of(call.location);
}

BarKind bar_kind_of(const Operation& operation) {
    switch (analysis::engine_of(operation)) {
        case Engine::upload:
            return BarKind::upload;
        case Engine::download:
            return BarKind::download;
        case Engine::callback:
            return BarKind::callback;
        default:
            return BarKind::kernel;
    }
}

std::string operation_name(const Operation& operation) {
    if (operation.runs_kernels()) return one_line(operation.kernel);
    if (operation.kind == OperationKind::set) return "memset";
    if (operation.kind == OperationKind::prefetch) return "prefetch";
    if (operation.kind == OperationKind::host_function) return "host function";
    const Engine engine = analysis::engine_of(operation);
    if (engine == Engine::none) return "event";
    return engine == Engine::compute ? "device copy" : std::string(name_of(bar_kind_of(operation)));
}

void sort_by_start(Lane& lane) {
    std::sort(lane.bars.begin(), lane.bars.end(), [](const Bar& a, const Bar& b) {
        return std::pair(a.time.start, a.id) < std::pair(b.time.start, b.id);
    });
}

}  // namespace

std::string_view name_of(BarKind kind) {
    constexpr std::array<std::string_view, bar_kind_count> names{
        "upload", "kernel", "download", "callback", "call", "waiting", "range", "mark"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string one_line(std::string_view text) {
    std::string shown = replaced(replaced(printable(text), "\n", " "), "\t", " ");
    if (shown.size() <= longest_name) return shown;
    return cut_to(shown, longest_name - 3) + "...";
}

std::string name_of(const Annotation& annotation) {
    const std::string name = annotation.name.empty() ? "(no name)" : annotation.name;
    return one_line(annotation.domain.empty() ? name : annotation.domain + ": " + name);
}

std::string at_place_of(const Call& call) {
    return call.location.line == 0 ? "" : " at " + place_of(call);
}

std::string duration_text(double microseconds) {
    const char* unit = "us";
    double value = microseconds;
    for (const char* larger : {"ms", "s"}) {
        if (!(value >= 999.5)) break;
        value /= 1000;
        unit = larger;
    }
    if (value >= 1e6) return fmt::format("{:.1e} {}", value, unit);
    return fmt::format("{:.{}f} {}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0, unit);
}

Chart::Chart(const Trace& trace, const analysis::Timeline& timeline, std::size_t most_streams)
    : trace_(trace), timeline_(timeline), window_(timeline.work) {
    if (!(window_.length() > 0) || !std::isfinite(window_.length())) return;
    for (const Annotation& annotation : trace.annotations) {
        if (annotation.kind == AnnotationKind::stream_name)
            given_names_[annotation.stream] = one_line(annotation.name);
    }
    add_nvtx_lanes(most_streams);
    add_host_lane();
    add_device_lanes(most_streams);
    for (Lane& lane : lanes_) sort_by_start(lane);
}

void Chart::add_nvtx_lanes(std::size_t most_lanes) {
    annotation_times_ = analysis::annotation_times(trace_, timeline_);
    const auto shown = [&](double time) { return std::clamp(time, window_.start, window_.end); };
    Lane ranges, marks{LaneKind::nvtx, "marks"};
    for (const Annotation& annotation : trace_.annotations) {
        if (annotation.kind == AnnotationKind::stream_name) continue;
        const analysis::Interval time = annotation_times_[annotation.id].host;
        const bool is_mark = annotation.kind == AnnotationKind::mark;
        (is_mark ? marks : ranges)
            .bars.push_back({{shown(time.start), shown(time.end)},
                             is_mark ? BarKind::mark : BarKind::range,
                             annotation.id});
    }
    // Each takes the first lane that is free, which puts it below those that it lies within.
    sort_by_start(ranges);
    for (const Bar& bar : ranges.bars) {
        auto lane = std::ranges::find_if(
            lanes_, [&](const Lane& each) { return each.bars.back().time.end <= bar.time.start; });
        if (lane != lanes_.end()) {
            lane->bars.push_back(bar);
        } else if (lanes_.size() < most_lanes) {
            lanes_.push_back({LaneKind::nvtx, "ranges", {bar}});
        } else {
            ++hidden_ranges_;
        }
    }
    if (!marks.bars.empty()) lanes_.push_back(std::move(marks));
}

void Chart::add_host_lane() {
    Lane lane{LaneKind::host, "host"};
    const auto add = [&](double start, double end, BarKind kind, Id call) {
        const analysis::Interval shown{std::max(start, window_.start), std::min(end, window_.end)};
        if (shown.length() > 0) lane.bars.push_back({shown, kind, call});
    };
    for (const Call& call : trace_.calls) {
        if (call.inside_callback != no_id) continue;
        const Timing& timing = timeline_.calls[call.id];
        add(timing.start, timing.end - timing.wait, BarKind::call, call.id);
        add(timing.end - timing.wait, timing.end, BarKind::waiting, call.id);
    }
    lanes_.push_back(std::move(lane));
}

void Chart::add_device_lanes(std::size_t most_streams) {
    struct StreamLane {
        std::vector<Bar> bars;
        double busy_until = 0;
    };
    std::map<Id, StreamLane> streams;
    std::array engines{Lane{LaneKind::engine, "uploads"}, Lane{LaneKind::engine, "kernels"},
                       Lane{LaneKind::engine, "downloads"}, Lane{LaneKind::engine, "callbacks"}};
    for (const Operation& operation : trace_.operations) {
        if (!analysis::is_work(operation)) continue;
        const Timing& timing = timeline_.operations[operation.id];
        const Bar bar{{timing.start, timing.end}, bar_kind_of(operation), operation.id};
        engines[static_cast<std::size_t>(bar.kind)].bars.push_back(bar);

        StreamLane& stream = streams[operation.stream];
        const double idle_since = std::max(stream.busy_until, timing.start - timing.wait);
        if (timing.cause != Cause::stream && idle_since < timing.start) {
            stream.bars.push_back({{idle_since, timing.start}, BarKind::waiting, operation.id});
        }
        stream.bars.push_back(bar);
        stream.busy_until = std::max(stream.busy_until, timing.end);
    }
    hidden_streams_ = streams.size() - std::min(streams.size(), most_streams);
    for (auto& [id, stream] : streams) {
        if (most_streams-- == 0) break;
        const auto given = given_names_.find(id);
        lanes_.push_back({LaneKind::stream, stream_name(id), std::move(stream.bars),
                          given == given_names_.end()
                              ? ""
                              : cut_to(fmt::format("{} {}", id, given->second), longest_label)});
    }
    for (Lane& engine : engines) {
        if (!engine.bars.empty()) lanes_.push_back(std::move(engine));
    }
}

int Chart::percent_busy(const Lane& lane) const {
    double busy = 0, until = window_.start;
    for (const Bar& bar : lane.bars) {
        if (bar.kind == BarKind::waiting || bar.time.end <= until) continue;
        busy += bar.time.end - std::max(until, bar.time.start);
        until = bar.time.end;
    }
    return static_cast<int>(std::lround(100 * busy / window_.length()));
}

std::string Chart::heading() const {
    if (timeline_.measured) return "Timeline, measured on the GPU";
    const std::string data = timeline_.cost_scale == 1 ? ""
                                                       : fmt::format(" with {:.10g} times the data",
                                                                     timeline_.cost_scale);
    return fmt::format("Timeline: a model of an {}{}, not a measurement", timeline_.card, data);
}

std::string Chart::summary() const {
    const auto compared = [&](std::string_view how, double time) {
        return fmt::format("{}, it would take {} (speed-up {:.2f}).", how, duration_text(time),
                           time / window_.length());
    };
    std::string text = fmt::format("Total {}. {}", duration_text(window_.length()),
                                   compared("Back to back", timeline_.serial_time));
    // Small chunks and pageable memory slow down the work itself, which the first figure hides.
    const bool has_copies =
        std::ranges::count(trace_.operations, OperationKind::copy, &Operation::kind) > 0;
    if (!timeline_.measured && has_copies &&
        timeline_.serial_time > 1.05 * timeline_.one_chunk_time) {
        text += '\n' + compared("As one chunk in pinned memory", timeline_.one_chunk_time);
    }
    return text;
}

std::string Chart::stream_name(Id stream) const {
    std::string name = stream == legacy_stream ? "default" : fmt::format("stream {}", stream);
    const auto given = given_names_.find(stream);
    return given == given_names_.end() ? name : fmt::format("{} ({})", name, given->second);
}

std::string Chart::name(const Lane& lane, const Bar& bar) const {
    if (lane.kind == LaneKind::nvtx) return name_of(trace_.annotations[bar.id]);
    return lane.kind == LaneKind::host ? one_line(trace_.calls[bar.id].name)
                                       : operation_name(trace_.operations[bar.id]);
}

std::string Chart::place(const Lane& lane, const Bar& bar) const {
    if (lane.kind == LaneKind::nvtx) return place_of(trace_.annotations[bar.id].location);
    const bool is_call = lane.kind == LaneKind::host;
    return place_of(
        trace_.calls[is_call ? bar.id : analysis::call_behind(trace_.operations[bar.id])]);
}

std::string Chart::operation_subject(Id id) const {
    const Operation& operation = trace_.operations[id];
    const std::string name = operation_name(operation);
    return fmt::format(
        "{}{} in {}", operation.runs_kernels() ? "`" + name + "`" : "the " + name,
        at_place_of(trace_.calls[analysis::call_behind(operation)]),
        operation.stream == legacy_stream ? "the default stream" : stream_name(operation.stream));
}

std::string Chart::subject(const Lane& lane, const Bar& bar) const {
    if (lane.kind != LaneKind::host) return operation_subject(bar.id);
    return name(lane, bar) + at_place_of(trace_.calls[bar.id]);
}

const Timing& Chart::timing(const Lane& lane, const Bar& bar) const {
    return lane.kind == LaneKind::host ? timeline_.calls[bar.id] : timeline_.operations[bar.id];
}

std::string Chart::reason(const Lane& lane, const Bar& bar) const {
    const Timing& waited = timing(lane, bar);
    if (waited.cause == Cause::none) return {};
    if (waited.cause == Cause::pageable) return "for its own copy, as the host memory is pageable";
    const std::string other = operation_subject(waited.waited_for);
    switch (waited.cause) {
        case Cause::stream:
            return "its turn, behind " + other;
        case Cause::event:
            return "through an event for " + other;
        case Cause::default_stream:
            return "for " + other + ", as the default stream takes turns with the others";
        case Cause::engine:
            return "for its engine, which was busy with " + other;
        default:
            return "for " + other;
    }
}

std::string Chart::annotation_description(Id id) const {
    const Annotation& annotation = trace_.annotations[id];
    const std::string place = place_of(annotation.location);
    const std::string what =
        fmt::format("\"{}\"{}{}", name_of(annotation), place.empty() ? "" : " at ", place);
    if (annotation.kind == AnnotationKind::mark) return fmt::format("The mark {}.", what);
    const analysis::AnnotationTime& time = annotation_times_[id];
    return fmt::format("The range {} took {} on the host, and queued {} of work.{}", what,
                       duration_text(time.host.length()), duration_text(time.queued_work),
                       annotation.kind == AnnotationKind::open_range ? " It was never ended." : "");
}

std::string Chart::description(const Lane& lane, const Bar& bar) const {
    if (lane.kind == LaneKind::nvtx) return annotation_description(bar.id);
    const Timing& times = timing(lane, bar);
    std::string text =
        fmt::format("{} took {}.", subject(lane, bar), duration_text(times.end - times.start));
    if (text.starts_with("the ")) text[0] = 'T';
    if (times.cause == Cause::none) return text;
    return text + fmt::format(" It waited {} {}.", duration_text(times.wait), reason(lane, bar));
}

}  // namespace warpschool::report
