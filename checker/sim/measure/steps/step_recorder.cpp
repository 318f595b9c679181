#include "sim/measure/steps/step_recorder.hpp"

#include <cstring>
#include <utility>

#include "sim/exec/exchanges.hpp"

namespace warpschool::sim {

using steps::Action;

StepRecorder::StepRecorder(Grid& grid, const steps::Request& request,
                           std::function<bool()> has_finding)
    : grid_(grid), request_(request), has_finding_(std::move(has_finding)) {
    recording_.stack_limit = grid.config.stack_limit;
}

void StepRecorder::on(const event::WarpStarted& event) {
    if (!follows(event.warp)) return;
    event.warp.watched = true;
    open_call(event.frame, nullptr);
}

void StepRecorder::on(const event::Called& event) {
    if (follows(event.step.warp)) open_call(event.callee, &event.step);
}

void StepRecorder::open_call(const Frame& frame, const Step* calling) {
    CallState& call = calls_[frame];
    const Source& start = frame.routine->ops.front().source;
    if (calling != nullptr && (start.line == no_line || (!start.own && frame.called_at.own))) {
        const CallState& caller = calls_[calling->frame];
        call = {.shown = caller.shown, .scope = caller.scope};
        return;
    }
    const auto [known, added] =
        routines_.try_emplace(frame.routine, grid_.linker, *frame.routine, recording_, lines_);
    if (added) arrays_.declare(known->second);
    call = {.variables = &known->second, .shown = &frame, .scope = known->second.scope};
    call.visits.resize(frame.routine->ops.size());
}

void StepRecorder::on(const event::Executing& event) {
    const Step& step = event.step;
    if (!follows(step.warp) || is_done()) return;
    WarpState& warp = warps_[step.warp.index];
    if (running_ != &warp && running_ != nullptr) look_for_interest(*running_);
    running_ = &warp;
    CallState& call = calls_[step.frame];
    const auto at = static_cast<std::uint32_t>(&step.op - step.frame.routine->ops.data());
    if (!warp.unfinished.empty()) finish_ops(step, at, event.arrived);

    // What the compiler has added says nothing of where the warp is in the source.
    const bool is_filler = (step.op.code == Code::jump && !step.op.guarded) ||
                           (call.variables != nullptr && call.variables->ops[at].is_filler);
    LineId line = step.line();
    bool is_new = warp.frame != call.shown || (event.arrived & ~warp.lanes) != 0;
    if (line == no_line && warp.frame == call.shown) line = warp.line;
    is_new |= line != warp.line;
    if (call.variables != nullptr) {
        call.scope = call.variables->ops[at].scope;
        // A loop on one line takes a step each time round.
        const auto& [visited_in, visited_by] = call.visits[at];
        is_new |= visited_in == warp.open.number && (visited_by & event.arrived) != 0;
    }
    if (is_new && line != no_line && (!is_filler || warp.frame == nullptr))
        begin_step(step, event.arrived, line);

    if (step.op.code == Code::barrier && step.op.as<Barrier>() != Barrier::arrive &&
        step.lanes != 0) {
        OpenStep& open = step_after_any_barrier(step);
        if (open.index != steps::none) recording_.steps[open.index].barrier = true;
        warp.has_met_barrier = true;
    }
    if (warp.open.index != steps::none) accesses_.about_to_access(step);
    if (call.variables == nullptr) return;
    auto& [visited_in, visited_by] = call.visits[at];
    visited_by =
        (std::exchange(visited_in, warp.open.number) == warp.open.number ? visited_by : 0) |
        event.arrived;
    const RoutineVariables::OpFacts& facts = call.variables->ops[at];
    for (const std::uint32_t variable : facts.uses)
        StepLog::note(
            warp.open,
            {.action = Action::used, .subject = variable, .lanes = step.lanes, .call = call.index},
            nullptr);
    if (!facts.bindings.empty() && step.lanes != 0)
        warp.unfinished.push_back({&step.frame, at, step.lanes});
}

void StepRecorder::begin_step(const Step& step, Lanes lanes, LineId line) {
    WarpState& warp = warps_[step.warp.index];
    look_for_interest(warp);
    const CallState& innermost = calls_[step.frame];
    const Frame& frame = *innermost.shown;
    CallState& call = calls_[frame];
    log_.begin(warp.open, {.warp = step.warp.index,
                           .lanes = lanes,
                           .line = lines_.index_of(line),
                           .scope = innermost.scope});
    warp.frame = &frame;
    warp.line = line;
    warp.lanes = lanes;
    warp.has_met_barrier = false;
    if (warp.open.index != steps::none) {
        keep_call(frame, warp.open);
        recording_.steps[warp.open.index].call = call.index;
    }
    if (!std::exchange(call.has_begun, true)) begin_call(step, frame);

    const bool is_thread = request_.thread / warp_size == step.warp.index &&
                           (lanes >> request_.thread % warp_size & 1) != 0;
    if (!is_thread || has_met_finding_) return;
    const bool overflows = request_.has_finding && request_.finding == FindingKind::stack_overflow;
    if (overflows && frame.stack_bytes > recording_.stack_limit) {
        has_met_finding_ = true;
        recording_.interest = warp.open.number;
    } else if (!has_reached_line_ &&
               recording_.lines[lines_.index_of(line)].line == request_.line) {
        has_reached_line_ = true;
        recording_.interest = warp.open.number;
    }
}

void StepRecorder::begin_call(const Step& step, const Frame& frame) {
    CallState& call = calls_[frame];
    for (const auto& [variable, bits] : call.variables->constants) {
        Held& held = call.held[variable];
        held.values.fill(bits);
        held.known = frame.lanes;
        StepLog::note(warps_[step.warp.index].open,
                      {.action = Action::carried,
                       .subject = variable,
                       .lanes = held.known,
                       .call = call.index},
                      &held.values);
    }
    for (const auto& [variable, extent] : call.variables->parameters) {
        steps::Values values{};
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const void* from =
                grid_.config.arguments.data() + (frame.caller == nullptr ? extent.offset : 0);
            if (frame.caller != nullptr)
                from = &frame.locals[lane * frame.routine->local_bytes + extent.offset];
            std::memcpy(&values[lane], from, extent.bytes);
        }
        set(step, frame, variable, frame.lanes, values);
    }
}

void StepRecorder::look_for_interest(const WarpState& warp) {
    if (!request_.has_finding || has_met_finding_ || warp.frame == nullptr || !has_finding_())
        return;
    has_met_finding_ = true;
    // Some mistakes are noticed only later, and then the line is the better guide.
    if (recording_.lines[lines_.index_of(warp.line)].line == request_.line || !has_reached_line_)
        recording_.interest = warp.open.number;
}

void StepRecorder::keep_call(const Frame& frame, OpenStep& open) {
    std::vector<const Frame*> missing;
    const auto caller_of = [&](const Frame& one) {
        return one.caller == nullptr ? nullptr : calls_[*one.caller].shown;
    };
    for (const Frame* one = &frame; one != nullptr && calls_[*one].index == steps::none;
         one = caller_of(*one))
        missing.push_back(one);
    for (auto one = missing.rbegin(); one != missing.rend(); ++one) {
        CallState& call = calls_[**one];
        const Frame* caller = caller_of(**one);
        call.index = log_.add(
            {.caller = caller == nullptr ? steps::none : calls_[*caller].index,
             .called_at = caller == nullptr ? steps::none : lines_.index_of((*one)->called_at.line),
             .scope = call.variables->scope,
             .stack_bytes = static_cast<std::uint32_t>((*one)->stack_bytes)});
        for (const auto& [variable, held] : call.held)
            StepLog::note(open,
                          {.action = Action::carried,
                           .subject = variable,
                           .lanes = held.known,
                           .call = call.index},
                          &held.values);
    }
}

OpenStep& StepRecorder::step_after_any_barrier(const Step& step) {
    WarpState& warp = warps_[step.warp.index];
    if (warp.has_met_barrier && (step.op.code != Code::barrier || step.lanes == warp.lanes))
        begin_step(step, warp.lanes, warp.line);
    return warp.open;
}

void StepRecorder::finish_ops(const Step& step, std::uint32_t at, Lanes arrived) {
    std::erase_if(warps_[step.warp.index].unfinished, [&](Unfinished& one) {
        const Lanes lanes = one.frame == &step.frame && one.op + 1 == at ? one.lanes & arrived : 0;
        if (lanes == 0) return false;
        CallState& call = calls_[step.frame];
        for (const RoutineVariables::Binding& binding : call.variables->ops[one.op].bindings) {
            const Held& held = call.held[binding.variable];
            const unsigned unused_bits = 64 - 8 * recording_.variables[binding.variable].type.bytes;
            steps::Values values{};
            Lanes changed = 0;
            for_each_lane(lanes, [&](unsigned lane) {
                values[lane] = step.frame.row(binding.reg).lane[lane] << unused_bits >> unused_bits;
                changed |= values[lane] != held.values[lane] ? only(lane) : 0;
            });
            set(step, step.frame, binding.variable,
                binding.may_only_move ? changed & held.known : lanes, values);
        }
        return (one.lanes &= ~lanes) == 0;
    });
}

void StepRecorder::set(const Step& step, const Frame& frame, std::uint32_t variable, Lanes lanes,
                       const steps::Values& values) {
    if (lanes == 0) return;
    OpenStep& open = step_after_any_barrier(step);
    CallState& call = calls_[frame];
    Held& held = call.held[variable];
    held.known |= lanes;
    const auto target = call.variables->targets.find(variable);
    for_each_lane(lanes, [&](unsigned lane) {
        held.values[lane] = values[lane];
        if (target != call.variables->targets.end())
            arrays_.pointed_to(step, values[lane], recording_.variables[variable].name,
                               *call.variables, target->second);
    });
    StepLog::note(open, {.subject = variable, .lanes = lanes, .call = call.index}, &values);
}

void StepRecorder::touch_frame(const Step& step, const Piece& piece, Use use) {
    if (window_of(piece.address) != Window::local) return;
    const LocalAddress local = LocalAddress::of(piece.address);
    Frame* frame = frame_of(step, local);
    if (frame == nullptr || calls_[*frame].variables == nullptr) return;
    const CallState& call = calls_[*frame];
    const auto end_of = [](const RoutineVariables::Part& part) {
        return std::int64_t{part.extent.offset} + part.extent.bytes;
    };
    const auto& parts = call.variables->parts;
    for (auto part = std::ranges::upper_bound(parts, local.offset, {}, end_of);
         part != parts.end() && part->extent.offset < local.offset + piece.bytes(); ++part) {
        Lanes lanes = 0;
        steps::Values values{};
        for_each_lane(piece.lanes(), [&](unsigned lane) {
            const std::int64_t first = local.offset + (lane - piece.lane) * piece.step;
            if (first >= end_of(*part) || first + piece.size <= part->extent.offset) return;
            lanes |= only(lane);
            std::memcpy(&values[lane], frame->locals_of(lane) + part->extent.offset,
                        part->extent.bytes);
        });
        if (use != Use::write)
            StepLog::note(warps_[step.warp.index].open,
                          {.action = Action::used,
                           .subject = part->variable,
                           .lanes = lanes,
                           .call = call.index},
                          nullptr);
        if (use != Use::read) set(step, *frame, part->variable, lanes, values);
    }
}

void StepRecorder::on(const event::Accessed& event) {
    const Step& step = event.step;
    if (!follows(step.warp) || is_done()) return;
    bool leaves_frames = false;
    for (const Piece& piece : event.request) {
        touch_frame(step, piece, event.request.use);
        leaves_frames |= piece.target.storage != nullptr;
    }
    if (!leaves_frames) return;
    const OpenStep& open = step_after_any_barrier(step);
    if (open.index != steps::none) accesses_.accessed(open, step, event.request);
}

void StepRecorder::on(const event::BuiltinWrote& event) {
    if (follows(event.step.warp) && !is_done()) touch_frame(event.step, event.piece, Use::write);
}

void StepRecorder::on(const event::Missed& event) {
    if (follows(event.step.warp) && !is_done())
        accesses_.missed(step_after_any_barrier(event.step), event.step, event.miss);
}

void StepRecorder::on(const event::Exchanging& event) {
    for (const Step& party : event.parties) {
        if (!follows(party.warp) || is_done() || !is_shuffle(party.op.as<Exchange>())) return;
        steps::Values sources{};
        for_each_lane(party.lanes,
                      [&](unsigned lane) { sources[lane] = shuffle_source(party, lane).first; });
        log_.add(warps_[party.warp.index].open,
                 {.action = Action::shuffle, .lanes = party.lanes, .bytes = 1}, &sources, nullptr);
    }
}

void StepRecorder::on(const event::BlockEnded& event) {
    if (event.block.index != request_.block) return;
    if (running_ != nullptr) look_for_interest(*running_);
    has_ended_ = true;
}

bool StepRecorder::is_done() const {
    const bool is_looking =
        request_.line != 0 && request_.first == 0 && !has_met_finding_ &&
        (!has_reached_line_ || (request_.has_finding && request_.finding != FindingKind::timeout));
    return has_ended_ || (recording_.cut_short && !is_looking);
}

steps::Recording StepRecorder::take() {
    if (running_ != nullptr && !has_ended_) look_for_interest(*running_);
    for (WarpState& warp : warps_) log_.end(warp.open);
    log_.finish();
    has_ended_ = true;
    return std::move(recording_);
}

}  // namespace warpschool::sim
