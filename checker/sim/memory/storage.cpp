#include "sim/memory/storage.hpp"

#include <sys/mman.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <new>

namespace warpschool::sim {
namespace {

/// From this size, memory comes straight from the system, which provides pages as they are used.
constexpr std::uint64_t mapped_from = 64 << 10;

std::byte junk_at(std::uint64_t seed, std::uint64_t offset) {
    return static_cast<std::byte>(mix(seed + offset / 8) >> offset % 8 * 8);
}

void* zeroed_memory(std::uint64_t bytes) {
    if (bytes < mapped_from) return std::calloc(bytes, 1);
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) return nullptr;
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

}  // namespace

Storage::Storage(std::uint64_t bytes, std::uint64_t seed) : seed_(mix(seed)) {
    const std::uint64_t words = bytes / 64 + 1;
    owned_bytes_ = words * 64 + words * 8;
    void* memory = zeroed_memory(owned_bytes_);
    if (memory == nullptr) throw std::bad_alloc();
    data_ = static_cast<std::byte*>(memory);
    written_ = static_cast<std::uint64_t*>(memory) + words * 8;
}

Storage::Storage(std::uint64_t bytes, std::shared_ptr<const Storage> original) : Storage(bytes, 0) {
    seed_ = original->seed_;
    original_ = std::move(original);
}

Storage::~Storage() {
    if (owned_bytes_ >= mapped_from) {
        munmap(data_, owned_bytes_);
    } else if (owned_bytes_ != 0) {
        std::free(data_);
    }
}

std::uint64_t Storage::count_written(std::uint64_t offset, std::uint64_t count) const {
    if (written_ == nullptr) return count;
    std::uint64_t total = 0;
    for_each_word(offset, count,
                  [&](auto word, auto mask) { total += std::popcount(written_[word] & mask); });
    return total;
}

bool Storage::none_written(std::uint64_t offset, std::uint64_t count) const {
    if (written_ == nullptr) return false;
    std::uint64_t any = 0;
    for_each_word(offset, count, [&](auto word, auto mask) { any |= bits(word) & mask; });
    return any == 0;
}

void Storage::copy_from(const Storage& source, std::uint64_t from, std::uint64_t to,
                        std::uint64_t count) {
    std::memcpy(data_ + to, source.data_ + from, count);
    if (source.all_written(from, count)) return mark_written(to, count);
    mark_unwritten(to, count);
    for_each_word(from, count, [&](std::uint64_t word, std::uint64_t mask) {
        for (mask &= source.bits(word); mask != 0;) {
            const unsigned first = std::countr_zero(mask), length = std::countr_one(mask >> first);
            mark_written(word * 64 + first - from + to, length);
            mask &= ~bit_range(first, length);
        }
    });
}

void Storage::mark_unwritten(std::uint64_t offset, std::uint64_t count) {
    if (written_ == nullptr) return;
    for_each_word(offset, count, [&](auto word, auto mask) { written_[word] &= ~mask; });
}

void Storage::add_junk(std::byte* copy, std::uint64_t offset, std::uint64_t count) const {
    if (written_ == nullptr) return;
    for_each_word(offset, count, [&](std::uint64_t word, std::uint64_t mask) {
        for (auto missing = mask & ~written_[word]; missing != 0; missing &= missing - 1) {
            const std::uint64_t at = word * 64 + std::countr_zero(missing);
            copy[at - offset] = junk_at(seed_, at);
        }
    });
}

bool Storage::fill_in(std::uint64_t offset, std::uint64_t count) {
    if (original_ != nullptr) {
        for_each_word(offset, count, [&](std::uint64_t word, std::uint64_t mask) {
            if (original_->written_ != nullptr) mask &= original_->written_[word];
            for (auto missing = mask & ~written_[word]; missing != 0; missing &= missing - 1) {
                const std::uint64_t at = word * 64 + std::countr_zero(missing);
                data_[at] = original_->data_[at];
            }
            written_[word] |= mask;
        });
    }
    add_junk(data_ + offset, offset, count);
    return !all_written(offset, count);
}

void fill_with_junk(std::byte* bytes, std::uint64_t count, std::uint64_t seed) {
    seed = mix(seed);
    for (std::uint64_t at = 0; at < count; ++at) bytes[at] = junk_at(seed, at);
}

}  // namespace warpschool::sim
