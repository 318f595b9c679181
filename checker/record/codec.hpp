#pragma once

// A compact encoding for plain data that passes between processes of the same build. A struct takes
// part by an overload of `fields`, and an enum by one of `last`.

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/error.hpp"
#include "record/kernel_profile.hpp"
#include "record/record.hpp"
#include "record/setup.hpp"
#include "record/steps.hpp"

namespace warpschool::wire {

using Length = std::uint32_t;

template <class T, class Plain>
concept Is = std::is_same_v<std::remove_const_t<T>, Plain>;

// One list of fields serves both directions.
void fields(auto& io, Is<Location> auto& v) {
    io(v.file, v.line, v.label, v.callers, v.frames, v.provided);
}
void fields(auto& io, Is<Finding> auto& v) {
    io(v.kind, v.severity, v.message, v.locations, v.count, v.fix, v.cause, v.operation,
       v.witnesses);
}
void fields(auto& io, Is<HeapUse> auto& v) {
    io(v.location, v.blocks, v.bytes, v.peak_bytes, v.lost_bytes);
}
void fields(auto& io, Is<Result> auto& v) {
    io(v.name, v.bytes, v.calls_before, v.inside_callback, v.heap, v.given_at);
}
void fields(auto& io, Is<FailureCause> auto& v) {
    io(v.call, v.cause, v.fix);
}
void fields(auto& io, Is<ClockRead> auto& v) {
    io(v.location, v.site, v.reader, v.number, v.last_call);
}
void fields(auto& io, Is<Span> auto& v) {
    io(v.kind, v.allocation, v.offset, v.bytes);
}
void fields(auto& io, Is<FailingCall> auto& v) {
    io(v.kind, v.nth, v.error);
}
void fields(auto& io, Is<Input> auto& v) {
    io(v.name, v.bytes);
}
void fields(auto& io, Is<Allocation> auto& v) {
    io(v.id, v.kind, v.address, v.bytes, v.stream_ordered, v.made_by, v.freed_by);
}
void fields(auto& io, Is<Call> auto& v) {
    io(v.id, v.kind, v.name, v.result, v.location, v.thread, v.after, v.inside_callback, v.stream,
       v.event, v.end_event, v.bytes, v.argument, v.milliseconds, v.waited_for, v.measured_start,
       v.measured_end);
}
void fields(auto& io, Is<Operation> auto& v) {
    io(v.id, v.kind, v.call, v.captured, v.stream, v.after, v.outcome, v.kernel, v.grid, v.block,
       v.dynamic_shared_bytes, v.static_shared_bytes, v.counters, v.reads, v.writes,
       v.may_synchronise, v.function, v.user_data, v.event, v.measured_start, v.measured_end,
       v.lines, v.profile, v.gaps, v.library);
}
void fields(auto& io, Is<KernelProfile> auto& v) {
    io(v.microseconds, v.bound, v.diagnosis, v.busy, v.occupancy, v.roofline, v.warp_instructions,
       v.most_bytes_stored, v.stores_evenly, v.lines, v.blocks, v.blocks_run, v.uneven,
       v.guessed_at);
}
void fields(auto& io, Is<Diagnosis> auto& v) {
    io(v.why, v.remedy, v.topic);
}
void fields(auto& io, Is<RequestShape> auto& v) {
    io(v.shared, v.bytes, v.offsets);
}
void fields(auto& io, Is<LineCost> auto& v) {
    io(v.location, v.share, v.diagnosis, v.request);
}
void fields(auto& io, Is<KernelOccupancy> auto& v) {
    io(v.theoretical, v.achieved, v.limiter, v.blocks_per_multiprocessor, v.registers,
       v.spill_bytes, v.waves);
}
void fields(auto& io, Is<Roofline> auto& v) {
    io(v.operations, v.device_memory_bytes, v.pipe, v.peak_operations, v.peak_bytes);
}
void fields(auto& io, Is<LibraryShape> auto& v) {
    io(v.m, v.n, v.k, v.batches, v.bytes, v.precision);
}
void fields(auto& io, Is<Moment> auto& v) {
    io(v.after, v.calls_before, v.measured);
}
void fields(auto& io, Is<Annotation> auto& v) {
    io(v.id, v.kind, v.name, v.domain, v.location, v.thread, v.stream, v.start, v.end);
}
void fields(auto& io, Is<LineCounters> auto& v) {
    io(v.location, v.counters);
}
void fields(auto& io, Is<inquiry::Question> auto& v) {
    io(v.asks, v.result, v.nth, v.result_bytes, v.offset, v.bytes, v.place, v.operation, v.block,
       v.non_finite, v.everywhere, v.kernel, v.change);
}
void fields(auto& io, Is<inquiry::Clue> auto& v) {
    io(v.kind, v.operation, v.location, v.place, v.block, v.thread, v.atomic, v.first, v.end,
       v.text, v.is_nan);
}
void fields(auto& io, Is<Trace> auto& v) {
    io(v.calls, v.operations, v.allocations, v.card, v.annotations);
}
void fields(auto& io, Is<Setup> auto& v) {
    io(v.seed, v.profile, v.failing_calls, v.order, v.pace, v.cost_scale, v.instruction_limit,
       v.enforce_stack_limit, v.modelling, v.measure, v.heap_watched_at, v.ptx_files, v.ptxas_logs,
       v.unoptimised_ptx_files, v.notes_suspects, v.own_sources, v.inputs, v.card, v.turns,
       v.question, v.attended, v.backwards, v.runs_every_block, v.cores, v.stepping);
}
void fields(auto& io, Is<steps::Scope> auto& v) {
    io(v.parent, v.function, v.called_at);
}
void fields(auto& io, Is<steps::Variable> auto& v) {
    io(v.name, v.type_name, v.type, v.scope, v.hidden);
}
void fields(auto& io, Is<steps::Array> auto& v) {
    io(v.name, v.shared, v.address, v.bytes, v.cell, v.columns);
}
void fields(auto& io, Is<steps::Recording> auto& v) {
    io(v.lines, v.scopes, v.variables, v.arrays, v.calls, v.steps, v.events, v.rows, v.first,
       v.interest, v.cut_short, v.stack_limit);
}

template <class T>
concept Raw = std::is_arithmetic_v<T> || Is<T, Dim3> || Is<T, Counters> || Is<T, DeviceProfile> ||
    Is<T, decltype(KernelProfile::busy)> || Is<T, Witness> || Is<T, steps::Request> ||
    Is<T, steps::Type> || Is<T, steps::Call> || Is<T, steps::Step> || Is<T, steps::Event>;

constexpr auto last(FindingKind /*type*/) {
    return last_finding_kind;
}
constexpr auto last(CauseKind /*type*/) {
    return last_cause_kind;
}
constexpr auto last(inquiry::Asks /*type*/) {
    return inquiry::Asks::counters_by_line;
}
constexpr auto last(inquiry::GridChange /*type*/) {
    return inquiry::GridChange::one_more_column;
}
constexpr auto last(inquiry::Clue::Kind /*type*/) {
    return inquiry::Clue::Kind::loaded;
}
constexpr auto last(Severity /*type*/) {
    return Severity::note;
}
constexpr auto last(MemoryKind /*type*/) {
    return MemoryKind::symbol;
}
constexpr auto last(CallKind /*type*/) {
    return CallKind::library;
}
constexpr auto last(OperationKind /*type*/) {
    return OperationKind::library;
}
constexpr auto last(Precision /*type*/) {
    return Precision::int8;
}
constexpr auto last(AnnotationKind /*type*/) {
    return AnnotationKind::stream_name;
}
constexpr auto last(Outcome /*type*/) {
    return Outcome::faulted;
}
constexpr auto last(StreamOrder /*type*/) {
    return StreamOrder::shuffled;
}
constexpr auto last(Device /*type*/) {
    return Device::gpu;
}
constexpr auto last(Turns /*type*/) {
    return Turns::callbacks_early;
}
constexpr auto last(Modelling /*type*/) {
    return Modelling::sampled;
}
constexpr auto last(Bound /*type*/) {
    return Bound::launch;
}
constexpr auto last(Pace /*type*/) {
    return Pace::eager;
}

struct AnyValue {
    template <class T>
    operator T() const;
};

template <class T, std::size_t... index>
constexpr bool takes_values(std::index_sequence<index...> /*count*/) {
    return requires {
        T{(void(index), AnyValue{})...};
    };
}

/// Gives `io` the fields of a struct. A field that was added to the struct and not to its `fields`
/// stops the build here.
template <class T>
void all_fields(auto& io, T& value) {
    auto counting = [&]<class... Field>(Field&... listed) {
        static_assert(takes_values<T>(std::make_index_sequence<sizeof...(Field)>{}) &&
                          !takes_values<T>(std::make_index_sequence<sizeof...(Field) + 1>{}),
                      "`fields` must list every field of this struct");
        io(listed...);
    };
    fields(counting, value);
}

struct Encoder {
    std::string bytes;

    void operator()(const auto&... values) { (put(values), ...); }

    template <class T>
    void put(const T& value) {
        if constexpr (Raw<T> || std::is_enum_v<T>) {
            bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        } else if constexpr (Is<T, std::string>) {
            put(static_cast<Length>(value.size()));
            bytes += value;
        } else if constexpr (requires { value.size(); }) {
            put(static_cast<Length>(value.size()));
            for (const auto& item : value) put(item);
        } else if constexpr (requires { typename T::element_type; }) {
            put(value != nullptr);
            if (value != nullptr) put(*value);
        } else {
            all_fields(*this, value);
        }
    }
};

struct Decoder {
    std::string_view bytes;

    void operator()(auto&... values) { ((values = get<std::decay_t<decltype(values)>>()), ...); }

    std::string_view take(std::size_t count) {
        if (count > bytes.size()) throw Error("a message ends early");
        const std::string_view taken = bytes.substr(0, count);
        bytes.remove_prefix(count);
        return taken;
    }

    template <class T>
    T get() {
        T value{};
        if constexpr (Is<T, bool>) {
            value = get<std::uint8_t>() != 0;
        } else if constexpr (Raw<T>) {
            take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
        } else if constexpr (std::is_enum_v<T>) {
            value = static_cast<T>(get<std::uint8_t>());
            if (value > last(value)) throw Error("a message holds an unknown kind");
        } else if constexpr (Is<T, std::string>) {
            value = take(get<Length>());
        } else if constexpr (requires { value.size(); }) {
            for (auto left = get<Length>(); left > 0; --left) {
                value.push_back(get<typename T::value_type>());
            }
        } else if constexpr (requires { typename T::element_type; }) {
            using Held = typename T::element_type;
            if (get<bool>()) value = std::make_shared<Held>(get<Held>());
        } else {
            all_fields(*this, value);
        }
        return value;
    }
};

std::string encoded(const auto& value) {
    Encoder out;
    out(value);
    return std::move(out.bytes);
}

/// Throws Error if the bytes do not hold a T.
template <class T>
T decoded(std::string_view bytes) {
    return Decoder{bytes}.get<T>();
}

}  // namespace warpschool::wire
