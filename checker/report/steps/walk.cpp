#include "report/steps/walk.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "report/steps/values.hpp"

namespace warpschool::report {
namespace {

constexpr std::uint32_t lanes_in_warp = 32;

Dim3 coordinates_of(std::uint64_t number, Dim3 shape) {
    return {static_cast<std::uint32_t>(number % shape.x),
            static_cast<std::uint32_t>(number / shape.x % shape.y),
            static_cast<std::uint32_t>(number / shape.x / shape.y)};
}

struct Touch {
    StepLane who;
    const steps::Event* event = nullptr;
    std::int64_t offset = 0;
    /// How many barriers and steps its warp had behind it.
    std::uint32_t barriers = 0, steps = 0;
};

/// All that one thread read and wrote on one line.
std::vector<Touch> touches_of(const Walk& walk, std::uint32_t thread, std::uint32_t line) {
    const steps::Recording& all = walk.recording;
    const std::uint32_t lane = thread % lanes_in_warp;
    std::vector<Touch> touches;
    std::uint32_t barriers = 0, steps = 0;
    for (std::uint32_t at = 0; at < all.steps.size(); ++at) {
        if (all.steps[at].warp != thread / lanes_in_warp) continue;
        for (const steps::Event& event : events_of(all, at)) {
            if (!event.is_access() || (event.lanes >> lane & 1) == 0 ||
                walk.line_of(at).line != line)
                continue;
            touches.push_back(
                {{at, lane},
                 &event,
                 static_cast<std::int64_t>(row_of(all, event.offsets, event.lanes)[lane]),
                 barriers,
                 steps});
        }
        barriers += all.steps[at].barrier ? 1 : 0;
        ++steps;
    }
    return touches;
}

std::optional<RacingPair> find_race(const Walk& walk) {
    const std::vector<Witness>& witnesses = walk.finding->witnesses;
    if (witnesses.size() < 2 || place_of(walk.launch, witnesses[1].thread).first != walk.block)
        return std::nullopt;
    const auto touches = [&](const Witness& one) {
        return touches_of(walk, place_of(walk.launch, one.thread).second, one.line);
    };
    std::multimap<std::pair<std::uint32_t, std::int64_t>, Touch> others;
    for (const Touch& other : touches(witnesses[1]))
        others.emplace(std::pair(other.event->subject, other.offset), other);

    // The nearest pair will do for a race with an asynchronous copy, which a barrier does not end.
    std::optional<std::pair<Touch, Touch>> best;
    const auto apart = [](const Touch& one, const Touch& other) {
        return std::max(one.barriers, other.barriers) - std::min(one.barriers, other.barriers);
    };
    for (const Touch& one : touches(witnesses[0])) {
        const auto [first, end] = others.equal_range({one.event->subject, one.offset});
        for (auto entry = first; entry != end; ++entry) {
            const Touch& other = entry->second;
            if (one.event->action == other.event->action &&
                one.event->action != steps::Action::write)
                continue;
            if (!best || apart(one, other) < apart(best->first, best->second)) best = {one, other};
        }
        if (best && apart(best->first, best->second) == 0) break;
    }
    if (!best) return std::nullopt;
    auto [one, other] = *best;
    if (other.steps < one.steps) std::swap(one, other);
    const auto doing = [&](const Touch& touch) {
        return fmt::format("{} {} on line {}, in step {}", thread_text(walk, touch.who),
                           touch.event->action == steps::Action::read ? "reads it" : "writes it",
                           walk.line_of(touch.who.step).line, walk.number_of(touch.who.step));
    };
    return RacingPair{
        one.who, other.who,
        fmt::format("The race is on `{}`: {}, and {}.",
                    element_text(walk.recording.arrays[one.event->subject], one.offset), doing(one),
                    doing(other)),
        apart(one, other) == 0 && walk.finding->cause == CauseKind::missing_barrier};
}

bool is_within(const Ranges& ranges, std::uint32_t number) {
    return ranges.empty() || std::ranges::any_of(ranges, [&](const auto& range) {
               return number >= range.first && number <= range.second;
           });
}

}  // namespace

std::pair<Dim3, std::uint32_t> place_of(const Operation& launch, std::uint32_t thread) {
    const std::uint64_t each = round_up(launch.block.count(), lanes_in_warp);
    return {coordinates_of(thread / each, launch.grid), thread % each};
}

std::string thread_text(const Walk& walk, StepLane who) {
    const std::uint32_t thread = walk.recording.steps[who.step].warp * lanes_in_warp + who.lane;
    return "thread " +
           coordinates_text(coordinates_of(thread, walk.launch.block), walk.launch.block);
}

void find_focus(Walk& walk, const steps::Request& request) {
    const steps::Recording& all = walk.recording;
    if (request.line == 0 || all.interest - all.first >= all.steps.size()) return;
    const auto step = static_cast<std::uint32_t>(all.interest - all.first);
    const std::uint32_t lanes = all.steps[step].lanes, lane = request.thread % lanes_in_warp;
    walk.focus = {step, (lanes >> lane & 1) != 0 ? lane : std::countr_zero(lanes)};
    if (!walk.finding || walk.finding->kind != FindingKind::thread_race) return;
    walk.race = find_race(walk);
    if (!walk.race) return;
    const StepLane first = walk.race->first;
    const bool names_first =
        all.steps[first.step].warp * lanes_in_warp + first.lane == request.thread;
    walk.focus = names_first ? first : walk.race->second;
}

std::vector<std::string> remarks_on(const Walk& walk) {
    const steps::Recording& all = walk.recording;
    std::vector<std::string> remarks;
    if (all.first != 0 || all.cut_short) {
        remarks.push_back(
            fmt::format("The block has too many steps to keep, so only steps {} to {} are here. "
                        "--from N keeps those round step N.",
                        walk.number_of(0), all.first + all.steps.size()));
    }
    if (walk.race) remarks.push_back(walk.race->what);
    if (walk.race && walk.race->lacks_barrier) {
        remarks.push_back(fmt::format(
            "No barrier lies between them. A `__syncthreads()` is missing after line {}, before "
            "line {} is next reached.",
            walk.line_of(walk.race->first.step).line, walk.line_of(walk.race->second.step).line));
    }
    if (walk.finding && walk.finding->kind == FindingKind::thread_race &&
        walk.finding->witnesses.size() > 1) {
        const Dim3 other = place_of(walk.launch, walk.finding->witnesses[1].thread).first;
        if (other != walk.block) {
            remarks.push_back(
                fmt::format("The race's other access is in another block, where no barrier "
                            "reaches. --block {},{},{} records that one.",
                            other.x, other.y, other.z));
        }
    }
    return remarks;
}

std::string summary_of(const Walk& walk) {
    const auto shape = [](Dim3 extents) { return coordinates_text(extents, extents); };
    const Operation& launch = walk.launch;
    return fmt::format("{}<<<{}, {}>>>, launch {}, block {}: {} and {}.", launch.kernel,
                       shape(launch.grid), shape(launch.block), walk.launch_number,
                       coordinates_text(walk.block, launch.grid),
                       counted((launch.block.count() + lanes_in_warp - 1) / lanes_in_warp, "warp"),
                       counted(walk.recording.steps.size(), "step"));
}

bool Selection::has(const Walk& walk, std::uint32_t step) const {
    return is_within(warps, walk.recording.steps[step].warp) &&
           is_within(lines, walk.line_of(step).line);
}

}  // namespace warpschool::report
