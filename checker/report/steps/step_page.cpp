#include <resolv.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/page/prose.hpp"
#include "report/steps/values.hpp"
#include "report/steps/walk.hpp"

namespace warpschool::report {
namespace {

/// The long lists, as recording.js reads them. A number takes 7 bits a byte, lowest first. An index
/// that may be `none` has 1 added, and a mask is inverted, so that the usual ones take one byte.
std::string packed_lists(const steps::Recording& all) {
    std::string bytes;
    const auto put = [&](std::initializer_list<std::uint32_t> numbers) {
        for (std::uint32_t number : numbers) {
            for (; number >= 128; number >>= 7) bytes += static_cast<char>(number | 128);
            bytes += static_cast<char>(number);
        }
    };
    for (const std::size_t count : {all.calls.size(), all.steps.size(), all.events.size()})
        put({static_cast<std::uint32_t>(count)});
    for (const steps::Call& call : all.calls)
        put({call.caller + 1, call.called_at + 1, call.scope, call.stack_bytes});
    for (std::uint32_t at = 0; at < all.steps.size(); ++at) {
        const steps::Step& step = all.steps[at];
        const std::span<const steps::Event> events = events_of(all, at);
        put({2 * step.warp + (step.barrier ? 1 : 0), ~step.lanes, step.line, step.call, step.scope,
             static_cast<std::uint32_t>(events.size())});
        for (const steps::Event& event : events) {
            put({static_cast<std::uint32_t>(event.action), event.subject, ~event.lanes});
            if (event.action != steps::Action::used) put({event.values + 1});
            if (event.action <= steps::Action::used) put({event.call});
            if (event.is_access()) put({event.offsets, event.bytes, event.unwritten, event.cost});
        }
    }
    bytes += all.rows;
    std::string text(bytes.size() / 3 * 4 + 8, '\0');
    text.resize(b64_ntop(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                         text.data(), text.size()));
    return text;
}

std::string short_lists(const Walk& walk, const std::vector<const runner::SourceFile*>& files) {
    using Json = nlohmann::json;
    const steps::Recording& all = walk.recording;
    const auto index = [](std::uint32_t one) { return static_cast<std::int32_t>(one); };
    const auto type = [](steps::Type one) {
        return Json{{"number", one.number}, {"bytes", one.bytes}};
    };
    const auto who = [](StepLane one) { return Json{{"step", one.step}, {"lane", one.lane}}; };
    const Dim3 shape = walk.launch.block;
    Json lists{{"first", all.first},
               {"stackLimit", all.stack_limit},
               {"shape", {shape.x, shape.y, shape.z}},
               {"focus", nullptr},
               {"race", Json::array()}};
    for (const char* name : {"lines", "scopes", "variables", "arrays"}) lists[name] = Json::array();
    if (walk.focus) lists["focus"] = who(*walk.focus);
    if (walk.race) lists["race"] = Json::array({who(walk.race->first), who(walk.race->second)});
    for (const Location& line : all.lines) {
        const auto file =
            std::ranges::find(files, line.file, &runner::SourceFile::name) - files.begin();
        lists["lines"].push_back(
            {{"id", "file" + std::to_string(file) + "-" + std::to_string(line.line)},
             {"number", line.line}});
    }
    for (const steps::Scope& scope : all.scopes)
        lists["scopes"].push_back({{"parent", index(scope.parent)},
                                   {"name", scope.function},
                                   {"calledAt", index(scope.called_at)}});
    for (const steps::Variable& one : all.variables)
        lists["variables"].push_back({{"name", one.name},
                                      {"typeName", one.type_name},
                                      {"type", type(one.type)},
                                      {"scope", one.scope},
                                      {"hidden", one.hidden}});
    for (const steps::Array& one : all.arrays)
        lists["arrays"].push_back({{"name", one.name},
                                   {"shared", one.shared},
                                   {"address", std::to_string(one.address)},
                                   {"bytes", one.bytes},
                                   {"cell", type(one.cell)},
                                   {"columns", one.columns}});
    return lists.dump(-1, ' ', false, Json::error_handler_t::replace);
}

LineRemarks remarks_for(const Walk& walk, const runner::SourceFile& file) {
    LineRemarks remarks;
    if (!walk.finding) return remarks;
    for (const Location& place : walk.finding->locations) {
        if (place.file == file.name && !place.label.empty())
            remarks[place.line].insert(place.label);
    }
    if (walk.race && walk.race->lacks_barrier) {
        const Location& before = walk.line_of(walk.race->first.step);
        if (before.file == file.name)
            remarks[before.line].insert("↳ a barrier is missing after this line");
    }
    return remarks;
}

}  // namespace

std::string steps_page(const Walk& walk) {
    std::vector<const runner::SourceFile*> files;
    for (const runner::SourceFile& file : walk.sources) {
        if (std::ranges::count(walk.recording.lines, file.name, &Location::file) != 0)
            files.push_back(&file);
    }
    return filled_page("step_page.html", [&](PageData page) {
        page.set("title", "Steps of " + walk.title)
            .set("summary", summary_of(walk))
            .set("lists", short_lists(walk, files))
            .set("packed", packed_lists(walk.recording));
        add_paragraph(page, walk.note, "quiet");
        if (walk.finding)
            add_paragraph(page,
                          std::string(name_of(walk.finding->kind)) + ": " + walk.finding->message,
                          "error");
        add_paragraph(page, walk.wrong_value, "error");
        for (const std::string& remark : remarks_on(walk)) add_paragraph(page, remark, "note");
        for (std::size_t at = 0; at < files.size(); ++at)
            add_source(page, *files[at], "file" + std::to_string(at),
                       remarks_for(walk, *files[at]));
    });
}

}  // namespace warpschool::report
