#include "runtime/simulated/device/executor.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <utility>

#include "analysis/timeline.hpp"
#include "base/numbers.hpp"
#include "record/wire.hpp"
#include "runtime/simulated/calling_thread.hpp"
#include "runtime/simulated/cublas/library_work.hpp"
#include "runtime/simulated/device/reachable_memory.hpp"
#include "runtime/simulated/inquiry/investigator.hpp"
#include "runtime/simulated/mistakes/queued_work.hpp"
#include "runtime/simulated/mistakes/wording.hpp"
#include "runtime/tracing/channel.hpp"
#include "runtime/tracing/lifetime.hpp"
#include "sim/checks/reporter.hpp"
#include "sim/measure/steps/step_recorder.hpp"

namespace warpschool::runtime {
namespace {

/// Warp instructions in one turn, after which other streams and threads have theirs.
constexpr std::uint64_t turn_length = 1 << 20;
constexpr int timeout_exit_code = 124;

cudaError_t error_for(sim::Fault fault) {
    switch (fault) {
        case sim::Fault::illegal_address:
            return cudaErrorIllegalAddress;
        case sim::Fault::misaligned_address:
            return cudaErrorMisalignedAddress;
        case sim::Fault::invalid_address_space:
            return cudaErrorInvalidAddressSpace;
        case sim::Fault::invalid_pc:
            return cudaErrorInvalidPc;
        case sim::Fault::illegal_instruction:
            return cudaErrorIllegalInstruction;
        case sim::Fault::assertion:
            return cudaErrorAssert;
        default:
            return cudaErrorLaunchFailure;
    }
}

/// Whether it uses host memory that may have gone with `main`.
bool uses_pageable(const Work& work) {
    const auto* copy = std::get_if<CopyWork>(&work);
    if (copy == nullptr) return false;
    return copy->to.region == nullptr || (copy->from.region == nullptr && !copy->staged);
}

/// Nothing can miss an upload, a memset or a free that never ran.
bool is_worth_a_wait(const Operation& operation) {
    const analysis::Engine engine = analysis::engine_of(operation);
    return operation.runs_kernels() || engine == analysis::Engine::download ||
           engine == analysis::Engine::callback;
}

/// Reports what the launch has found so far, and gives where it was.
std::vector<Location> cut_short(Family& launch) {
    // A launch tells its line by being abandoned, but here that is no mistake of its own.
    launch.abandon();
    std::vector<Location> places;
    for (const Finding& finding : launch.take_findings()) {
        if (finding.kind != FindingKind::timeout) tracing::report(finding);
        if (finding.kind == FindingKind::timeout && !finding.locations.empty())
            places.push_back(labelled(finding.locations.front(), "a kernel was running here"));
    }
    return places;
}

sim::StepRecorder& add_step_recorder(sim::Launch& launch, const steps::Request& request) {
    return launch.grid().observers.add<sim::StepRecorder>(
        launch.grid(), request, [&] { return launch.reporter().has_met(request.finding); });
}

}  // namespace

Executor::Executor(const Setup& setup, tracing::Tracer& tracer, DeviceState& device,
                   Finders& finders)
    : setup_(setup),
      tracer_(tracer),
      device_(device),
      finders_(finders),
      investigator_(setup.question.asks == inquiry::Asks::nothing
                        ? nullptr
                        : std::make_shared<Investigator>(setup.question, tracer, device)),
      queue_(*this, setup.order, setup.seed) {}

void Executor::accept(Id operation, std::shared_ptr<const Work> work) {
    if (work == nullptr) work = no_work_;
    std::uint64_t& stack_bytes = device_.settings.stack_bytes;
    std::vector<const sim::Region*> reachable;
    if (const auto* kernel = std::get_if<KernelWork>(work.get())) {
        // A frame whose size is known raises the limit by itself.
        stack_bytes = std::max(
            stack_bytes, round_up(kernel->kernel->frame_bytes, device_.card.limits.stack_step));
        reachable = reachable_host_memory(device_, kernel->config.arguments);
    }
    if (const auto* library = std::get_if<LibraryWork>(work.get()))
        reachable = reachable_host_memory(device_, *library);
    profiler_.queued(tracer_.operation(operation));
    finders_.queued(operation, footprint_of(*work), reachable);
    const auto* host = std::get_if<HostWork>(work.get());
    // When threads take turns, a callback's data is judged like any other memory.
    if (host != nullptr && queue_.running_callback() == no_id && setup_.turns == Turns::none &&
        tracer_.allocation_at(host->data) == nullptr) {
        finders_.callback_data.queued(operation);
    }
    queued_[operation] = {std::move(work), stack_bytes};
    queue_.add(tracer_.operation(operation).after, host != nullptr);
}

void Executor::wait(Lock& lock, const std::vector<Id>& operations) {
    ++waits_;
    queue_.wait(lock, operations);
    --waits_;
    progress_.hide();
}

void Executor::print_output() {
    progress_.hide();
    const std::string output = device_.settings.buffers.printed.take();
    std::fwrite(output.data(), 1, output.size(), stdout);
}

void Executor::shut_down(Lock& lock) {
    program_ended_ = true;
    const auto latest = [&](const auto& wanted) {
        const std::vector<Operation>& all = tracer_.trace().operations;
        const auto found = std::find_if(all.rbegin(), all.rend(), wanted);
        return found == all.rend() ? no_id : found->id;
    };
    const bool had_faulted = device_.faulted();
    Id unfinished = latest([&](const Operation& operation) {
        return queued_.contains(operation.id) && operation.id != queue_.running_callback() &&
               is_worth_a_wait(operation);
    });
    // Registered memory may have been a local variable of `main`.
    if (!device_.allocations.has_registered_memory()) queue_.shut_down(lock);
    progress_.hide();
    finders_.nothing_more_runs();
    const bool lost_output = !device_.settings.buffers.printed.empty();
    if (lost_output) {
        unfinished = latest(
            [](const Operation& operation) { return operation.kind == OperationKind::kernel; });
    }
    if (unfinished != no_id && !had_faulted)
        tracing::report(unfinished_work(tracer_.trace(), unfinished, lost_output));
}

TurnOutcome Executor::advance(Id operation) {
    Queued& queued = queued_.at(operation);
    if (device_.faulted() || (program_ended_ && uses_pageable(*queued.work))) {
        complete(operation, queued.launch ? Outcome::faulted : Outcome::never_ran);
        return TurnOutcome::finished;
    }
    if (const auto* kernel = std::get_if<KernelWork>(queued.work.get())) {
        return advance_kernel(operation, queued, *kernel);
    }
    if (const auto* library = std::get_if<LibraryWork>(queued.work.get())) {
        run_library(operation, *library);
        return TurnOutcome::finished;
    }
    sim::Footprint footprint = footprint_of(*queued.work);
    profiler_.moved(tracer_.operation(operation), footprint);
    move_bytes(operation, *queued.work, footprint);
    if (investigator_) investigator_->moved(operation, *queued.work);
    complete(operation, Outcome::finished, std::move(footprint));
    return TurnOutcome::finished;
}

TurnOutcome Executor::advance_kernel(Id id, Queued& queued, const KernelWork& work) {
    if (queued.launch == nullptr) {
        sim::LaunchConfig config = work.config;
        config.stack_limit = queued.stack_bytes;
        config.images = {&device_.images.objects, id};
        if (investigator_) investigator_->before_launch(id, config);
        const bool is_stepped = setup_.stepping != nullptr && setup_.stepping->operation == id;
        if (is_stepped && setup_.stepping->alone) config.only_block = setup_.stepping->block;
        queued.launch = std::make_unique<sim::Launch>(
            device_.modules.program(), *work.kernel, std::move(config), setup_,
            device_.settings.buffers, profiler_.history_for(tracer_.operation(id), work));
        queued.family = std::make_unique<Family>(device_, setup_, *queued.launch);
        if (investigator_) investigator_->launched(id, *queued.launch);
        if (is_stepped) queued.recorder = &add_step_recorder(*queued.launch, *setup_.stepping);
        // A host that is not waiting may want to see the launch unfinished.
        if (!is_stepped && !investigator_ && setup_.turns == Turns::none &&
            (waits_ > 0 || program_ended_))
            run_in_parallel(id, queued);
    }
    Family& launch = *queued.family;
    progress_.turn_begins(queued.progress, tracer_.operation(id), *queued.launch,
                          waits_ > 0 || program_ended_);
    tracing::begin_kernel_turn();
    const sim::Progress progress = launch.advance(turn_length);
    progress_.turn_ends(queued.progress);
    const bool over = progress == sim::Progress::finished || progress == sim::Progress::faulted;
    if (queued.recorder != nullptr && (over || queued.recorder->is_done())) end_with_steps(queued);
    collect_reports(id, launch);
    if (tracing::end_kernel_turn()) end_by_signal(launch);
    if (!over) end_if_hopeless(id, queued);
    sim::Footprint footprint;
    if (over || finders_.follows_closely(id)) footprint = launch.footprint();
    finders_.kernel_used(id, footprint, waits_ > 0 || program_ended_);
    if (!over)
        return progress == sim::Progress::waiting ? TurnOutcome::polling : TurnOutcome::unfinished;

    if (progress == sim::Progress::faulted) device_.fault = error_for(launch.fault());
    tracer_.operation(id).counters = launch.counters();
    profiler_.ended(tracer_.operation(id), work, *queued.launch);
    note_spans(tracer_.operation(id), footprint);
    if (investigator_) investigator_->kernel_ended(id);
    complete(id, device_.faulted() ? Outcome::faulted : Outcome::finished, std::move(footprint));
    return TurnOutcome::finished;
}

void Executor::run_in_parallel(Id id, Queued& queued) {
    for (bool goes_on = true; goes_on;) {
        progress_.turn_begins(queued.progress, tracer_.operation(id), *queued.launch, true);
        tracing::begin_kernel_turn();
        goes_on = queued.launch->advance_in_parallel(turn_length);
        progress_.turn_ends(queued.progress);
        if (!tracing::end_kernel_turn()) continue;
        queued.family->advance(turn_length);  // So that it has a line to be stopped at.
        collect_reports(id, *queued.family);
        end_by_signal(*queued.family);
    }
}

void Executor::run_library(Id id, const LibraryWork& work) {
    auto [footprint, fault] = perform(work, tracer_.trace(), id, device_.memory);
    device_.fault = fault;
    profiler_.moved(tracer_.operation(id), footprint);
    finders_.kernel_used(id, footprint, true);
    note_spans(tracer_.operation(id), footprint);
    if (investigator_) investigator_->library_ran(id, footprint);
    complete(id, device_.faulted() ? Outcome::faulted : Outcome::finished, std::move(footprint));
}

void Executor::collect_reports(Id operation, Family& launch) {
    if (const std::string failed = launch.take_error_output(); !failed.empty()) {
        progress_.hide();
        std::fputs(failed.c_str(), stderr);
    }
    for (Finding& finding : launch.take_findings()) {
        finding.operation = operation;
        add_graph_launch(finding.locations, tracer_.trace(), operation);
        tracing::report(finding);
    }
    if (launch.fault() != sim::Fault::endless && launch.fault() != sim::Fault::unsupported) return;
    print_output();
    tracing::end_program(launch.fault() == sim::Fault::endless ? timeout_exit_code
                                                               : tracing::unsupported_exit_code);
}

void Executor::end_with_steps(const Queued& queued) {
    tracing::send(wire::message(queued.recorder->take()));
    tracing::end_program(0);
}

void Executor::end_if_hopeless(Id operation, Queued& queued) {
    const Operation& kernel = tracer_.operation(operation);
    std::optional<Finding> finding = progress_.forecast(queued.progress, kernel, *queued.launch);
    if (!finding) return;
    cut_short(*queued.family);
    finding->locations = {labelled(tracer_.call(kernel.call).location, "launched here")};
    print_output();
    tracing::end_with(*finding, timeout_exit_code);
}

void Executor::end_by_signal(Family& launch) {
    const std::vector<Location> places = cut_short(launch);
    print_output();
    tracing::end_by_signal(places);
}

void Executor::note_spans(Operation& operation, const sim::Footprint& footprint) {
    std::map<Id, Span> reads, writes;
    for (const sim::Touch& touch : footprint) {
        const sim::Region& region = *touch.region;
        if (region.on_heap) continue;
        device_.modules.trace(region);
        const auto widen = [&](std::map<Id, Span>& spans) {
            const std::uint64_t first = touch.stripes.front().offset;
            Span& span =
                spans.try_emplace(region.allocation, Span{region.kind, region.allocation, first})
                    .first->second;
            const std::uint64_t end =
                std::max(span.offset + span.bytes, touch.stripes.back().end());
            span.offset = std::min(span.offset, first);
            span.bytes = end - span.offset;
        };
        if (touch.use != sim::Use::write) widen(reads);
        if (touch.use != sim::Use::read) widen(writes);
    }
    for (const auto& [allocation, span] : reads) operation.reads.push_back(span);
    for (const auto& [allocation, span] : writes) operation.writes.push_back(span);
}

void Executor::move_bytes(Id id, const Work& work, const sim::Footprint& footprint) {
    const Trace& trace = tracer_.trace();
    const auto* pool = std::get_if<PoolWork>(&work);
    if (pool != nullptr && pool->step == PoolWork::Step::renew &&
        !device_.memory.renew(*pool->region)) {
        unsupported("The simulated device has too little memory left for a graph's allocation.");
    }
    if (pool != nullptr && pool->step != PoolWork::Step::free) return;
    if (report_if_memory_is_gone(trace, id, footprint)) return;
    if (const auto* fill = std::get_if<FillWork>(&work)) return perform(*fill, device_.memory);
    if (pool != nullptr) return device_.memory.free(*pool->region);
    const auto* copy = std::get_if<CopyWork>(&work);
    const sim::Unwritten unwritten =
        copy == nullptr ? sim::Unwritten{} : perform(*copy, device_.memory);
    if (unwritten.bytes != 0 && trace.operations[id].gaps.empty())
        report_unwritten_download(trace, id, *copy->from.region, unwritten);
}

void Executor::complete(Id operation, Outcome outcome, sim::Footprint footprint) {
    finders_.ran(operation, std::move(footprint));
    tracer_.finish(operation, outcome);
    queued_.erase(operation);
}

void Executor::call_back(Id operation, Lock& lock) {
    const HostWork work = std::get<HostWork>(*queued_.at(operation).work);
    const cudaError_t status = device_.fault;
    if (work.callback == nullptr && device_.faulted())
        return complete(operation, Outcome::never_ran);
    if (device_.faulted()) finders_.nothing_more_runs();
    tracing::inside_callback = operation;
    finders_.callback_starts(operation);
    print_output();
    calling_thread.has_synchronised = false;
    lock.unlock();
    if (work.callback != nullptr) {
        work.callback(work.stream, status, work.data);
    } else {
        work.function(work.data);
    }
    lock = queue_.lock();
    finders_.callback_ends();
    tracing::inside_callback = no_id;
    tracer_.operation(operation).may_synchronise = calling_thread.has_synchronised;
    complete(operation, Outcome::finished);
}

void Executor::deadlocked(Id operation) {
    if (queued_.at(operation).recorder != nullptr) end_with_steps(queued_.at(operation));
    if (const auto& launch = queued_.at(operation).family) {
        launch->abandon();
        return collect_reports(operation, *launch);
    }
    tracing::end_with(blocked_callback(tracer_.trace(), operation), timeout_exit_code);
}

}  // namespace warpschool::runtime
