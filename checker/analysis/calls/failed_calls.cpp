#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "analysis/calls/call_mistakes.hpp"
#include "record/cuda_errors.hpp"

namespace warpschool::analysis {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
    return std::ranges::find(choices, text) != choices.end();
}

/// `(void)` in front says that the result is dropped on purpose.
bool stands_alone(const WrittenCall& call) {
    const Tokens before = call.before;
    if (before.size() < 3 || call.after.empty() || call.after.front().text != ";") return false;
    if (before.back().text == ")") return before[before.size() - 2].text != "void";
    return is_one_of(before.back().text, {";", "{", "}", "else", "do"});
}

/// Whether the variable that takes the result is never mentioned again, or is next overwritten.
bool is_never_read(const WrittenCall& call) {
    const std::string_view name = call.assigned_to();
    if (name.empty() || call.after.empty() || call.after.front().text != ";") return false;
    const auto next = std::ranges::find(call.after, name, &SourceToken::text);
    const bool declared_here =
        call.before.size() > 2 && is_one_of(call.before[call.before.size() - 3].text,
                                            {"cudaError_t", "cudaError", "cublasStatus_t", "auto"});
    if (next == call.after.end()) return declared_here;
    return next + 1 != call.after.end() && next[1].text == "=" && next[-1].text == ";" &&
           !mentions({call.after.begin(), next}, "}");
}

bool is_dropped(const Call& call, WrittenCode& code) {
    const std::optional<WrittenCall> written = code.find(call);
    return written && (stands_alone(*written) || is_never_read(*written));
}

/// Whether it failed for a reason of its own. A query's "not ready" is an answer, and the other
/// errors here follow from a fault or a capture's breach, which has its own finding.
bool failed_itself(const Call& call) {
    if (call.result.empty() || call.result == "cudaSuccess" || call.location.provided) return false;
    if (call.kind == CallKind::last_error || call.inside_callback != no_id) return false;
    if (call.result == "cudaErrorNotReady") return call.kind == CallKind::elapsed_time;
    return !call.result.starts_with("cudaErrorStreamCapture") &&
           call.result != "cudaErrorCapturedEvent" && !is_fault(error_named(call.result));
}

bool has_library_status(const Call& call) {
    return call.result.starts_with("CUBLAS_");
}

FailureCause cause_of(const Call& call, const Record& record) {
    const auto known = std::ranges::find(record.failure_causes, call.id, &FailureCause::call);
    if (known != record.failure_causes.end()) return *known;
    if (call.result == "cudaErrorCudartUnloading") {
        return {.cause =
                    "it came after main had ended, when the CUDA runtime had shut down. That "
                    "is when a global or static object's destructor runs",
                .fix =
                    "Make the object a local variable of main, or release what it holds before "
                    "main returns."};
    }
    if (call.result == "cudaErrorNotReady") {
        return {.cause = "the work before its events had not finished, so it gave no time",
                .fix = "Call cudaEventSynchronize on the second event first."};
    }
    return {};
}

/// "cudaMalloc failed with cudaErrorX (its text), because ..."
std::string failure_of(const Call& call, const FailureCause& why) {
    const std::string text = has_library_status(call)
                                 ? ""
                                 : fmt::format(" ({})", error_string(error_named(call.result)));
    return fmt::format("{} failed with {}{}{}{}.",
                       call.kind == CallKind::launch ? "This launch" : call.name, call.result, text,
                       why.cause.empty() ? "" : ", because ", why.cause);
}

bool has_own_finding(const Call& call, const Record& record) {
    return std::ranges::any_of(record.findings, [&](const Finding& finding) {
        return finding.kind != FindingKind::leak && !finding.locations.empty() &&
               finding.locations.front().line == call.location.line &&
               finding.locations.front().file == call.location.file;
    });
}

Finding ignored(const Call& call, const Record& record, const Call* seen_late) {
    const FailureCause why = cause_of(call, record);
    Finding finding{.kind = FindingKind::ignored_error,
                    .severity = Severity::note,
                    .message = failure_of(call, why) + " Nothing looks at what it returned.",
                    .locations = {call.location},
                    .fix = why.fix};
    if (seen_late == nullptr) return finding;
    finding.message += fmt::format(" {} gives this error later, where it seems to be a launch's.",
                                   seen_late->name);
    finding.locations.push_back(labelled(seen_late->location, "it shows here"));
    return finding;
}

/// The failure that a program ended on, with nothing after it but tidying up.
const Call* last_straw(const Record& record) {
    if (record.exit_code == 0 || has_error(record.findings, FindingKind::timeout)) return nullptr;
    for (auto call = record.trace.calls.rbegin(); call != record.trace.calls.rend(); ++call) {
        if (failed_itself(*call)) return &*call;
        constexpr std::array tidying{CallKind::free, CallKind::destroy_stream, CallKind::reset,
                                     CallKind::destroy_event, CallKind::last_error};
        if (std::ranges::count(tidying, call->kind) == 0 && call->name != "cublasDestroy") break;
    }
    return nullptr;
}

}  // namespace

std::vector<Finding> failed_calls(const Record& record, WrittenCode& code) {
    struct Unseen {
        const Call* call = nullptr;
        bool launched_since = false;
    };
    // For each thread, the dropped error that cudaGetLastError could still give.
    std::map<Id, Unseen> unseen;
    std::map<std::pair<std::string, std::uint32_t>, bool> drops;
    std::vector<Finding> findings;
    const auto drops_result = [&](const Call& call) {
        const auto [known, added] = drops.try_emplace({call.location.file, call.location.line});
        if (added) known->second = is_dropped(call, code) && !has_own_finding(call, record);
        return known->second;
    };
    for (const Call& call : record.trace.calls) {
        Unseen& own = unseen[call.thread];
        own.launched_since |= call.kind == CallKind::launch;
        if (call.kind == CallKind::last_error && own.call != nullptr) {
            if (own.launched_since) fold_into(findings, ignored(*own.call, record, &call));
            own = {};
        }
        if (!failed_itself(call) || !drops_result(call)) continue;
        // cudaGetLastError knows nothing of these.
        if (has_library_status(call)) {
            fold_into(findings, ignored(call, record, nullptr));
            continue;
        }
        if (own.call != nullptr) fold_into(findings, ignored(*own.call, record, nullptr));
        own = {&call};
        // It does not become the last error, so nothing can show it later.
        if (call.result == "cudaErrorNotReady")
            fold_into(findings, ignored(*std::exchange(own.call, nullptr), record, nullptr));
    }
    for (const auto& [thread, own] : unseen) {
        if (own.call != nullptr) fold_into(findings, ignored(*own.call, record, nullptr));
    }

    const Call* last = last_straw(record);
    if (last == nullptr || drops_result(*last) || has_own_finding(*last, record)) return findings;
    // "Out of memory" says enough, unless the size was negative.
    if (last->result == "cudaErrorMemoryAllocation" && static_cast<std::int64_t>(last->bytes) >= 0)
        return findings;
    if (const FailureCause why = cause_of(*last, record); !why.cause.empty()) {
        findings.push_back(
            {.kind = FindingKind::crash,
             .severity = Severity::note,
             .message = fmt::format("The program ended with status {} after this. {}",
                                    record.exit_code, failure_of(*last, why)),
             .locations = {last->location},
             .fix = why.fix});
    }
    return findings;
}

}  // namespace warpschool::analysis
