#pragma once

// What `step` shows: one block's recording with its source and its point of interest, as text, as
// JSON and as a page.

#include <optional>

#include "record/steps.hpp"
#include "report/terminal/style.hpp"
#include "runner/compile/source_file.hpp"

namespace warpschool::report {

/// One lane at one of the recording's steps.
struct StepLane {
    std::uint32_t step = 0, lane = 0;
};

/// Two accesses to the same bytes. The first comes earlier in its own warp's run.
struct RacingPair {
    StepLane first, second;
    std::string what;
    /// Both lie between the same two of the block's barriers, and a further one would part them.
    bool lacks_barrier = false;
};

struct Walk {
    std::string title, note;
    std::vector<runner::SourceFile> sources;
    Operation launch;
    /// Among the launches of its kernel, from 1.
    std::size_t launch_number = 0;
    Dim3 block;
    steps::Recording recording;

    /// At most one of these is why the block was chosen.
    std::optional<Finding> finding;
    std::string wrong_value;
    /// Where to open it, if there is such a reason.
    std::optional<StepLane> focus;
    std::optional<RacingPair> race;

    [[nodiscard]] const Location& line_of(std::uint32_t step) const {
        return recording.lines[recording.steps[step].line];
    }
    /// As the reader counts: from 1, at the block's start.
    [[nodiscard]] std::uint64_t number_of(std::uint32_t step) const {
        return recording.first + step + 1;
    }
};

/// The block of a Witness's thread, and its number within that.
std::pair<Dim3, std::uint32_t> place_of(const Operation& launch, std::uint32_t thread);

/// "thread (3, 1)"
std::string thread_text(const Walk& walk, StepLane who);

/// Fills in `focus` and `race`.
void find_focus(Walk& walk, const steps::Request& request);
/// What a reader must know of the recording's limits and of the race, as whole sentences.
std::vector<std::string> remarks_on(const Walk& walk);
/// "reverse<<<1, 256>>>, launch 1, block 0: 8 warps and 40 steps."
std::string summary_of(const Walk& walk);

/// Both ends are included. No range at all stands for everything.
using Ranges = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

struct Selection {
    Ranges lines, warps;
    /// For text: the first step, or 0 to end just after the focus; and how many.
    std::uint64_t from = 0, count = 0;

    [[nodiscard]] bool has(const Walk& walk, std::uint32_t step) const;
};

std::string steps_heading(const Walk& walk);
std::string steps_text(const Style& style, const Walk& walk, Selection selection);
std::string steps_json(const Walk& walk, const Selection& selection);
std::string steps_page(const Walk& walk);

}  // namespace warpschool::report
