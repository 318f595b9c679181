#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>

#include "sim/code/sources.hpp"
#include "sim/measure/footprint.hpp"

namespace warpschool::sim {

struct Grid;

/// Collects a launch's Footprint, as a bit for each byte of the pages that each line touches.
class TouchedBytes {
public:
    struct Key {
        const Region* region = nullptr;
        LineId line = no_line;
        Use use = Use::read;
        bool synchronizing = false;
        std::uint64_t page = 0;

        bool operator==(const Key&) const = default;
    };

    /// `key.page` is ignored.
    void add(Key key, std::uint64_t offset, std::uint64_t bytes);
    /// The same for the bytes of these bits, among the 64 from `64 * word`.
    void add_word(Key key, std::uint64_t word, std::uint64_t bits);
    void join(const TouchedBytes& more);
    /// Lines that are unknown become `fallback`.
    [[nodiscard]] Footprint footprint(const Sources& sources, const Location& fallback) const;

private:
    static constexpr unsigned page_words = 128;
    static constexpr unsigned page_bytes = page_words * 64;
    using Bits = std::array<std::uint64_t, page_words>;
    /// One range of bytes, until an access leaves a gap.
    struct PageBits {
        std::uint32_t begin = 0, end = 0;
        std::unique_ptr<Bits> bits;

        void add(std::uint32_t first, std::uint32_t count);
        /// Turns the range into bits.
        void spread();
    };
    struct Hash {
        std::size_t operator()(const Key& key) const noexcept;
    };
    using Pages = std::unordered_map<Key, PageBits, Hash>;

    PageBits& page_of(const Key& key);

    Pages pages_;
    std::array<Pages::value_type*, 256> recent_{};
    Pages::value_type* last_ = nullptr;
};

/// Adds an observer that collects the global memory that the grid touches.
TouchedBytes& add_touched_bytes(Grid& grid);
/// The same, into a collection that outlives the grid.
void add_touched_bytes(Grid& grid, TouchedBytes& touched);

}  // namespace warpschool::sim
