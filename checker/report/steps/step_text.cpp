#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

#include "base/text.hpp"
#include "report/steps/values.hpp"
#include "report/steps/walk.hpp"

namespace warpschool::report {
namespace {

using steps::Action;

/// "lanes 0-15, 20"
std::string lanes_text(std::uint32_t lanes) {
    std::vector<std::string> runs;
    for (std::uint64_t left = lanes; left != 0;) {
        const int first = std::countr_zero(left), count = std::countr_one(left >> first);
        runs.push_back(count == 1 ? std::to_string(first)
                                  : fmt::format("{}-{}", first, first + count - 1));
        left &= ~std::uint64_t{0} << (first + count);
    }
    return (std::has_single_bit(lanes) ? "lane " : "lanes ") + joined(runs, ", ");
}

enum class Abridge : std::uint8_t { never, if_even, always };

/// One text if the lanes agree. An abridged list has its first two and its last.
std::string list_text(const steps::Values& values, std::uint32_t lanes, Abridge abridge,
                      const auto& text_of) {
    std::vector<std::uint64_t> own;
    for (; lanes != 0; lanes &= lanes - 1) own.push_back(values[std::countr_zero(lanes)]);
    if (std::ranges::count(own, own[0]) == std::ssize(own)) return text_of(own[0]);
    const auto breaks_step = [&](std::uint64_t one, std::uint64_t next) {
        return next - one != own[1] - own[0];
    };
    const bool is_even = std::ranges::adjacent_find(own, breaks_step) == own.end();
    if (own.size() > 4 && (abridge == Abridge::always || (abridge == Abridge::if_even && is_even)))
        return fmt::format("{} {} ... {}", text_of(own[0]), text_of(own[1]), text_of(own.back()));
    std::string text;
    for (const std::uint64_t value : own) text += (text.empty() ? "" : " ") + text_of(value);
    return text;
}

std::string values_text(const steps::Recording& all, const steps::Event& event, steps::Type type) {
    const bool counts = type.number == steps::Number::integer ||
                        type.number == steps::Number::natural ||
                        type.number == steps::Number::pointer;
    return list_text(row_of(all, event.values, event.lanes), event.lanes,
                     event.action == Action::read && !counts ? Abridge::always
                     : counts                                ? Abridge::if_even
                                                             : Abridge::never,
                     [&](std::uint64_t bits) { return value_text(all, type, bits); });
}

std::string access_text(const steps::Recording& all, const steps::Event& event) {
    const steps::Array& array = all.arrays[event.subject];
    const steps::Values offsets = row_of(all, event.offsets, event.lanes);
    const char* verb = event.action == Action::read     ? "reads"
                       : event.action == Action::write  ? "writes"
                       : event.action == Action::atomic ? "updates"
                                                        : "goes astray at";
    std::string text = fmt::format(
        "{} {}{}", verb, array.name,
        list_text(offsets, event.lanes, Abridge::if_even, [&](std::uint64_t offset) {
            return element_text(array, static_cast<std::int64_t>(offset)).substr(array.name.size());
        }));
    const bool is_junk = event.action == Action::read && event.unwritten == event.lanes;
    if (event.values != steps::none && !is_junk)
        text += " = " + values_text(all, event, array.cell);
    if (event.cost != 0 && !array.shared)
        text += fmt::format(" ({})", counted(event.cost, "sector"));
    if (event.cost > 1 && array.shared)
        text += fmt::format(" ({})", counted(event.cost - 1, "bank conflict"));
    if (event.unwritten != 0 && event.action != Action::write)
        text += ", which nothing had written" +
                (event.unwritten == event.lanes ? "" : " for " + lanes_text(event.unwritten));
    return text;
}

/// Empty for what is not worth a line.
std::string event_text(const steps::Recording& all, const steps::Event& event) {
    std::string text;
    if (event.is_access()) text = access_text(all, event);
    if (event.action == Action::shuffle)
        text = "takes from lanes " + values_text(all, event, {steps::Number::natural, 1});
    if (event.action == Action::set) {
        const steps::Variable& variable = all.variables[event.subject];
        text = variable.name + " = " + values_text(all, event, variable.type);
    }
    return text.empty() || event.lanes == all.steps[event.step].lanes
               ? text
               : lanes_text(event.lanes) + ": " + text;
}

std::string_view code_at(const Walk& walk, const Location& line) {
    const auto file = std::ranges::find(walk.sources, line.file, &runner::SourceFile::name);
    if (file == walk.sources.end()) return {};
    const std::vector<std::string_view> lines = lines_of(file->text);
    return line.line - 1 < lines.size() ? trimmed(lines[line.line - 1]) : std::string_view();
}

std::string step_text(const Style& style, const Walk& walk, std::uint32_t at) {
    constexpr std::size_t most_events = 12;
    const steps::Recording& all = walk.recording;
    const steps::Step& step = all.steps[at];
    const steps::Call& call = all.calls[step.call];
    const Location& line = walk.line_of(at);
    std::string head = fmt::format("step {}   warp {}   {}:{}   {}", walk.number_of(at), step.warp,
                                   printable(line.file), line.line, lanes_text(step.lanes));
    if (call.caller != steps::none && call.stack_bytes != 0)
        head += fmt::format("   stack {} of {} bytes", call.stack_bytes, all.stack_limit);
    std::string text = style.bold(head) + "\n    | " + printable(code_at(walk, line)) + "\n";
    std::size_t count = 0;
    for (const steps::Event& event : events_of(all, at)) {
        const std::string words = event_text(all, event);
        if (!words.empty() && count++ < most_events)
            text += "    " + wrapped(printable(words), 6).substr(6);
    }
    if (count > most_events) text += fmt::format("    and {} more\n", count - most_events);
    if (step.barrier) text += "    waits at the barrier\n";
    if (walk.focus && walk.focus->step == at)
        text += style.bad(fmt::format("    ^ Look here, at lane {}, which is {}.", walk.focus->lane,
                                      thread_text(walk, *walk.focus))) +
                "\n";
    return text;
}

std::string nothing_selected(const Walk& walk) {
    std::set<std::uint32_t> lines;
    for (std::uint32_t at = 0; at < walk.recording.steps.size(); ++at)
        lines.insert(walk.line_of(at).line);
    std::string listed;
    for (const std::uint32_t line : lines)
        listed += (listed.empty() ? "" : ", ") + std::to_string(line);
    return "\n" + wrapped(fmt::format("No step fits. The warps are 0 to {}, and the steps {} to "
                                      "{}. The lines that ran are {}.",
                                      (walk.launch.block.count() - 1) / 32, walk.number_of(0),
                                      walk.number_of(walk.recording.steps.size() - 1), listed),
                          0);
}

}  // namespace

std::string steps_heading(const Walk& walk) {
    std::string text = wrapped(printable(summary_of(walk)), 0);
    if (!walk.note.empty()) text += wrapped(printable(walk.note), 0);
    if (!walk.wrong_value.empty()) text += "\n" + wrapped(printable(walk.wrong_value), 2);
    return text;
}

std::string steps_text(const Style& style, const Walk& walk, Selection selection) {
    const steps::Recording& all = walk.recording;
    std::string text;
    for (const std::string& remark : remarks_on(walk)) text += "\n" + wrapped(printable(remark), 0);
    const bool leads_to_focus =
        walk.focus && selection.from == 0 && selection.lines.empty() && selection.warps.empty();
    if (leads_to_focus)
        selection.warps = {{all.steps[walk.focus->step].warp, all.steps[walk.focus->step].warp}};
    std::vector<std::uint32_t> chosen;
    for (std::uint32_t at = 0; at < all.steps.size(); ++at) {
        if (selection.has(walk, at) && walk.number_of(at) >= selection.from) chosen.push_back(at);
    }
    if (chosen.empty()) return text + nothing_selected(walk);

    std::size_t end = std::min<std::size_t>(selection.count, chosen.size());
    if (leads_to_focus) end = std::ranges::find(chosen, walk.focus->step) - chosen.begin() + 1;
    std::vector<std::uint32_t> shown(
        chosen.begin() + (end - std::min<std::size_t>(end, selection.count)), chosen.begin() + end);
    const std::size_t left_out = all.steps.size() - shown.size();
    if (leads_to_focus && walk.race) {
        for (const StepLane side : {walk.race->first, walk.race->second}) {
            if (std::ranges::count(shown, side.step) == 0) shown.push_back(side.step);
        }
    }
    for (const std::uint32_t at : shown) text += "\n" + step_text(style, walk, at);
    if (leads_to_focus && left_out != 0)
        text += "\n" + wrapped(
                           "Those are the steps that lead up to it. --warp, --line, --from and "
                           "--steps choose others.",
                           0);
    if (!leads_to_focus && end < chosen.size())
        text +=
            "\n" +
            wrapped(
                fmt::format(
                    "There {} {} more. --from {} goes on, and --warp and --line narrow them down.",
                    chosen.size() - end == 1 ? "is" : "are", chosen.size() - end,
                    walk.number_of(chosen[end])),
                0);
    return text;
}

}  // namespace warpschool::report
