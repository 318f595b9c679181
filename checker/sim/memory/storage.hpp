#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace warpschool::sim {

/// Scatters the bits of `value`, for hashing and for junk.
constexpr std::uint64_t mix(std::uint64_t value) {
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9;
    return value ^ value >> 32;
}

/// `count` bits from bit `first`, within one word. `count` is at least 1.
constexpr std::uint64_t bit_range(unsigned first, unsigned count) {
    return ~std::uint64_t{0} >> (64 - count) << first;
}

/// Calls `visit(word index, mask)` for each 64-bit word of a bitmap that a range of bits touches.
template <class Visit>
[[gnu::always_inline]] inline void for_each_word(std::uint64_t first, std::uint64_t count,
                                                 Visit visit) {
    while (count != 0) {
        const unsigned bit = first % 64;
        const auto taken = static_cast<unsigned>(std::min<std::uint64_t>(count, 64 - bit));
        visit(first / 64, bit_range(bit, taken));
        first += taken;
        count -= taken;
    }
}

/// Bytes, and a bit for each that says whether it has been written. Junk is made up when unwritten
/// bytes are read, so memory that a program never touches costs nothing.
class Storage {
public:
    /// Throws std::bad_alloc if the host has too little memory.
    Storage(std::uint64_t bytes, std::uint64_t seed);
    /// Starts out as `original`, from which `fill_in` fetches the bytes that are used.
    Storage(std::uint64_t bytes, std::shared_ptr<const Storage> original);
    /// Host memory that someone else owns. All of it counts as written.
    explicit Storage(void* host) : data_(static_cast<std::byte*>(host)) {}
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage();

    [[nodiscard]] std::byte* data() const { return data_; }

    [[nodiscard, gnu::always_inline]] bool all_written(std::uint64_t offset,
                                                       std::uint64_t count) const {
        if (written_ == nullptr) return true;
        if (count - 1 < 64 - offset % 64)
            return (bit_range(offset % 64, count) & ~bits(offset / 64)) == 0;
        std::uint64_t missing = 0;
        for_each_word(offset, count, [&](auto word, auto mask) { missing |= mask & ~bits(word); });
        return missing == 0;
    }
    [[nodiscard]] bool none_written(std::uint64_t offset, std::uint64_t count) const;
    [[nodiscard]] std::uint64_t count_written(std::uint64_t offset, std::uint64_t count) const;

    void mark_written(std::uint64_t offset, std::uint64_t count) {
        if (written_ == nullptr) return;
        for_each_word(offset, count, [&](auto word, auto mask) {
            const std::uint64_t before = bits(word);
            if ((before & mask) == mask) return;
            if (has_threads_ && ~mask != 0)
                return void(__atomic_fetch_or(written_ + word, mask, __ATOMIC_RELAXED));
            __atomic_store_n(written_ + word, before | mask, __ATOMIC_RELAXED);
        });
    }
    /// From now on, several threads may mark different bytes at once.
    void expect_threads() { has_threads_ = true; }
    /// Takes the bytes, and whether they have been written.
    void copy_from(const Storage& source, std::uint64_t from, std::uint64_t to,
                   std::uint64_t count);
    void mark_unwritten(std::uint64_t offset, std::uint64_t count);

    /// `copy` holds the range. Puts junk in those of its bytes that were never written.
    void add_junk(std::byte* copy, std::uint64_t offset, std::uint64_t count) const;
    /// Before a kernel reads the range. Returns whether any of it has never been written.
    bool fill_in(std::uint64_t offset, std::uint64_t count);

private:
    [[nodiscard]] std::uint64_t bits(std::uint64_t word) const {
        return __atomic_load_n(written_ + word, __ATOMIC_RELAXED);
    }

    bool has_threads_ = false;
    std::byte* data_ = nullptr;
    std::uint64_t* written_ = nullptr;
    std::uint64_t owned_bytes_ = 0;
    std::uint64_t seed_ = 0;
    std::shared_ptr<const Storage> original_;
};

/// Fills `bytes` with values that follow from `seed`.
void fill_with_junk(std::byte* bytes, std::uint64_t count, std::uint64_t seed);

}  // namespace warpschool::sim
