#pragma once

// When each call and operation ran: on the virtual clock, or as measured on a GPU. All times are
// microseconds since the first call. docs/timeline.md describes the model.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "record/trace.hpp"

namespace warpschool::analysis {

/// The part of the machine that an operation occupies.
enum class Engine : std::uint8_t {
    none,  ///< Events and stream-ordered allocation, which take no time.
    upload,
    compute,  ///< Kernels, and sets and copies within the device.
    download,
    callback,
};

inline constexpr std::size_t engine_count = 5;

constexpr bool is_copy_engine(Engine engine) {
    return engine == Engine::upload || engine == Engine::download;
}

Engine engine_of(const Operation& operation);
/// Whether it ran, and on an engine.
bool is_work(const Operation& operation);
/// Whether this is an upload from, or a download to, pageable memory.
bool is_pageable_copy(const Operation& operation);
/// The call at the line that describes it: for a graph's node, the one that was captured.
inline Id call_behind(const Operation& operation) {
    return operation.captured != no_id ? operation.captured : operation.call;
}

enum class Cause : std::uint8_t {
    none,
    stream,          ///< Earlier work in the same stream or graph.
    event,           ///< Work in another stream, through an event.
    default_stream,  ///< The legacy stream's order with every blocking stream.
    engine,          ///< Its engine was busy.
    result,          ///< A call waited for the device to finish something.
    pageable,        ///< A call was held up by its own copy to or from pageable memory.
};

struct Interval {
    double start = 0, end = 0;

    [[nodiscard]] double length() const { return end - start; }
};

/// One call or operation.
struct Timing {
    double start = 0, end = 0;
    /// How long an operation sat in its queue before `start`, or how much of a call was waiting.
    double wait = 0;
    /// What ended that wait, and the operation concerned.
    Cause cause = Cause::none;
    Id waited_for = no_id;
};

struct Timeline {
    bool measured = false;
    double cost_scale = 1;
    /// By id. An operation that never ran has no length.
    std::vector<Timing> calls, operations;
    /// From the first call that queued work to the end of the last work.
    Interval work;
    /// The same operations, one after another with no gaps.
    double serial_time = 0;
    /// By the model, the same bytes and threads as one pinned upload, one kernel and one pinned
    /// download. `one_chunk_time / total_time()` is what streams gained.
    double one_chunk_time = 0;
    /// The card that was modelled.
    std::string card = hardware::default_card;

    [[nodiscard]] double total_time() const { return work.length(); }
    /// From the first start to the last end among these operations; empty if there are none.
    [[nodiscard]] Interval span(const std::vector<Id>& operation_ids) const;
};

/// Depends on the trace alone, and not on how the simulator happened to run it.
Timeline model_timeline(const Trace& trace, double cost_scale = 1);

/// Whether the trace comes from a GPU with Setup::measure set.
bool has_measurements(const Trace& trace);
Timeline measured_timeline(const Trace& trace);

class MachineModel;

/// The model for a trace that is still growing. Each call and operation is scheduled once, so all
/// the questions together cost what one model_timeline does, and the answers agree with it.
class VirtualClock {
public:
    explicit VirtualClock(double cost_scale, const std::string& card = hardware::default_card);
    ~VirtualClock();

    /// What cudaEventElapsedTime gives. Ask for every such call that succeeds and for no other.
    /// `call` needs its id, event and end_event. `so_far` needs every call before it, and every
    /// operation queued, with its Counters if the host knows it to be finished.
    float elapsed_milliseconds(const Trace& so_far, const Call& call);

private:
    std::unique_ptr<MachineModel> model_;
};

}  // namespace warpschool::analysis
