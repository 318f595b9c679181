#include "grading/marks.hpp"

#include <algorithm>
#include <array>

#include "record/codec.hpp"

namespace warpschool::runner {
void fields(auto& io, wire::Is<SourceFile> auto& v) {
    io(v.name, v.text);
}
}  // namespace warpschool::runner

namespace warpschool::grading {

constexpr auto last(Status /*type*/) {
    return Status::skipped;
}
void fields(auto& io, wire::Is<Origin> auto& v) {
    io(v.kernel, v.run, v.launch, v.block, v.thread, v.location);
}
void fields(auto& io, wire::Is<CheckMark> auto& v) {
    io(v.name, v.status, v.max_points, v.held_back, v.hidden, v.on_speed, v.scenario, v.message,
       v.locations, v.findings, v.output, v.section, v.cause, v.origin, v.too_slow);
}
void fields(auto& io, wire::Is<Sample> auto& v) {
    io(v.check, v.trace, v.cost_scale, v.failed_on_timeline);
}
void fields(auto& io, wire::Is<KeptRun> auto& v) {
    io(v.check, v.setup, v.pieces, v.results);
}
void fields(auto& io, wire::Is<Timing> auto& v) {
    io(v.card, v.scenario, v.microseconds, v.target, v.best);
}
void fields(auto& io, wire::Is<Marks> auto& v) {
    io(v.name, v.status, v.device, v.points, v.max_points, v.untouched, v.cut_short, v.message,
       v.checks, v.compile_warnings, v.clean_run_notes, v.sources, v.sample, v.timing, v.runs,
       v.confirmed_on, v.warning);
}

const CheckMark* Marks::first_failure() const {
    const auto check = std::ranges::find(checks, Status::failed, &CheckMark::status);
    return check == checks.end() ? nullptr : &*check;
}

bool Marks::is_right_and_timed() const {
    return !timing.card.empty() && std::ranges::all_of(checks, [](const CheckMark& check) {
        return check.status == Status::passed || check.too_slow ||
               (check.on_speed && check.held_back);
    });
}

std::string_view name_of(Status status) {
    constexpr std::array<std::string_view, 4> names{"passed", "failed", "not-graded", "skipped"};
    return names.at(static_cast<std::size_t>(status));
}

std::string CheckMark::summary() const {
    return message.empty() && !findings.empty() ? findings.front().message : message;
}

std::vector<Finding> Marks::findings() const {
    std::vector<Finding> all = compile_warnings;
    for (const CheckMark& check : checks) {
        for (const Finding& finding : check.findings) {
            const auto repeated = [&](const Finding& earlier) {
                return same_mistake(earlier, finding);
            };
            if (std::none_of(all.begin(), all.end(), repeated)) all.push_back(finding);
        }
    }
    return all;
}

std::string encode(const Marks& marks) {
    return wire::encoded(marks);
}
Marks decode_marks(std::string_view bytes) {
    return wire::decoded<Marks>(bytes);
}

}  // namespace warpschool::grading
