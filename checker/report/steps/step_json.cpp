#include <fmt/core.h>

#include <bit>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "report/steps/values.hpp"
#include "report/steps/walk.hpp"

namespace warpschool::report {
namespace {

std::string json_string(const std::string& text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// JSON has no number for a NaN, an infinity or a pointer.
std::string json_value(const steps::Recording& all, steps::Type type, std::uint64_t bits) {
    const std::string text = value_text(all, type, bits);
    const bool is_text =
        type.number == steps::Number::pointer || text.ends_with("nan") || text.ends_with("inf");
    return is_text ? json_string(text) : text;
}

void add_list(std::string& out, std::uint32_t lanes, const auto& text_of) {
    for (const char* before = "["; lanes != 0; lanes &= lanes - 1, before = ",")
        (out += before) += text_of(std::countr_zero(lanes));
    out += ']';
}

}  // namespace

// Written as text, since a tree of millions of values would take many times the memory.
std::string steps_json(const Walk& walk, const Selection& selection) {
    const steps::Recording& all = walk.recording;
    std::string out = fmt::format(
        R"({{"format": 1, "kernel": {}, "launch": {}, "block": [{}, {}, {}], "whole": {}, "focus": {}, "steps": [)",
        json_string(walk.launch.kernel), walk.launch_number, walk.block.x, walk.block.y,
        walk.block.z, all.first == 0 && !all.cut_short,
        walk.focus ? fmt::format(R"({{"number": {}, "lane": {}}})",
                                 walk.number_of(walk.focus->step), walk.focus->lane)
                   : "null");
    struct Held {
        steps::Values values{};
        std::uint32_t known = 0;
    };
    std::map<std::pair<std::uint32_t, std::uint32_t>, Held> held;
    const char* before_step = "\n";
    for (std::uint32_t at = 0; at < all.steps.size(); ++at) {
        const steps::Step& step = all.steps[at];
        // Of two variables with one name, the later is the inner one.
        std::map<std::uint32_t, std::map<std::string_view, const steps::Event*>> sets;
        for (const steps::Event& event : events_of(all, at)) {
            if (event.action > steps::Action::carried) continue;
            Held& variable = held[{event.call, event.subject}];
            steps::read_row(all.rows, event.values, event.lanes, variable.values);
            variable.known |= event.lanes;
            if (event.action == steps::Action::set)
                sets[event.call][all.variables[event.subject].name] = &event;
        }
        if (!selection.has(walk, at)) continue;
        out += fmt::format(
            R"({}{{"number": {}, "warp": {}, "call": {}, "file": {}, "line": {}, "lanes": )",
            std::exchange(before_step, ",\n"), walk.number_of(at), step.warp, step.call,
            json_string(walk.line_of(at).file), walk.line_of(at).line);
        add_list(out, step.lanes, [](unsigned lane) { return std::to_string(lane); });
        const auto add_values = [&](std::uint32_t call) {
            out += '{';
            const char* before = "";
            for (const auto& [name, event] : sets[call]) {
                const steps::Variable& declared = all.variables[event->subject];
                const Held& variable = held[{call, event->subject}];
                out += std::exchange(before, ", ") + json_string(declared.name) + ": ";
                add_list(out, step.lanes, [&](unsigned lane) {
                    return (variable.known >> lane & 1) != 0
                               ? json_value(all, declared.type, variable.values[lane])
                               : "null";
                });
            }
            out += '}';
        };
        out += R"(, "values": )";
        add_values(step.call);
        out += R"(, "callers": {)";
        const char* before = "";
        for (const auto& [call, of_call] : sets) {
            if (call == step.call) continue;
            out += fmt::format(R"({}"{}": )", std::exchange(before, ", "), call);
            add_values(call);
        }
        out += "}}";
    }
    return out + "\n]}\n";
}

}  // namespace warpschool::report
