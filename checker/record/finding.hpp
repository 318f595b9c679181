#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpschool {

/// Records store these by number, so a new kind goes at the end.
enum class FindingKind : std::uint8_t {
    compile_error,
    crash,
    timeout,
    unsupported,
    invalid_launch,
    invalid_copy,
    invalid_handle,
    out_of_bounds,
    misaligned_access,
    uninitialized_read,
    host_pointer_on_device,
    device_pointer_on_host,
    use_after_free,
    thread_race,
    stream_race,
    host_race,
    barrier_divergence,
    stack_overflow,
    leak,
    call_in_callback,
    dangling_callback_data,
    no_overlap,
    ignored_error,
    unfinished_work,
    timing_without_wait,
    suspicious_memset,
    compile_warning,
    invalid_capture,
    restrict_alias,
    index_overflow,
};
constexpr FindingKind last_finding_kind = FindingKind::index_overflow;

/// What lies behind a finding or a failed check, where that is known better than its kind tells. It
/// chooses the heading to read.
enum class CauseKind : std::uint8_t {
    unknown,
    // Of races between a kernel's threads.
    missing_barrier,
    lost_update,
    same_element,
    between_blocks,
    missing_fence,
    plain_beside_atomic,
    read_only_cache,
    early_return,
    // Of wrong values.
    too_few_blocks,
    swapped_grid,
    guard,
    wrong_copy,
    not_cleared,
    // Of checks that many exercises have.
    second_call,
    growth,
    serial_work,
    unchecked_error,
    // Of reads of what nothing wrote.
    unset_variable,
    unwritten_shared,
    // Of threads that do not meet.
    skipped_barrier,
    // Of any mistake with a launch from a kernel.
    child_grid,
};
constexpr CauseKind last_cause_kind = CauseKind::child_grid;

enum class Severity : std::uint8_t { error, note };

/// A line of source. Device code knows `file` and `line` from its PTX. Host code knows only
/// `frames`, from which the runner fills in the rest once the program has ended.
struct Location {
    std::string file;
    std::uint32_t line = 0;
    /// What happened here, in a few words: "written by thread 3 of block 0", "on stream 2".
    std::string label;
    /// Return addresses, innermost first.
    std::vector<std::uint64_t> frames;
    /// True where the learner's code had no part in it: the exercise's own `main` did this.
    bool provided = false;
    /// For host code, the lines of the same file through which it was called, innermost first.
    std::vector<std::uint32_t> callers;

    bool operator==(const Location&) const = default;
};

Location labelled(Location location, std::string label);

/// A thread of a launch that a finding names, and the line that it was on.
struct Witness {
    /// Counted through the grid, with a whole number of warps for each block.
    std::uint32_t thread = 0, line = 0;

    bool operator==(const Witness&) const = default;
};

/// One mistake. The lesson that teaches it follows from its cause, or else its kind.
struct Finding {
    FindingKind kind = FindingKind::crash;
    Severity severity = Severity::error;
    /// What happened, in whole sentences that a beginner can read.
    std::string message;
    /// The line to change first, then the other side of a race or the allocation concerned.
    std::vector<Location> locations;
    /// How many repeats were folded into this one.
    std::uint64_t count = 1;
    /// What fixes this case, where the usual fix for its kind would mislead.
    std::string fix;
    CauseKind cause = CauseKind::unknown;
    /// For a mistake within a kernel: its operation in the trace, and the threads of its locations.
    std::int32_t operation = -1;
    std::vector<Witness> witnesses;

    bool operator==(const Finding&) const = default;
};

/// The name in JSON and on the command line, such as "stream-race".
std::string_view name_of(FindingKind kind);
std::string_view name_of(Severity severity);
std::optional<FindingKind> finding_kind_named(std::string_view name);
std::vector<FindingKind> all_finding_kinds();
/// The name in a manifest and in JSON, such as "missing-fence". Empty for `unknown`.
std::string_view name_of(CauseKind cause);
std::optional<CauseKind> cause_kind_named(std::string_view name);

/// Whether two findings are of the same kind at the same lines.
bool same_mistake(const Finding& a, const Finding& b);
/// Appends `finding`, or adds its count to an earlier one for the same mistake.
void fold_into(std::vector<Finding>& findings, Finding finding);

/// The first error that names a thread of a launch, or null.
const Finding* first_in_kernel(const std::vector<Finding>& findings);
bool has_error(const std::vector<Finding>& findings);
bool has_error(const std::vector<Finding>& findings, FindingKind kind);

}  // namespace warpschool
