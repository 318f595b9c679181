#pragma once

// One block's run, a source line of one warp at a time, for `step`. Lists refer to each other by
// index.

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "record/trace.hpp"

namespace warpschool::steps {

inline constexpr std::uint32_t none = ~0U;
/// A recording keeps no more than this. docs/step.md gives these figures too.
inline constexpr std::uint32_t most_steps = 200'000, most_bytes = 14'000'000;
/// Of one local array or structure.
inline constexpr std::uint32_t most_parts = 64;

/// What to record.
struct Request {
    Id operation = no_id;
    Dim3 block;
    /// The steps before this one are counted, and not kept.
    std::uint64_t first = 0;
    /// The point of interest, if `line` is not 0: where this thread of the block meets a finding of
    /// this kind, or else first comes to that line.
    std::uint32_t thread = 0, line = 0;
    bool has_finding = false;
    FindingKind finding = FindingKind::crash;
    /// The launch's other blocks are not run.
    bool alone = false;
};

enum class Number : std::uint8_t { unknown, boolean, integer, natural, real, bfloat, pointer };

struct Type {
    Number number = Number::unknown;
    std::uint8_t bytes = 0;
};

/// A function's body, a call inlined into it, or a block within either.
struct Scope {
    std::uint32_t parent = none;
    /// Empty for a block.
    std::string function;
    /// For an inlined call, the line that made it.
    std::uint32_t called_at = none;
};

/// A scalar variable, or one part of an array or a structure, such as "p.x".
struct Variable {
    std::string name, type_name;
    Type type;
    std::uint32_t scope = 0;
    /// Why it has no values, if it has none: "it is a union".
    std::string hidden;
};

/// An array in shared or global memory.
struct Array {
    std::string name;
    bool shared = false;
    std::uint64_t address = 0, bytes = 0;
    /// Of its cells. It is unknown for an array that is only pointed to, by a `void*`.
    Type cell;
    /// The cells in a row, if it was declared with rows.
    std::uint32_t columns = 0;
};

/// One call of a function by some lanes of a warp.
struct Call {
    std::uint32_t caller = none, called_at = none;
    /// The function's.
    std::uint32_t scope = 0;
    /// This call's and its callers', by the optimised build's frames.
    std::uint32_t stack_bytes = 0;
};

struct Step {
    std::uint32_t warp = 0, lanes = 0, line = 0, call = 0, scope = 0;
    bool barrier = false;
};

enum class Action : std::uint8_t {
    /// These three have a variable for their subject. `carried` is a value from before the first
    /// step.
    set,
    carried,
    used,
    /// These have an array. `missed` went outside it, or the array had been freed.
    read,
    write,
    atomic,
    missed,
    /// `values` has the lane that each lane took from.
    shuffle,
};

struct Event {
    std::uint32_t step = 0;
    Action action = Action::set;
    std::uint32_t subject = 0, lanes = 0;
    /// Rows, or `none`. An atomic's values are what it left.
    std::uint32_t values = none, offsets = none;
    /// For a variable, whose it is.
    std::uint32_t call = 0;
    /// For an access: each lane's bytes; the lanes whose bytes nothing had written; and on the
    /// first event of a request, its sectors, or one more than its bank conflicts.
    std::uint32_t bytes = 0, unwritten = 0, cost = 0;

    [[nodiscard]] bool is_access() const {
        return action >= Action::read && action <= Action::missed;
    }
};

struct Recording {
    /// `lines` have only their files and numbers.
    std::vector<Location> lines;
    std::vector<Scope> scopes;
    std::vector<Variable> variables;
    std::vector<Array> arrays;
    std::vector<Call> calls;
    std::vector<Step> steps;
    /// In the order of their steps.
    std::vector<Event> events;
    /// See RowWriter.
    std::string rows;

    /// Counted from the block's start: the first step that is kept, and the point of interest.
    std::uint64_t first = 0, interest = 0;
    /// The block went on after the last step.
    bool cut_short = false;
    std::uint64_t stack_limit = 0;
};

/// A value for each lane of a warp.
using Values = std::array<std::uint64_t, 32>;

/// A row holds the values of some lanes, lowest lane first, and is known by where it starts. Its
/// first byte is a value's width. With 128 added, only a first value and a difference follow.
class RowWriter {
public:
    explicit RowWriter(std::string& rows) : rows_(rows) {}

    std::uint32_t add(const Values& values, std::uint32_t lanes, unsigned width);

private:
    std::string& rows_;
    std::unordered_map<std::size_t, std::uint32_t> by_hash_;
};

/// Fills in `lanes`, and leaves the others alone.
void read_row(const std::string& rows, std::uint32_t row, std::uint32_t lanes, Values& values);

/// Whether every index and every row lies within its list.
bool is_sound(const Recording& recording);

}  // namespace warpschool::steps
