#include "sim/parallel/isolation.hpp"

#include <algorithm>

#include "sim/parallel/kernel_copy.hpp"

namespace warpschool::sim {
namespace {

/// For one block, which bounds their memory.
constexpr std::size_t most_claims = 1 << 20;

void require_that(bool holds) {
    if (!holds) throw Halt{Fault::unsupported};
}

}  // namespace

void Isolation::on(const event::BlockStarted& /*event*/) {
    // A second block is let in only for one that seems to wait.
    require_that(!std::exchange(in_block_, true));
    begin_phase({});
}

void Isolation::on(const event::BlockEnded& /*event*/) {
    in_block_ = false;
    require_that(claims_.add_block(claimed_));
    claimed_.clear();
}

void Isolation::on(const event::BarrierOpened& event) {
    if (!event.whole_block) return;
    const Path& path = event.barrier.waiting.front()->paths.front();
    begin_phase({path.frame->routine->function, path.op().instruction});
}

void Isolation::begin_phase(const Habits::Phase& phase) {
    phase_ = phase;
    has_skipped_shared_ = false;
    const auto habit = habits_.shared_uses.find(phase);
    skipped_use_ = habits_.are_known && !has_flights_ && habit != habits_.shared_uses.end()
                       ? habit->second
                       : Use::write;
}

bool Isolation::note_shared(Use use) {
    if (use == skipped_use_ && use != Use::write) return has_skipped_shared_ = true;
    require_that(!has_skipped_shared_);
    skipped_use_ = Use::write;
    if (habits_.are_known) return false;
    if (Use& habit = habits_.shared_uses.try_emplace(phase_, use).first->second; habit != use)
        habit = Use::write;
    return false;
}

void Isolation::on(const event::Executing& event) {
    const Step& step = event.step;
    require_that(step.lanes == 0 || is_self_contained(*step.frame.routine, step.op));
}

void Isolation::on(const event::Missed& /*event*/) {
    require_that(false);
}

void Isolation::on(const event::ReadingUnwritten& event) {
    require_that(event.piece.target.region == nullptr);
}

void Isolation::note_atomic(const Op& op) {
    require_that(op.scope == Scope::device);
    if (op.as<Atomic>() == Atomic::add && !ptx::is_float(op.type) && op.purpose == Purpose::none)
        return;
    if (!habits_.are_known) habits_.needs_order = true;
    require_that(habits_.needs_order);
}

void Isolation::on(const event::Writing& event) {
    const auto& [step, request] = event;

    if (request.shared == step.lanes) return;
    if (request.use == Use::atomic && request.global != 0) note_atomic(step.op);
    for (const Piece& piece : request) {
        const Region* region = piece.target.region;
        if (region == nullptr) continue;
        // A footprint, by which writes are undone, leaves the heap out.
        require_that(!region->on_heap && !region->constant);
        // An atomic that met unwritten bytes half way would leave what it had done unrecorded.
        require_that(request.use != Use::atomic ||
                     piece.target.storage->all_written(piece.target.offset, piece.bytes()));
        if (!habits_.are_known) habits_.written_regions.insert(region);
        claim(piece, request.use);
    }
}

void Isolation::on(const event::Accessed& event) {
    const auto& [step, request] = event;
    may_race = request.shared != 0 && !note_shared(request.use);
    if (request.global == 0) return;
    may_race |= request.use != Use::read;
    if (request.use != Use::read) return;
    const Region* skipped = nullptr;
    for (const Piece& piece : request) {
        const Region* region = piece.target.region;
        if (region == skipped || region == nullptr) continue;
        if (is_skipped(*region)) {
            skipped = region;
        } else {
            claim(piece, Use::read);
            may_race = true;
        }
    }
}

bool Isolation::is_skipped(const Region& region) {
    if (std::ranges::find(skipped_, &region) != skipped_.end()) return true;
    constexpr std::size_t most_skipped = 16;
    if (!habits_.are_known || skipped_.size() == most_skipped ||
        habits_.written_regions.contains(&region))
        return false;
    claims_.note_unclaimed_reads(region);
    skipped_.push_back(&region);
    return true;
}

void Isolation::claim(const Piece& piece, Use use) {
    constexpr std::uint64_t page_bytes = Claims::page_bytes;
    const Region& region = *piece.target.region;
    for (std::uint64_t offset = piece.target.offset, end = offset + piece.bytes(); offset < end;) {
        const std::uint64_t number = offset / page_bytes;
        RecentPage& recent = recent_[mix(region.address + number) % recent_.size()];
        if (recent.region != &region || recent.number != number)
            recent = {&region, number, &claims_.page(region, number)};
        if (use != Use::read && !recent.page->is_saved) claims_.save(region, number, *recent.page);
        const Claims::Claim made{
            recent.page, static_cast<std::uint16_t>(offset % page_bytes),
            static_cast<std::uint16_t>(std::min(end - offset, page_bytes - offset % page_bytes)),
            use};
        offset += made.bytes;
        // A loop often reads and writes the same place, or goes on from where it was.
        const auto joins = [&](Claims::Claim& last) {
            if (last.page != made.page || last.use != use || made.offset < last.offset ||
                made.offset > last.offset + last.bytes)
                return false;
            last.bytes =
                std::max<std::uint16_t>(last.bytes, made.offset + made.bytes - last.offset);
            return true;
        };
        const std::size_t count = claimed_.size();
        if ((count > 0 && joins(claimed_[count - 1])) || (count > 1 && joins(claimed_[count - 2])))
            continue;
        require_that(count < most_claims);
        claimed_.push_back(made);
    }
}

}  // namespace warpschool::sim
