#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "hardware/limits.hpp"
#include "record/counters.hpp"
#include "record/finding.hpp"

namespace warpschool {

/// An index into one of the trace's lists, or the number of a stream or event.
using Id = std::int32_t;
inline constexpr Id no_id = -1;
/// Streams are numbered in order of creation, from 1. Per-thread default streams count too.
inline constexpr Id legacy_stream = 0;

enum class MemoryKind : std::uint8_t {
    none,
    pageable,
    pinned,  ///< From cudaHostAlloc, cudaMallocHost or cudaHostRegister.
    managed,
    device,
    symbol,  ///< A __device__ or __constant__ variable.
};

struct Allocation {
    Id id = no_id;
    MemoryKind kind = MemoryKind::device;
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
    bool stream_ordered = false;
    Id made_by = no_id;   ///< A call; none for a symbol.
    Id freed_by = no_id;  ///< A call.
};

/// Bytes that an operation read or wrote.
struct Span {
    MemoryKind kind = MemoryKind::none;
    Id allocation = no_id;  ///< None for pageable memory, where `offset` is the address.
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
};

struct Dim3 {
    std::uint32_t x = 1, y = 1, z = 1;

    [[nodiscard]] std::uint64_t count() const { return std::uint64_t{x} * y * z; }
    bool operator==(const Dim3&) const = default;
};

/// With as many coordinates as `shape` needs: "3", or "(3, 1)".
std::string coordinates_text(Dim3 place, Dim3 shape);
inline std::string shape_text(Dim3 shape) {
    return coordinates_text(shape, shape);
}

/// What a call does, whichever entry point it came through.
enum class CallKind : std::uint8_t {
    other,
    allocate,
    free,
    launch,
    copy,
    set,
    callback,
    create_stream,
    destroy_stream,
    create_event,
    destroy_event,
    record_event,
    wait_event,  ///< cudaStreamWaitEvent, which does not hold up the host.
    synchronize,
    query,  ///< cudaStreamQuery or cudaEventQuery.
    elapsed_time,
    last_error,
    device_info,
    set_limit,
    get_limit,
    reset,
    begin_capture,
    end_capture,
    instantiate_graph,
    launch_graph,
    library,  ///< A routine of cuBLAS, such as cublasSgemm.
};

/// One call of the CUDA runtime or of cuBLAS. Ids are in the order in which calls began.
struct Call {
    Id id = no_id;
    CallKind kind = CallKind::other;
    /// Without _ptsz, _ptds or _v2. Every form of <<<...>>> is "cudaLaunchKernel".
    std::string name;
    /// The name of the cudaError_t it gave, such as "cudaSuccess"; empty if it never returned.
    /// Where cuBLAS itself refused a call, that of its status: "CUBLAS_STATUS_INVALID_VALUE".
    std::string result;
    Location location;
    /// Host threads are numbered from 0, as they are created or else by their first call.
    Id thread = 0;
    /// Earlier calls of other threads that this one follows, as after a join.
    std::vector<Id> after;
    /// The callback operation that made this call.
    Id inside_callback = no_id;
    Id stream = no_id;
    /// The event recorded, waited for or queried; the start of an elapsed time.
    Id event = no_id;
    /// The end of an elapsed time.
    Id end_event = no_id;
    /// The bytes asked for, or the value of a limit.
    std::uint64_t bytes = 0;
    /// The cudaLimit, the cudaDeviceAttr, a copy's direction, a memset's value, or the flags.
    std::int64_t argument = 0;
    /// The milliseconds that cudaEventElapsedTime gave.
    float milliseconds = 0;
    /// Operations that the host knew to be finished when the call returned, with all before them:
    /// those that it waited for, or that a query found complete.
    std::vector<Id> waited_for;
    /// On a GPU, microseconds since the first call. Negative where not measured.
    double measured_start = -1, measured_end = -1;
};

enum class OperationKind : std::uint8_t {
    kernel,
    copy,
    set,
    callback,       ///< From cudaStreamAddCallback.
    host_function,  ///< From cudaLaunchHostFunc.
    record_event,
    wait_event,
    allocate,  ///< From cudaMallocAsync.
    free,      ///< From cudaFreeAsync.
    prefetch,  ///< From cudaMemPrefetchAsync or cudaStreamAttachMemAsync.
    library,   ///< The kernels behind one routine of cuBLAS.
};

/// The numbers that a library multiplies. bfloat16 counts as f16.
enum class Precision : std::uint8_t { f64, f32, tf32, f16, int8 };

/// How much a library's operation does.
struct LibraryShape {
    /// Each batch gives m by n results, and each result is a sum of k terms.
    std::uint64_t m = 0, n = 0, k = 0, batches = 0;
    /// Those of all its operands, read or written once each.
    std::uint64_t bytes = 0;
    Precision precision = Precision::f32;
};

enum class Outcome : std::uint8_t { never_ran, finished, faulted };

/// What one line of source counts for in a launch.
struct LineCounters {
    Location location;
    Counters counters;
};

struct KernelProfile;

/// Work that a stream accepted. A refused or captured call makes none; a graph launch makes one
/// for each node. Ids are in the order of queueing.
struct Operation {
    Id id = no_id;
    OperationKind kind = OperationKind::kernel;
    Id call = no_id;      ///< The call that queued it.
    Id captured = no_id;  ///< For a graph's node, the call that described it.
    Id stream = legacy_stream;
    /// Operations that must finish first, by stream order, events, graph edges and the legacy
    /// stream. Order that comes from the host having waited is in Call::waited_for.
    std::vector<Id> after;
    Outcome outcome = Outcome::never_ran;

    /// A kernel's name as the learner wrote it, without parameters; or a library's routine.
    std::string kernel;
    Dim3 grid, block;
    std::uint64_t dynamic_shared_bytes = 0, static_shared_bytes = 0;
    /// Simulated device only.
    Counters counters;

    /// A copy has one of each. A kernel has, on the simulated device only, one for each
    /// allocation that it touched, from the first byte touched to the last.
    std::vector<Span> reads, writes;

    /// False for a callback that was seen to use no lock, atomic, semaphore, pipe or the like, and
    /// so cannot have told another thread anything safely.
    bool may_synchronise = true;
    /// A callback's address and user data.
    std::uint64_t function = 0, user_data = 0;
    Id event = no_id;
    /// On a GPU, microseconds since the first call. Negative where not measured.
    double measured_start = -1, measured_end = -1;
    /// A kernel's, if Setup::question asks for them.
    std::vector<LineCounters> lines;
    /// A kernel's, if Setup::modelling asks for it.
    std::shared_ptr<KernelProfile> profile;
    /// Of what a download read, the bytes that may be wrong because blocks were left out.
    std::vector<Span> gaps;
    LibraryShape library;

    /// The program's own kernel, or those behind a library's routine.
    [[nodiscard]] bool runs_kernels() const {
        return kind == OperationKind::kernel || kind == OperationKind::library;
    }
};

/// A point in a host thread's run, between two of its calls.
struct Moment {
    /// The latest calls that are known to have returned: the thread's own, and those of others.
    std::vector<Id> after;
    /// How many calls had begun, in all threads.
    Id calls_before = 0;
    /// On a GPU, microseconds since the first call. Negative where not measured.
    double measured = -1;
};

enum class AnnotationKind : std::uint8_t { open_range, range, mark, stream_name };

/// What the program said about itself through NVTX. A range is open until it has ended.
struct Annotation {
    Id id = no_id;
    AnnotationKind kind = AnnotationKind::mark;
    /// The default domain has no name.
    std::string name, domain;
    Location location;
    Id thread = 0;
    /// The one that is being named.
    Id stream = no_id;
    Moment start, end;
};

/// All that a program asked of the CUDA runtime. Each item's id is its index.
struct Trace {
    std::vector<Call> calls;
    std::vector<Operation> operations;
    std::vector<Allocation> allocations;
    /// The card that was simulated, and whose times the timeline models.
    std::string card = hardware::default_card;
    std::vector<Annotation> annotations;
};

}  // namespace warpschool
