#pragma once

// Which bytes of global memory a launch's blocks have used, and what was there before. Any thread
// may call these.

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>

#include "sim/measure/footprint.hpp"
#include "sim/memory/storage.hpp"

namespace warpschool::sim {

class Claims {
public:
    static constexpr std::uint64_t page_bytes = 8192;

    struct Page {
        /// By Use, a bit for each byte. Each is made when first needed.
        std::array<std::unique_ptr<std::array<std::uint64_t, page_bytes / 64>>, 3> used;
        std::atomic<bool> is_saved = false;
        std::mutex saving;
        /// Null if nothing had written any of it.
        std::unique_ptr<Storage> saved;
    };
    /// Some bytes of one page.
    struct Claim {
        Page* page;
        std::uint16_t offset, bytes;
        Use use;
    };

    /// It keeps its place.
    Page& page(const Region& region, std::uint64_t number);
    /// Before anything writes to it.
    void save(const Region& region, std::uint64_t number, Page& page);

    /// Adds all that one block used. Returns false if another block used one of the bytes too,
    /// unless both only read it or both only applied atomics to it.
    [[nodiscard]] bool add_block(std::span<const Claim> claims);
    /// For reads that are not claimed, in the hope that nothing writes the region.
    void note_unclaimed_reads(const Region& region);
    /// Whether that hope has held.
    [[nodiscard]] bool unclaimed_reads_are_safe();

    /// Puts back what the footprint's writes replaced.
    void undo(const Footprint& footprint);

private:
    struct InRegion {
        std::unordered_map<std::uint64_t, Page> pages;
        bool is_written = false, has_unclaimed_reads = false;
    };

    std::mutex mutex_;
    std::map<const Region*, InRegion> regions_;
};

}  // namespace warpschool::sim
