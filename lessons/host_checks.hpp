// Shared by the checks of exercises about what the host does: its input, handles and error checks.
#pragma once

#include <map>

#include "grading/where.hpp"

/// For Scenario::piped: the bytes cut into pieces of these sizes in turn.
inline std::vector<std::string> in_pieces(const std::string& bytes,
                                          const std::vector<std::size_t>& sizes) {
    std::vector<std::string> pieces;
    for (std::size_t next = 0; next < bytes.size(); next += pieces.back().size()) {
        pieces.push_back(bytes.substr(next, sizes[pieces.size() % sizes.size()]));
    }
    return pieces;
}

/// For a `main` that uses piped_input.h. Unlike Scenario::piped this works in every round, but only
/// for as much as any pipe can hold: 4096 bytes.
inline Scenario waiting_in_the_pipe(const std::string& bytes) {
    return Scenario().input("waiting in the pipe", std::vector<char>(bytes.begin(), bytes.end()));
}

/// Makes the program's first few thousand calls of this kind fail.
inline Scenario always_failing(Scenario scenario, CallKind kind) {
    for (std::uint32_t nth = 1; nth <= 5000; ++nth) scenario.failing(kind, nth);
    return scenario;
}

/// The line that made the most streams or events which were never destroyed.
inline Where left_behind_by(const Run& ran, CallKind create, CallKind destroy) {
    const Id Call::*handle = create == CallKind::create_stream ? &Call::stream : &Call::event;
    std::map<Id, Call> alive;
    for (const Call& call : ran.calls()) {
        if (call.result != "cudaSuccess") continue;
        if (call.kind == create) alive[call.*handle] = call;
        if (call.kind == destroy) alive.erase(call.*handle);
    }
    std::vector<Call> left;
    for (const auto& entry : alive) left.push_back(entry.second);
    return commonest(left).labelled("created here, and never destroyed");
}

/// Where the answer reads its pipe, and where it calls the function that does so.
inline Where reads_the_pipe() {
    const Where read = line_with("read(").labelled("the pipe is read here");
    return read + call_of(read);
}

inline void check_destroyed(const Run& ran, CallKind create, CallKind destroy,
                            const std::string& things) {
    const auto succeeded = [&](CallKind kind) {
        std::size_t count = 0;
        for (const Call& call : ran.calls(kind)) count += call.result == "cudaSuccess" ? 1 : 0;
        return count;
    };
    CHECK_AT(succeeded(destroy) >= succeeded(create), left_behind_by(ran, create, destroy),
             "You created ", succeeded(create), " ", things, " and destroyed ", succeeded(destroy),
             ".");
}

inline void check_streams_destroyed(const Run& ran) {
    check_destroyed(ran, CallKind::create_stream, CallKind::destroy_stream, "streams");
}

inline void check_events_destroyed(const Run& ran) {
    check_destroyed(ran, CallKind::create_event, CallKind::destroy_event, "events");
}

/// Makes each call of this kind in the `healthy` run fail in turn, in a run of its own. The program
/// must then stop with an error, by exiting, aborting or throwing.
inline void check_each_failure_stops_it(const Scenario& scenario, const Run& healthy, CallKind kind,
                                        const std::string& error, const std::string& advice) {
    std::uint32_t nth = 0;
    for (const Call& call : healthy.trace().calls) {
        if (call.kind != kind) continue;
        ++nth;
        if (call.location.provided) continue;
        const Run failed = run(Scenario(scenario)
                                   .failing(kind, nth, error)
                                   .described("a call that fails with " + error)
                                   .may_exit()
                                   .provokes(FindingKind::crash)
                                   .provokes(FindingKind::leak)
                                   .provokes(FindingKind::uninitialized_read));
        if (!failed.finished() && failed.record().exit_code != 0) continue;
        return fail_at(Where(call).because(CauseKind::unchecked_error),
                       "This failed, and the program did not stop with an error. " + advice);
    }
}

inline bool is_a_wait(const Call& call) {
    return call.kind == CallKind::synchronize || !call.waited_for.empty();
}

inline void check_none_waits(const std::vector<Call>& calls) {
    for (const Call& call : calls) {
        if (!is_a_wait(call)) continue;
        fail_at(call.location, call.name +
                                   " holds up the host until the device has caught up. "
                                   "Queue the work, and leave the waiting to the streams.");
        return;
    }
}

inline void check_host_never_waits(const Run& ran) {
    check_none_waits(ran.calls());
}
