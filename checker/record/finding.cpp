#include "record/finding.hpp"

#include <algorithm>
#include <array>

namespace warpschool {
namespace {

constexpr auto kind_names = std::to_array<std::string_view>({
    "compile-error",
    "crash",
    "timeout",
    "unsupported",
    "invalid-launch",
    "invalid-copy",
    "invalid-handle",
    "out-of-bounds",
    "misaligned-access",
    "uninitialized-read",
    "host-pointer-on-device",
    "device-pointer-on-host",
    "use-after-free",
    "thread-race",
    "stream-race",
    "host-race",
    "barrier-divergence",
    "stack-overflow",
    "leak",
    "call-in-callback",
    "dangling-callback-data",
    "no-overlap",
    "ignored-error",
    "unfinished-work",
    "timing-without-wait",
    "suspicious-memset",
    "compile-warning",
    "invalid-capture",
    "restrict-alias",
    "index-overflow",
});
static_assert(kind_names.size() == static_cast<std::size_t>(last_finding_kind) + 1);

constexpr auto cause_names = std::to_array<std::string_view>({"",
                                                              "missing-barrier",
                                                              "lost-update",
                                                              "same-element",
                                                              "between-blocks",
                                                              "missing-fence",
                                                              "plain-beside-atomic",
                                                              "read-only-cache",
                                                              "early-return",
                                                              "too-few-blocks",
                                                              "swapped-grid",
                                                              "guard",
                                                              "wrong-copy",
                                                              "not-cleared",
                                                              "second-call",
                                                              "growth",
                                                              "serial-work",
                                                              "unchecked-error",
                                                              "unset-variable",
                                                              "unwritten-shared",
                                                              "skipped-barrier",
                                                              "child-grid"});
static_assert(cause_names.size() == static_cast<std::size_t>(last_cause_kind) + 1);

bool same_line(const Location& a, const Location& b) {
    return a.line == b.line && a.file == b.file && a.frames == b.frames;
}

/// A stream race shows only once both sides have run, by when one may have come too early or late.
bool explains(const Finding& cause, const Finding& effect) {
    if (cause.kind != FindingKind::stream_race || effect.locations.empty()) return false;
    if (effect.kind != FindingKind::uninitialized_read &&
        effect.kind != FindingKind::use_after_free) {
        return false;
    }
    return std::any_of(cause.locations.begin(), cause.locations.end(), [&](const Location& place) {
        return same_line(place, effect.locations[0]);
    });
}

}  // namespace

std::string_view name_of(FindingKind kind) {
    return kind_names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Severity severity) {
    return severity == Severity::error ? "error" : "note";
}

std::optional<FindingKind> finding_kind_named(std::string_view name) {
    const auto* found = std::find(kind_names.begin(), kind_names.end(), name);
    if (found == kind_names.end()) return std::nullopt;
    return static_cast<FindingKind>(found - kind_names.begin());
}

std::string_view name_of(CauseKind cause) {
    return cause_names.at(static_cast<std::size_t>(cause));
}

std::optional<CauseKind> cause_kind_named(std::string_view name) {
    const auto* found = std::find(cause_names.begin() + 1, cause_names.end(), name);
    if (found == cause_names.end()) return std::nullopt;
    return static_cast<CauseKind>(found - cause_names.begin());
}

std::vector<FindingKind> all_finding_kinds() {
    std::vector<FindingKind> kinds(kind_names.size());
    for (std::size_t i = 0; i < kinds.size(); ++i) kinds[i] = static_cast<FindingKind>(i);
    return kinds;
}

Location labelled(Location location, std::string label) {
    location.label = std::move(label);
    return location;
}

bool same_mistake(const Finding& a, const Finding& b) {
    if (a.kind != b.kind || a.severity != b.severity) return false;
    if (a.locations.empty() && b.locations.empty()) return a.message == b.message;
    return std::is_permutation(a.locations.begin(), a.locations.end(), b.locations.begin(),
                               b.locations.end(), same_line);
}

void fold_into(std::vector<Finding>& findings, Finding finding) {
    for (Finding& earlier : findings) {
        if (same_mistake(earlier, finding)) {
            earlier.count += finding.count;
            return;
        }
    }
    const auto effect = std::find_if(findings.begin(), findings.end(), [&](const Finding& earlier) {
        return explains(finding, earlier);
    });
    findings.insert(effect, std::move(finding));
}

const Finding* first_in_kernel(const std::vector<Finding>& findings) {
    const auto found = std::ranges::find_if(findings, [](const Finding& finding) {
        return finding.severity == Severity::error && finding.operation >= 0 &&
               !finding.witnesses.empty();
    });
    return found == findings.end() ? nullptr : &*found;
}

bool has_error(const std::vector<Finding>& findings) {
    return std::any_of(findings.begin(), findings.end(),
                       [](const Finding& finding) { return finding.severity == Severity::error; });
}

bool has_error(const std::vector<Finding>& findings, FindingKind kind) {
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
        return finding.kind == kind && finding.severity == Severity::error;
    });
}

}  // namespace warpschool
