#include "sim/measure/steps/step_log.hpp"

#include <algorithm>

namespace warpschool::sim {
namespace {

constexpr std::uint64_t step_bytes = 10, call_bytes = 10, use_bytes = 7, set_bytes = 11,
                        access_bytes = 16;

/// A mask that is not full takes more.
std::uint64_t bytes_for(Lanes lanes) {
    return lanes == all_lanes ? 0 : 4;
}

}  // namespace

void StepLog::begin(OpenStep& open, const steps::Step& step) {
    end(open);
    open.index = is_keeping() ? recording_.steps.size() : steps::none;
    recording_.cut_short |= is_full();
    open.number = count_++;
    if (open.index == steps::none) return;
    recording_.steps.push_back(step);
    bytes_ += step_bytes + bytes_for(step.lanes);
}

void StepLog::end(OpenStep& open) {
    for (OpenStep::Change& change : open.changes) {
        steps::Event& event = change.event;
        if (event.action == steps::Action::missed) {
            add(open, event, nullptr, &change.values);
            continue;
        }
        const bool has_values = event.action != steps::Action::used;
        if (has_values)
            event.values = rows_.add(change.values, event.lanes,
                                     recording_.variables[event.subject].type.bytes);
        event.step = open.index;
        recording_.events.push_back(event);
        bytes_ += (has_values ? set_bytes : use_bytes) + bytes_for(event.lanes);
    }
    open.changes.clear();
}

std::uint32_t StepLog::add(const steps::Call& call) {
    recording_.calls.push_back(call);
    bytes_ += call_bytes;
    return recording_.calls.size() - 1;
}

void StepLog::note(OpenStep& open, const steps::Event& event, const steps::Values* values) {
    if (open.index == steps::none || event.call == steps::none || event.lanes == 0) return;
    auto change = std::ranges::find_if(open.changes, [&](const OpenStep::Change& one) {
        return one.event.subject == event.subject && one.event.action == event.action &&
               one.event.call == event.call;
    });
    if (change == open.changes.end()) change = open.changes.insert(change, {event, {}});
    change->event.lanes |= event.lanes;
    if (values != nullptr)
        for_each_lane(event.lanes, [&](unsigned lane) { change->values[lane] = (*values)[lane]; });
}

void StepLog::add(const OpenStep& open, steps::Event event, const steps::Values* values,
                  const steps::Values* offsets) {
    // One step may loop for long, within a library's function.
    if (open.index == steps::none ||
        bytes_ + recording_.rows.size() > steps::most_bytes + (1 << 18))
        return;
    event.step = open.index;
    if (values != nullptr) event.values = rows_.add(*values, event.lanes, event.bytes);
    if (offsets != nullptr) {
        bool is_small = true;
        for_each_lane(event.lanes, [&](unsigned lane) { is_small &= (*offsets)[lane] >> 32 == 0; });
        event.offsets = rows_.add(*offsets, event.lanes, is_small ? 4 : 8);
    }
    recording_.events.push_back(event);
    bytes_ += access_bytes + bytes_for(event.lanes) + bytes_for(~event.unwritten);
}

void StepLog::finish() {
    recording_.first = std::min(first_, count_);
    std::ranges::stable_sort(recording_.events, {}, &steps::Event::step);
}

}  // namespace warpschool::sim
