#include "sim/measure/profile/recorder.hpp"

#include <limits>
#include <utility>

namespace warpschool::sim {
namespace {

/// Past this, blocks are counted and no longer written down.
constexpr std::size_t most_trace_bytes = 160 << 20;

}  // namespace

Recorder::Recorder(Grid& grid, std::function<bool(std::uint64_t)> is_wanted)
    : grid_(grid), is_wanted_(std::move(is_wanted)) {
    const MachineCode& code = code_of(*grid.kernel.routine);
    workload_.grid = grid.config.grid;
    workload_.needs = grid.block_needs();
    workload_.spill_bytes = code.pressure.spill_bytes;
    workload_.may_diverge = code.may_diverge;
    workload_.frame_bytes = grid.kernel.frame_bytes;
}

bool Recorder::has_room() const {
    return bytes_written_ < most_trace_bytes;
}

const MachineCode& Recorder::code_of(const Routine& routine) {
    return study<MachineCode>(grid_.linker, routine);
}

workload::LineIndex Recorder::index_of(LineId line) {
    if (line_numbers_.size() == std::numeric_limits<workload::LineIndex>::max()) return 0;
    const auto [entry, added] = line_numbers_.try_emplace(line, line_numbers_.size());
    if (added) workload_.lines.push_back({.location = grid_.location(line, "")});
    return entry->second;
}

void Recorder::on(const event::BlockStarted& event) {
    OpenBlock& block = open_[event.block];
    if (event.block.slot >= ever_opened_.size()) ever_opened_.resize(event.block.slot + 1);
    ever_opened_[event.block.slot] = &block;
    close(block);
    if (!is_wanted_(event.block.cluster->number) || !has_room()) return;
    block.trace = workload_.blocks.size();
    workload_.blocks.push_back(
        {.number = event.block.number, .cluster = event.block.cluster->number});
    workload_.blocks.back().warps.resize(event.block.warps.size());
    bytes_written_ += event.block.warps.size() * sizeof(workload::WarpTrace);
}

void Recorder::on(const event::Called& event) {
    code_of(*event.callee.routine);
}

void Recorder::on(const event::Executing& event) {
    const Step& step = event.step;
    OpenBlock& block = open_[*step.warp.block];
    if (!block.trace) return;
    const MachineCode& code = code_of(*step.frame.routine);
    const std::uint32_t straight = code.begins[&step.op - code.routine.ops.data()];
    if (straight == MachineCode::no_straight) return;
    OpenStraight& open = block.warps[step.warp.index];
    const bool is_same = open.code == &code && open.straight == straight;
    if (std::exchange(open.is_waiting, step.op.code == Code::await) && is_same) return;
    if (!is_same || open.rounds == code.straights[straight].unrolled) {
        close(block, step.warp.index);
        open.code = &code;
        open.straight = straight;
        open.called_at = step.frame.called_at;
    }
    ++open.rounds;
    open.lanes += std::popcount(event.arrived);
}

std::optional<std::uint32_t> Recorder::place_of(const Step& step, const OpenStraight& open) {
    if (open.code == nullptr || &open.code->routine != step.frame.routine) return std::nullopt;
    const Straight& straight = open.code->straights[open.straight];
    const auto at = static_cast<std::uint32_t>(&step.op - open.code->routine.ops.data());
    const Translation& translation = open.code->translations[at];
    if (at < straight.first || at >= straight.end || translation.steps.empty() ||
        translation.action < workload::Action::load)
        return std::nullopt;
    return (open.rounds - 1) * (straight.end - straight.first) + at - straight.first;
}

void Recorder::on(const event::Accessed& event) {
    const auto& [step, request] = event;
    OpenBlock& block = open_[*step.warp.block];
    if (!block.trace) return;
    workload::BlockTrace& trace = workload_.blocks[*block.trace];
    if (request.use != Use::read && request.global != 0)
        trace.bytes_stored += std::popcount(request.global) * request.begin()->size;
    OpenStraight& open = block.warps[step.warp.index];
    if (open.code == nullptr || &open.code->routine != step.frame.routine) return;
    const Translation& translation =
        open.code->translations[&step.op - open.code->routine.ops.data()];
    if (translation.action == workload::Action::look_up)
        lines_looked_up_.insert(request.begin()->address / hardware::constant_line_bytes);
    const std::optional<std::uint32_t> place = place_of(step, open);
    // A bulk copy's side in shared memory goes at the pace of its side in global memory.
    const bool in_bulk = step.op.code == Code::bulk_copy;
    if (!place || !has_room() || (in_bulk && request.global == 0)) return;
    const workload::LineIndex line = index_of(step.line());
    std::vector<workload::Touch>& touches = trace.warps[step.warp.index].touches;
    const workload::Request written =
        in_bulk ? writer_.write_bulk(request, touches, workload_.lines[line])
                : writer_.write(step, request, translation, touches, workload_.lines[line]);
    open.requests.emplace_back(*place, written);
    bytes_written_ += sizeof written + written.touches * sizeof(workload::Touch);
}

// A match takes a turn for each different value, just as the constant cache does for each address.
void Recorder::on(const event::Exchanging& event) {
    const Step& step = event.parties.front();
    OpenBlock& block = open_[*step.warp.block];
    if (!block.trace || step.op.as<Exchange>() != Exchange::match_any) return;
    OpenStraight& open = block.warps[step.warp.index];
    workload::Request written{.space = workload::Space::constant};
    for_each_value<std::uint32_t>(step.row(ExchangeRegs::value), step.lanes,
                                  [&](auto /*value*/, auto /*lanes*/) { ++written.passes; });
    if (const auto place = place_of(step, open)) open.requests.emplace_back(*place, written);
}

// A block waits only for its own warps: the others of its cluster are taken to keep pace.
void Recorder::on(const event::Handshake& event) {
    using enum event::Handshake::Stage;
    using workload::Space;
    const Step& step = event.step;
    OpenBlock& block = open_[*step.warp.block];
    if (!block.trace || event.stage == brought_copies || event.stage == stalled) return;
    Phases& phases = phases_[{step.warp.block->cluster->number, event.barrier}];
    if (phases.open == 0) phases.open = ++last_phase_;
    if (event.stage == phase_ended) {
        phases = {.ended = phases.open};
        return;
    }
    OpenStraight& open = block.warps[step.warp.index];
    workload::Request written{.first_touch = phases.ended, .space = Space::wait};
    if (event.stage == passed) {
        open.is_waiting = false;
    } else {
        written = {.first_touch = phases.open,
                   .space = step.op.flight == Flight::none ? Space::arrival : Space::late_arrival,
                   .releases = step.op.code == Code::arrive_in_cluster &&
                               !step.frame.routine->instruction_of(step.op).has("relaxed")};
    }
    if (const auto place = place_of(step, open)) open.requests.emplace_back(*place, written);
    bytes_written_ += sizeof written;
}

std::uint32_t Recorder::stretch_for(const OpenStraight& open) {
    const MachineCode& code = *open.code;
    const auto [entry, added] = stretch_numbers_.try_emplace(
        {code.routine.index, open.straight, open.rounds, open.called_at.line}, known_.size());
    if (!added) return entry->second;
    const SchedulingContext context{
        .registers = std::max(grid_.kernel.registers, 16U),
        .line_of =
            [&](const Op& op) {
                const workload::LineIndex line =
                    index_of(op.source.called_from(open.called_at).line);
                const std::string_view name = code.facts.opcode(op);
                if (op.code == Code::compute && (name == "div" || name == "rem")) {
                    const Translation& steps = code.translations[&op - code.routine.ops.data()];
                    workload::LineTally& tally = workload_.lines[line];
                    if (steps.steps.size() > 5)
                        (steps.operations == 0 ? tally.divides_integers : tally.divides_floats) =
                            true;
                }
                return line;
            },
        .slot_of =
            [&](Reg reg) {
                const auto next = ~static_cast<workload::Slot>(slots_.size());
                return slots_.try_emplace({code.routine.index, reg}, next).first->second;
            }};
    Scheduled scheduled = schedule(code, code.straights[open.straight], open.rounds, context);
    workload_.stretches.push_back(std::move(scheduled.stretch));
    known_.push_back({std::move(scheduled.accesses), scheduled.operations});
    return entry->second;
}

void Recorder::close(OpenBlock& block, std::uint32_t warp) {
    OpenStraight& open = block.warps[warp];
    if (open.code == nullptr) return;
    const std::uint32_t number = stretch_for(open);
    KnownStretch& known = known_[number];
    workload::BlockTrace& trace = workload_.blocks[block.trace.value()];
    const auto length = static_cast<double>(workload_.stretches[number].instructions.size());
    const double lanes = static_cast<double>(open.lanes) / open.rounds;
    trace.instructions += length;
    trace.operations += known.operations * lanes;
    trace.longest_warp = std::max(trace.longest_warp, open.instructions += length);
    if (has_room()) {
        known.runs += 1;
        known.lanes += lanes;
        trace.instructions_written += length;
        trace.warps[warp].stretches.push_back(number);
        bytes_written_ += sizeof number;
        std::vector<workload::Request>& requests = trace.warps[warp].requests;
        const auto place_in = [](const auto& entry) { return entry.first; };
        if (!std::ranges::is_sorted(open.requests, {}, place_in))
            std::ranges::stable_sort(open.requests, {}, place_in);
        for (const std::uint32_t place : known.accesses) {
            const auto made = std::ranges::equal_range(open.requests, place, {}, place_in);
            if (made.empty()) requests.emplace_back();
            for (const auto& [at, request] : made) {
                requests.emplace_back(request).more = true;
                if (request.space == workload::Space::arrival ||
                    request.space == workload::Space::late_arrival)
                    ++trace.arrivals[request.phase()];
            }
            requests.back().more = false;
        }
    }
    open.code = nullptr;
    open.rounds = open.lanes = 0;
    open.requests.clear();
}

void Recorder::close(OpenBlock& block) {
    if (!block.trace) return;
    for (std::uint32_t warp = 0; warp < block.warps.size(); ++warp) {
        close(block, warp);
        block.warps[warp].instructions = 0;
    }
    block.trace.reset();
}

workload::Workload Recorder::take() {
    for (OpenBlock* block : ever_opened_) {
        if (block != nullptr) close(*block);
    }
    for (std::size_t number = 0; number < known_.size(); ++number) {
        for (const workload::Instruction& instruction : workload_.stretches[number].instructions) {
            workload_.lines[instruction.line].instructions += known_[number].runs;
            workload_.lines[instruction.line].lanes += known_[number].lanes;
        }
    }
    workload_.looked_up_bytes = lines_looked_up_.size() * hardware::constant_line_bytes;
    workload_.carried = slots_.size();
    std::ranges::sort(workload_.blocks, {}, &workload::BlockTrace::number);
    return std::move(workload_);
}

}  // namespace warpschool::sim
