#include "sim/parallel/claims.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace warpschool::sim {
namespace {

bool clashes(const Claims::Claim& claim) {
    std::uint64_t common = 0;
    for (const Use use : {Use::read, Use::write, Use::atomic}) {
        const auto& used = claim.page->used[static_cast<int>(use)];
        if (used == nullptr || (use == claim.use && use != Use::write)) continue;
        for_each_word(claim.offset, claim.bytes,
                      [&](auto word, auto mask) { common |= (*used)[word] & mask; });
    }
    return common != 0;
}

}  // namespace

Claims::Page& Claims::page(const Region& region, std::uint64_t number) {
    const std::scoped_lock lock(mutex_);
    return regions_[&region].pages[number];
}

void Claims::save(const Region& region, std::uint64_t number, Page& page) {
    const std::scoped_lock saving(page.saving);
    if (page.is_saved) return;
    if (const std::scoped_lock lock(mutex_); !std::exchange(regions_[&region].is_written, true))
        region.storage->expect_threads();
    const std::uint64_t first = number * page_bytes,
                        bytes = std::min(page_bytes, region.bytes - first);
    if (!region.storage->none_written(first, bytes)) {
        page.saved = std::make_unique<Storage>(bytes, 0);
        page.saved->copy_from(*region.storage, first, 0, bytes);
    }
    page.is_saved = true;
}

bool Claims::add_block(std::span<const Claim> claims) {
    if (claims.empty()) return true;
    const std::scoped_lock lock(mutex_);
    if (std::ranges::any_of(claims, clashes)) return false;
    for (const Claim& claim : claims) {
        auto& used = claim.page->used[static_cast<int>(claim.use)];
        if (used == nullptr) used = std::make_unique<std::array<std::uint64_t, page_bytes / 64>>();
        for_each_word(claim.offset, claim.bytes,
                      [&](auto word, auto mask) { (*used)[word] |= mask; });
    }
    return true;
}

void Claims::note_unclaimed_reads(const Region& region) {
    const std::scoped_lock lock(mutex_);
    regions_[&region].has_unclaimed_reads = true;
}

bool Claims::unclaimed_reads_are_safe() {
    const std::scoped_lock lock(mutex_);
    return std::ranges::none_of(regions_, [](const auto& entry) {
        return entry.second.is_written && entry.second.has_unclaimed_reads;
    });
}

// Byte by byte, since the host may be using the rest of a page of pinned or managed memory.
void Claims::undo(const Footprint& footprint) {
    for (const Touch& touch : footprint) {
        if (touch.use == Use::read) continue;
        Storage& storage = *touch.region->storage;
        for_each_piece(touch.stripes, [&](std::uint64_t offset, std::uint64_t bytes) {
            while (bytes != 0) {
                const std::uint64_t within = offset % page_bytes,
                                    count = std::min(bytes, page_bytes - within);
                if (const auto& saved = page(*touch.region, offset / page_bytes).saved) {
                    storage.copy_from(*saved, within, offset, count);
                } else {
                    std::memset(storage.data() + offset, 0, count);
                    storage.mark_unwritten(offset, count);
                }
                offset += count;
                bytes -= count;
            }
        });
    }
}

}  // namespace warpschool::sim
