#include "sim/checks/access_history.hpp"

#include <algorithm>

#include "sim/memory/storage.hpp"

namespace warpschool::sim {
namespace {

/// Calls `visit(address, run)` for each span that the access touches.
template <class Visit>
void for_each_run(const Access& access, Visit visit) {
    AccessRun run{
        .time = access.time, .line = access.line, .shift = access.shift, .kind = access.kind};
    run.base = access.first_thread - (access.address % AccessRun::span >> run.shift);
    for_each_word(access.address, access.bytes, [&](Address word, std::uint64_t bytes) {
        run.bytes = bytes;
        visit(word * AccessRun::span, run);
        if (run.shift != Access::one_thread) run.base += AccessRun::span >> run.shift;
    });
}

/// Returns whether `access` begins or continues the sweep.
bool extend(Access& sweep, const Access& access) {
    if (sweep.bytes == 0) {
        sweep = access;
        return true;
    }
    const bool continues =
        access.address == sweep.address + sweep.bytes && access.shift == sweep.shift &&
        access.shift != Access::one_thread &&
        access.first_thread == sweep.first_thread + (sweep.bytes >> sweep.shift) &&
        access.time == sweep.time && access.line == sweep.line && access.kind == sweep.kind;
    if (continues) sweep.bytes += access.bytes;
    return continues;
}

}  // namespace

AccessHistory::PageHistory& AccessHistory::page_at(Address address) {
    const Address number = address / page_bytes;
    Recent& recent = recent_[number * 0x9e3779b97f4a7c15 >> 58];
    if (recent.page != nullptr && recent.number == number) return *recent.page;
    if (!spare_pages_.empty() && !pages_.contains(number)) {
        spare_pages_.back().key() = number;
        pages_.insert(std::move(spare_pages_.back()));
        spare_pages_.pop_back();
    }
    recent = {number, &pages_[number]};
    return *recent.page;
}

AccessHistory::RunList& AccessHistory::span_at(Address address) {
    PageHistory& page = page_at(address);
    if (!page.spans) spread(page);
    return (*page.spans)[address % page_bytes / AccessRun::span];
}

void AccessHistory::spread(PageHistory& page) {
    page.spans = std::make_unique<RunLists>();
    for_each_run(page.sweep, [&](Address address, const AccessRun& run) {
        RunList& span = (*page.spans)[address % page_bytes / AccessRun::span];
        grow(span);
        runs_of(span)[span.count++] = run;
    });
}

void AccessHistory::grow(RunList& span) {
    RunList larger{.count = span.count};
    larger.capacity = span.capacity == 0 ? 1 : 2 * span.capacity;
    if (auto& spare = spare_.at(std::countr_zero(larger.capacity)); !spare.empty()) {
        larger.first = spare.back();
        spare.pop_back();
    } else {
        if (used_ % chunk_runs + larger.capacity > chunk_runs)
            used_ += chunk_runs - used_ % chunk_runs;
        if (used_ / chunk_runs == chunks_.size()) {
            chunks_.push_back(std::make_unique<std::array<AccessRun, chunk_runs>>());
        }
        larger.first = used_;
        used_ += larger.capacity;
    }
    if (span.capacity != 0) {
        std::copy_n(runs_of(span), span.count, runs_of(larger));
        spare_.at(std::countr_zero(span.capacity)).push_back(span.first);
    }
    span = larger;
}

void AccessHistory::add_now(const Access& access, std::vector<Overlap>& overlaps) {
    if (only_reads_) {
        only_reads_ = false;
        for (const Access& read : deferred_) add_now(read, overlaps);
    }
    if (access.second_thread != 0) {
        Access one = access;
        one.second_thread = 0;
        add_now(one, overlaps);
        one.first_thread += access.second_thread;
        return add_now(one, overlaps);
    }
    if (access.address % page_bytes + access.bytes <= page_bytes) {
        PageHistory& page = page_at(access.address);
        if (!page.spans && extend(page.sweep, access)) return;
    }
    for_each_run(access, [&](Address address, const AccessRun& run) {
        add_run(address, run, *access.warp, overlaps);
    });
}

void AccessHistory::add_run(Address address, const AccessRun& run, const WarpOrder& warp,
                            std::vector<Overlap>& overlaps) {
    RunList& span = span_at(address);
    if (span.capacity == 0) grow(span);
    AccessRun* const runs = runs_of(span);
    bool emptied = false;
    std::uint64_t kept_once = 0;
    for (AccessRun* earlier = runs; earlier != runs + span.count; ++earlier) {
        if (const std::uint64_t overlap = earlier->bytes & run.bytes) {
            const bool settled =
                (earlier->base == run.base && earlier->shift == run.shift) ||
                warp.has_settled(earlier->thread_at(std::countr_zero(overlap)), earlier->time);
            // No order makes it safe to write what the read-only cache holds.
            if ((!settled || (earlier->kind | run.kind).has(Touching::read_only)) &&
                may_race(earlier->kind, run.kind))
                overlaps.push_back({*earlier, run, address, overlap});
            if (run.kind.is_plain_write() || (earlier->kind == run.kind && settled)) {
                earlier->bytes &= ~overlap;
            } else if (earlier->kind == run.kind) {
                earlier->bytes &= ~(overlap & kept_once);
                kept_once |= overlap;
            }
            emptied = emptied || earlier->bytes == 0;
        }
    }
    if (emptied) {
        span.count = std::remove_if(runs, runs + span.count,
                                    [](const AccessRun& old) { return old.bytes == 0; }) -
                     runs;
    }
    if (span.count != 0) {
        AccessRun& last = runs[span.count - 1];
        if (last.base == run.base && last.shift == run.shift && last.time == run.time &&
            last.line == run.line && last.kind == run.kind) {
            last.bytes |= run.bytes;
            return;
        }
    }
    if (span.count == span.capacity) grow(span);
    runs_of(span)[span.count++] = run;
}

std::span<const AccessRun> AccessHistory::runs_at(Address address) {
    if (!pages_.contains(address / page_bytes)) return {};
    const RunList& span = span_at(address);
    if (span.count == 0) return {};
    return {runs_of(span), span.count};
}

void AccessHistory::forget() {
    restart();
    only_reads_ = false;
    while (!pages_.empty()) spare_pages_.push_back(pages_.extract(pages_.begin()));
    recent_ = {};
}

void AccessHistory::restart() {
    only_reads_ = true;
    deferred_.clear();
    for (auto& [number, page] : pages_) {
        page.sweep = {};
        if (page.spans && used_ != 0) *page.spans = {};
    }
    for (auto& spare : spare_) spare.clear();
    used_ = 0;
}

}  // namespace warpschool::sim
