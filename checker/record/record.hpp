#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "record/finding.hpp"
#include "record/inquiry.hpp"
#include "record/trace.hpp"

namespace warpschool {

namespace steps {
struct Recording;
}

enum class Device : std::uint8_t { sim, gpu };

constexpr std::string_view name_of(Device device) {
    return device == Device::sim ? "sim" : "gpu";
}

/// The host memory that one place in the program has taken from malloc or new, itself or through
/// the C++ library. What the C library keeps for itself, such as a FILE, is left out.
struct HeapUse {
    Location location;
    /// Not freed yet.
    std::uint64_t blocks = 0, bytes = 0;
    /// The most that it has held at once.
    std::uint64_t peak_bytes = 0;
    /// Of `bytes`, those that no pointer leads to from the program's static variables.
    std::uint64_t lost_bytes = 0;
};

/// A value that an exercise's `main` handed back. A name may come any number of times.
struct Result {
    std::string name;
    std::string bytes;
    /// How many calls had begun by then, which places it in the trace.
    Id calls_before = 0;
    /// The callback operation that handed it back.
    Id inside_callback = no_id;
    /// The heap at that moment, if Setup::heap_watched_at names this result. Simulated device only.
    std::vector<HeapUse> heap;
    /// Who handed it back. It has only frames: Symbols::locate leaves it until it is wanted.
    Location given_at;
};

/// Why the simulated device refused a call, where no finding says so.
struct FailureCause {
    Id call = no_id;
    /// Follows "because".
    std::string cause;
    /// Whole sentences, or empty.
    std::string fix;
};

/// The program read one of the host's clocks. Only the first few in a row, between two of a
/// thread's calls, are kept, and only some thousands in all.
struct ClockRead {
    Location location;
    /// Equal for reads at one place, reached through the same functions.
    std::uint64_t site = 0;
    /// Tells the threads apart, and counts each one's reads from 1.
    std::uint32_t reader = 0, number = 0;
    /// The thread's latest call.
    Id last_call = no_id;
};

/// All that one run of a program left behind.
struct Record {
    Device device = Device::sim;
    Trace trace;
    /// Causes come before their consequences.
    std::vector<Finding> findings;
    std::vector<Result> results;
    std::vector<FailureCause> failure_causes;
    std::vector<ClockRead> clock_reads;
    /// As a shell gives it: 128 plus the signal for a program that was killed.
    int exit_code = 0;
    /// What the program printed, where that was captured. No mark depends on it.
    std::string output;
    /// The call of `exit`, if that ended an exercise's program before its `main` had finished.
    Location exited_at;
    /// The answer to Setup::question.
    std::vector<inquiry::Clue> clues;
    /// The answer to Setup::stepping.
    std::shared_ptr<steps::Recording> steps;
};

}  // namespace warpschool
