#include "runtime/gpu/traced_call.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "analysis/ancestors.hpp"
#include "base/text.hpp"
#include "record/cuda_errors.hpp"
#include "runtime/tracing/misuse.hpp"

namespace warpschool::gpu {
namespace {

constexpr std::size_t most_suspects = 3;

/// libcudart never saw an injected error, so its place as the last error is kept here.
thread_local cudaError_t last_injected = cudaSuccess;

std::string_view traced_name(std::string_view symbol) {
    for (const std::string_view suffix : {"_ptsz", "_ptds", "_v2"}) {
        if (symbol.ends_with(suffix)) symbol.remove_suffix(suffix.size());
    }
    return symbol.starts_with("__") ? symbol.substr(2) : symbol;
}

/// A GPU does not say which kernel faulted, so each that was not known to be finished is suspect.
void end_context(Id reporter, cudaError_t error) {
    session().context_ended = true;
    Finding finding{.kind = FindingKind::crash,
                    .message = fmt::format(
                        "A kernel faulted on the GPU with {} ({}), which ended the context. The "
                        "simulated device, or --sanitize, names the line in the kernel.",
                        error_name(error), error_string(error))};
    const std::vector<Operation>& operations = tracer().trace().operations;
    for (auto kernel = operations.rbegin(); kernel != operations.rend(); ++kernel) {
        if (!kernel->runs_kernels() || kernel->outcome != Outcome::never_ran) continue;
        tracer().finish(kernel->id, Outcome::faulted);
        Location place = tracing::place_of(tracer().trace(), kernel->id,
                                           fmt::format("`{}` was in flight", kernel->kernel));
        std::vector<Location>& suspects = finding.locations;
        if (suspects.size() < most_suspects &&
            std::find(suspects.begin(), suspects.end(), place) == suspects.end()) {
            suspects.insert(suspects.begin(), std::move(place));
        }
    }
    finding.locations.push_back(labelled(tracer().call(reporter).location, "first reported here"));
    tracing::report(finding);
}

/// libcudart closes down in an exit handler, which is older than this one and so runs later.
void read_times_at_exit() {
    [[maybe_unused]] static const int registered = std::atexit([] {
        const std::vector<Stopwatch::Reading> readings = session().stopwatch.read_all();
        const std::lock_guard lock(session().mutex);
        session().note_times(readings);
    });
}

/// Runs after the program's own static destructors, which may free memory.
__attribute__((destructor)) void report_leaks() {
    const std::lock_guard lock(session().mutex);
    if (!session().context_ended) {
        for (const Finding& leak : tracer().leaks()) tracing::report(leak);
    }
    tracing::flush_findings();
}

}  // namespace

void* real_address(const char* name) {
    if (void* address = dlsym(RTLD_NEXT, name)) return address;
    tracing::unsupported(fmt::format("This CUDA runtime has no {}.", name));
}

Session& session() {
    // Never destroyed, because static destructors make CUDA calls too.
    static auto* const own = new Session;
    return *own;
}

std::vector<Id> Session::learn(std::vector<Id> finished) {
    std::vector<Id> news;
    analysis::visit_with_ancestors(tracer().trace(), std::move(finished), [&](Id id) {
        if (tracer().operation(id).outcome != Outcome::never_ran) return false;
        tracer().finish(id, Outcome::finished);
        news.push_back(id);
        return true;
    });
    return news;
}

void Session::note_times(const std::vector<Stopwatch::Reading>& readings) {
    for (const auto& [id, start, end] : readings) {
        tracer().operation(id).measured_start = start;
        tracer().operation(id).measured_end = end;
        tracer().finish(id, Outcome::finished);
    }
}

TracedCall::TracedCall(CallKind kind, std::string_view symbol, std::function<cudaError_t()> real)
    : lock_(session().mutex),
      real_(std::move(real)),
      per_thread_(contains(symbol, "_pt")),
      id_(tracer().begin_call(kind, traced_name(symbol), tracing::here())) {
    if (tracing::inside_callback != no_id) {
        tracing::report(tracing::call_in_callback(tracer().trace(), entry()));
    }
}

bool TracedCall::may_succeed() const {
    return !session().context_ended && !stale_handle_ && tracing::inside_callback == no_id &&
           tracer().injected_error(id_) == 0;
}

/// Our own calls must not fail, or they would change the program's last error. A capture forbids
/// some of them.
bool TracedCall::may_time() const {
    return tracing::setup().measure && may_succeed() && tracer().captures().empty();
}

void TracedCall::check_alive(std::string_view noun, Id made_by, Id destroyed_by) {
    if (destroyed_by == no_id) return;
    stale_handle_ = true;
    tracing::report(
        tracing::destroyed_handle(tracer().trace(), entry(), noun, made_by, destroyed_by));
}

Id TracedCall::use_stream(cudaStream_t handle) {
    if (handle == nullptr && per_thread_) handle = cudaStreamPerThread;
    Id stream = tracer().find_stream(handle);
    // The program may have it from the driver or a library.
    if (stream == no_id) stream = tracer().add_stream(id_, handle, true);
    check_alive("a stream", tracer().stream(stream).made_by, tracer().stream(stream).destroyed_by);
    return entry().stream = stream;
}

Id TracedCall::use_event(cudaEvent_t handle) {
    Id event = tracer().find_event(handle);
    if (event == no_id) event = tracer().add_event(id_, handle);
    check_alive("an event", tracer().event(event).made_by, tracer().event(event).destroyed_by);
    return entry().event = event;
}

bool TracedCall::forward() {
    if (const int injected = tracer().injected_error(id_); injected != 0) {
        last_injected = result_ = static_cast<cudaError_t>(injected);
        return false;
    }
    const auto [start, end] = unlocked([&] {
        const double before = session().stopwatch.now();
        result_ = real_();
        return std::pair(before, session().stopwatch.now());
    });
    if (tracing::setup().measure) {
        entry().measured_start = start;
        entry().measured_end = end;
    }
    if (is_fault(result_) && !session().context_ended) end_context(id_, result_);
    if (entry().kind == CallKind::last_error) {
        if (last_injected != cudaSuccess) result_ = last_injected;
        if (entry().name == "cudaGetLastError") last_injected = cudaSuccess;
    } else if (result_ != cudaSuccess && result_ != cudaErrorNotReady) {
        last_injected = cudaSuccess;
    }
    return result_ == cudaSuccess;
}

bool TracedCall::forward_waiting(std::vector<Id> work) {
    const bool ended_before = session().context_ended;
    const bool succeeded = forward();
    if (succeeded) {
        waited_for(std::move(work));
    } else if (is_fault(result_) && !ended_before) {
        entry().waited_for = std::move(work);
    }
    return succeeded;
}

bool TracedCall::forward_waiting_for_device() {
    if (tracing::inside_callback != no_id) return forward();
    std::vector<Id> work = tracer().device_work();
    std::vector<Id>& unconfirmed = session().unconfirmed;
    work.insert(work.end(), unconfirmed.begin(), unconfirmed.end());
    const bool succeeded = forward_waiting(work);
    unconfirmed = succeeded ? std::vector<Id>{} : std::move(work);
    return succeeded;
}

Id TracedCall::forward_queueing(cudaStream_t handle, Operation operation) {
    const Id stream = use_stream(handle);
    if (handle == nullptr && per_thread_) handle = cudaStreamPerThread;
    Stopwatch& stopwatch = session().stopwatch;
    cudaEvent_t start = may_time() ? unlocked([&] { return stopwatch.mark(handle); }) : nullptr;
    const Id id = forward() ? tracer().enqueue(id_, stream, std::move(operation)) : no_id;
    if (start != nullptr && may_time()) {
        read_times_at_exit();
        unlocked([&] { stopwatch.add(id, start, id != no_id ? stopwatch.mark(handle) : nullptr); });
    }
    return id;
}

void TracedCall::waited_for(std::vector<Id> work) {
    const std::vector<Id> news = session().learn(work);
    entry().waited_for = std::move(work);
    if (may_time()) session().note_times(unlocked([&] { return session().stopwatch.read(news); }));
}

void TracedCall::stop_timing() {
    if (!may_time()) return;
    session().note_times(unlocked([] { return session().stopwatch.read_all(); }));
    unlocked([] { session().stopwatch.forget(); });
}

void TracedCall::report(FindingKind kind, std::string message) const {
    tracing::report({.kind = kind, .message = std::move(message), .locations = {entry().location}});
}

cudaError_t TracedCall::finish(std::string_view library_status) {
    tracer().end_call(id_, result_, library_status);
    return result_;
}

}  // namespace warpschool::gpu
