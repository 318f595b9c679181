#include "sim/measure/touched_bytes.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "sim/exec/request.hpp"

namespace warpschool::sim {
namespace {

/// Joins ranges, which come in rising order, into stripes.
class Striper {
public:
    explicit Striper(std::vector<Stripe>& stripes) : stripes_(stripes) {}

    void add_range(std::uint64_t first, std::uint64_t count) {
        if (first != end_) {
            finish_range();
            begin_ = first;
        }
        end_ = first + count;
    }

    void add_word(std::uint64_t offset, std::uint64_t bits) {
        while (bits != 0) {
            const unsigned first = std::countr_zero(bits), count = std::countr_one(bits >> first);
            add_range(offset + first, count);
            bits &= ~bit_range(first, count);
        }
    }

    void finish_range() {
        if (begin_ == end_) return;
        if (!stripes_.empty() && stripes_.back().bytes == end_ - begin_) {
            Stripe& last = stripes_.back();
            if (last.count == 1) last.stride = begin_ - last.offset;
            if (begin_ == last.offset + last.stride * last.count) {
                ++last.count;
                return;
            }
        }
        stripes_.push_back({.offset = begin_, .bytes = end_ - begin_});
    }

private:
    std::vector<Stripe>& stripes_;
    std::uint64_t begin_ = 0, end_ = 0;
};

auto touch_of(const TouchedBytes::Key& key) {
    return std::tuple(key.region->address, key.region->allocation, key.line, key.use,
                      key.synchronizing);
}

struct TouchedBytesObserver {
    TouchedBytes& touched;

    void on(const event::Accessed& event) const {
        const auto& [step, request] = event;
        if (request.shared == step.lanes) return;
        // An atomic that is meant for the host talks to it as a volatile write does.
        const Use use =
            request.use == Use::atomic && step.op.system_wide ? Use::write : request.use;
        TouchedBytes::Key key{nullptr, step.line(), use, step.op.strength != Strength::plain};
        // A strided access has a piece for each lane, and those within a word of bits go together.
        std::uint64_t word = 0, bits = 0;
        for (const Piece& piece : request) {
            const Region* region = piece.target.region;
            if (region == nullptr || region->on_heap) continue;
            const std::uint64_t offset = piece.target.offset, bytes = piece.bytes();
            if (bits != 0 && (region != key.region || offset / 64 != word))
                touched.add_word(key, word, std::exchange(bits, 0));
            key.region = region;
            if (request.size() <= 2 || offset % 64 + bytes > 64) {
                touched.add(key, offset, bytes);
            } else {
                word = offset / 64;
                bits |= bit_range(offset % 64, bytes);
            }
        }
        if (bits != 0) touched.add_word(key, word, bits);
    }
};

}  // namespace

TouchedBytes& add_touched_bytes(Grid& grid) {
    auto& touched = grid.observers.add<TouchedBytes>();
    add_touched_bytes(grid, touched);
    return touched;
}

void add_touched_bytes(Grid& grid, TouchedBytes& touched) {
    grid.observers.add<TouchedBytesObserver>(TouchedBytesObserver{touched});
}

std::size_t TouchedBytes::Hash::operator()(const Key& key) const noexcept {
    const std::uint64_t site = key.line * 4 + static_cast<unsigned>(key.use);
    return (key.region->address + key.page + (site << 20)) * 0x9e3779b97f4a7c15 >> 32;
}

void TouchedBytes::PageBits::spread() {
    bits = std::make_unique<Bits>();
    for_each_word(begin, end - begin,
                  [&](std::uint64_t word, std::uint64_t mask) { (*bits)[word] |= mask; });
}

[[gnu::flatten]] void TouchedBytes::PageBits::add(std::uint32_t first, std::uint32_t count) {
    const auto mark = [&](std::uint64_t word, std::uint64_t mask) { (*bits)[word] |= mask; };
    if (!bits) {
        if (begin == end) begin = end = first;
        if (first <= end && first + count >= begin) {
            begin = std::min(begin, first);
            end = std::max(end, first + count);
            return;
        }
        spread();
    }
    for_each_word(first, count, mark);
}

TouchedBytes::PageBits& TouchedBytes::page_of(const Key& key) {
    if (last_ == nullptr || last_->first != key) {
        auto*& recent = recent_[Hash{}(key) % recent_.size()];
        if (recent == nullptr || recent->first != key) recent = &*pages_.try_emplace(key).first;
        last_ = recent;
    }
    return last_->second;
}

void TouchedBytes::add(Key key, std::uint64_t offset, std::uint64_t bytes) {
    while (bytes != 0) {
        key.page = offset / page_bytes;
        const std::uint64_t count = std::min(bytes, page_bytes - offset % page_bytes);
        page_of(key).add(offset % page_bytes, count);
        offset += count;
        bytes -= count;
    }
}

void TouchedBytes::add_word(Key key, std::uint64_t word, std::uint64_t bits) {
    key.page = word / page_words;
    PageBits& page = page_of(key);
    const unsigned first = std::countr_zero(bits), count = std::countr_one(bits >> first);
    if (!page.bits && bits == bit_range(first, count))
        return page.add(word % page_words * 64 + first, count);
    if (!page.bits) page.spread();
    (*page.bits)[word % page_words] |= bits;
}

void TouchedBytes::join(const TouchedBytes& more) {
    for (const auto& [key, theirs] : more.pages_) {
        PageBits& ours = pages_[key];
        if (!theirs.bits) {
            ours.add(theirs.begin, theirs.end - theirs.begin);
            continue;
        }
        if (!ours.bits) ours.spread();
        for (unsigned word = 0; word < page_words; ++word)
            (*ours.bits)[word] |= (*theirs.bits)[word];
    }
}

Footprint TouchedBytes::footprint(const Sources& sources, const Location& fallback) const {
    std::vector<const Pages::value_type*> pages;
    pages.reserve(pages_.size());
    for (const auto& page : pages_) pages.push_back(&page);
    std::sort(pages.begin(), pages.end(), [](const auto* a, const auto* b) {
        return std::pair(touch_of(a->first), a->first.page) <
               std::pair(touch_of(b->first), b->first.page);
    });

    Footprint footprint;
    for (auto page = pages.begin(); page != pages.end();) {
        const Key& key = (*page)->first;
        footprint.push_back(
            {.region = key.region,
             .use = key.use,
             .synchronizing = key.synchronizing,
             .location = key.line == no_line ? fallback : sources.location(key.line)});
        Striper striper(footprint.back().stripes);
        for (; page != pages.end() && touch_of((*page)->first) == touch_of(key); ++page) {
            const std::uint64_t start = (*page)->first.page * page_bytes;
            const auto& [begin, end, bits] = (*page)->second;
            if (!bits) striper.add_range(start + begin, end - begin);
            for (std::uint64_t word = 0; bits && word < page_words; ++word)
                striper.add_word(start + word * 64, (*bits)[word]);
        }
        striper.finish_range();
    }
    return footprint;
}

}  // namespace warpschool::sim
