#include "sim/checks/memory_causes.hpp"

#include <fmt/core.h>

#include <cstring>
#include <set>

#include "base/text.hpp"

namespace warpschool::sim {
namespace {

constexpr const char* fix_for_a_pitch =
    "Step from row to row by the pitch, in bytes: `float* row = (float*)((char*)base + y * "
    "pitch)`.";

/// The numbers among a kernel's arguments that may count elements.
struct Counts {
    explicit Counts(const Grid& grid) {
        constexpr std::size_t most = 16, tensor_map_bytes = 128;
        std::vector<std::int64_t> numbers;
        for (const Parameter& parameter : grid.kernel.parameters) {
            if (parameter.bytes == tensor_map_bytes) continue;
            const unsigned size = parameter.bytes == 8 ? 8 : 4;
            for (unsigned at = 0; at + size <= parameter.bytes; at += size) {
                std::int64_t number = 0;
                std::memcpy(&number, grid.config.arguments.data() + parameter.offset + at, size);
                if (number > 1 && number < 1 << 30 && numbers.size() < most)
                    numbers.push_back(number);
            }
        }
        for (std::size_t a = 0; a < numbers.size(); ++a) {
            given.insert(numbers[a]);
            // One number may be both sides of a square.
            for (std::size_t b = a; b < numbers.size(); ++b) {
                if (a != b || grid.config.block.y > 1) products.insert(numbers[a] * numbers[b]);
            }
        }
    }

    [[nodiscard]] bool has(std::int64_t count) const {
        return given.contains(count) || products.contains(count);
    }

    std::set<std::int64_t> given, products;
};

}  // namespace

Overrun::Overrun(const Step& step, const Miss& miss)
    : grid_(step.grid),
      object_(*miss.object),
      is_shared_(window_of(miss.address) == Window::shared),
      is_dynamic_shared_(is_shared_ &&
                         SharedAddress::of(miss.address).slot == SharedAddress::dynamic_slot),
      size_(static_cast<std::int64_t>(object_.bytes)),
      element_(miss.bytes),
      part_(step.op.elements > 1 && step.op.bytes() == miss.bytes ? step.op.element_bytes
                                                                  : element_),
      in_block_(step.warp.index * warp_size + miss.lane),
      in_grid_(std::int64_t{step.warp.block->index.x} * grid_.config.block.x +
               in_block_ % grid_.config.block.x) {}

Explanation Overrun::explain(std::int64_t reach) const {
    if (is_dynamic_shared_ && size_ == 0) {
        return {
            " An `extern __shared__` array gets its size from the launch's third argument, and "
            "this launch gave none.",
            "Give the size in bytes: `kernel<<<blocks, threads, threads * sizeof(float)>>>`, "
            "with your own count and type."};
    }
    if (object_.offset < 0) {
        return {"", object_.offset != -element_
                        ? ""
                        : "The first element has no neighbour before it. Test the index: `if (i > "
                          "0)` round the use of `i - 1`."};
    }
    if (const auto cause = blame_pitch()) return *cause;
    if (size_ % part_ == 0 && size_ % element_ != 0 && reach - size_ < element_) {
        return {
            fmt::format(" It takes {} values at once, and the array has only {} left.",
                        element_ / part_, size_ % element_ / part_),
            "Use the wide access only where all its values exist, and take the last few singly."};
    }
    if (const auto cause = blame_size(reach)) return *cause;
    return blame_index(reach);
}

std::optional<Explanation> Overrun::blame_pitch() const {
    const Region* region = object_.region;
    if (region == nullptr || region->pitch == 0) return std::nullopt;
    const std::uint64_t row = object_.offset / region->pitch, rows = region->bytes / region->pitch;
    Explanation said{
        fmt::format(" That is row {} of {}, at a pitch of {} bytes.", row, rows, region->pitch)};
    if (element_ > 1 && row % element_ == 0 && row / element_ < rows) {
        said.why += fmt::format(
            " The pitch counts bytes, so a pointer to elements of this size goes {} times too far "
            "if the pitch is added to it.",
            element_);
        said.fix = fix_for_a_pitch;
    }
    return said;
}

std::optional<Explanation> Overrun::blame_size(std::int64_t reach) const {
    const bool allocated = object_.region != nullptr && object_.region->name.empty();
    if (!allocated && !is_dynamic_shared_) return std::nullopt;
    const Counts counts(grid_);
    const std::int64_t elements = size_ % element_ == 0 ? size_ / element_ : 0;
    const bool is_roomy = counts.has(elements);
    const char* what = allocated ? "The size of an allocation" : "The launch's third argument";
    const std::string fix =
        fmt::format("{} counts bytes: multiply the number of elements by sizeof of their type{}.",
                    what, allocated ? ", there and in each copy" : "");

    const bool is_count = counts.given.contains(size_) ? !counts.given.contains(elements)
                                                       : counts.products.contains(size_);
    if (element_ > 1 && is_count) {
        return Explanation{
            fmt::format(
                " The kernel's arguments give a count of {}, and each element takes {} bytes. So "
                "either the size is a number of elements that lacks a sizeof, or the "
                "kernel was given a number of bytes.",
                size_, element_),
            fix + " Give the kernel the number of elements."};
    }
    const auto threads = static_cast<std::int64_t>(grid_.config.block.count());
    if (element_ > 1 && is_dynamic_shared_ && size_ == threads) {
        return Explanation{
            " That is one byte for each thread: the size is a number of elements, with no sizeof.",
            fix};
    }
    if (is_roomy) return std::nullopt;
    if (element_ > 1 && reach == size_ * element_) {
        return Explanation{fmt::format(" The kernel uses exactly {} elements, so the size may be "
                                       "a number of elements that lacks a sizeof.",
                                       size_),
                           fix};
    }
    // A wide access to an array of floats is meant. With the wrong sizeof it would reach much
    // further.
    const bool is_wide_on_purpose = element_ >= 16 && reach < 2 * size_;
    for (std::int64_t smaller = element_ / 2; smaller > 1 && !is_wide_on_purpose; smaller /= 2) {
        if (size_ % smaller != 0 || !counts.has(size_ / smaller)) continue;
        return Explanation{
            fmt::format(" That is room for {} elements of {} bytes, but this access takes {}. Is "
                        "the sizeof that of another type?",
                        size_ / smaller, smaller, element_),
            "Use sizeof of the type that the kernel reads and writes, and count in elements of "
            "that type."};
    }
    if (size_ == sizeof(Address) && reach > 2 * size_) {
        return Explanation{
            " 8 bytes is what sizeof gives for a pointer, however long its array is.", fix};
    }
    return std::nullopt;
}

Explanation Overrun::blame_index(std::int64_t reach) const {
    const std::int64_t index = object_.offset / element_, elements = size_ / element_;
    const auto threads = static_cast<std::int64_t>(grid_.config.block.count());
    const bool by_one = reach == size_ + element_;
    if (is_shared_ && index == in_block_ && !(by_one && threads > elements + 1)) {
        return {fmt::format(" The block has {}, more than the array has elements.",
                            counted(threads, "thread")),
                "Give the array an element for each thread of the block. Use one constant for its "
                "size and for the launch."};
    }
    if (is_shared_ && index == in_grid_ && in_grid_ >= grid_.config.block.x) {
        return {
            " That index is the thread's number in the whole grid, but each block has a copy "
            "of its own.",
            "Index shared memory with threadIdx, and leave blockIdx out."};
    }
    const std::int64_t own = is_shared_ ? in_block_ : in_grid_;
    if (by_one && index == own + 1 && elements > 1) {
        return {"",
                "The last element has no neighbour after it. Test the index: `if (i + 1 < n)` "
                "round the use of `i + 1`."};
    }
    const std::int64_t launched =
        is_shared_ ? threads : std::int64_t{grid_.config.grid.x} * grid_.config.block.x;
    if (by_one && (index != own || launched > elements + 1)) {
        return {"",
                "The index is one too large. Look for `<=` where `<` is meant, or a count that "
                "starts at 1."};
    }
    return {};
}

Explanation explain_pitch(const Region& region) {
    return {fmt::format(" That is in the gap after a row: each row has {}, but the rows lie a "
                        "pitch of {} bytes apart.",
                        counted(region.row_bytes, "byte"), region.pitch),
            fix_for_a_pitch};
}

Explanation explain_unwritten(const Step& step, Address address, unsigned bytes) {
    if (window_of(address) == Window::shared) {
        const std::uint64_t threads = step.grid.config.block.count();
        const std::uint64_t elements = object_near(step, address).value_or(Object{}).bytes / bytes;
        const std::string few =
            elements < 8 * threads ? ""
                                   : fmt::format(" It has {} elements, and each block has only {}.",
                                                 elements, counted(threads, "thread"));
        return {" Shared memory holds junk at the start of each block." + few,
                "Have the block's threads fill every element that will be read, those at the edge "
                "of the data too, and then call __syncthreads()."};
    }
    Explanation said{" New device memory holds junk, not zeros."};
    const Region* region = step.grid.linker.memory.find(address);
    if (region == nullptr) return said;
    const std::uint64_t offset = address - region->address, filled = region->filled_bytes;
    if (region->is_between_rows(offset)) return explain_pitch(*region);
    if (region->is_array()) {
        said = {filled == 0 ? " A new CUDA array holds junk, not zeros."
                            : " The copies to it left that out. A copy's width counts bytes, but "
                              "in cudaMemcpy3D it counts texels.",
                "Fill the whole array before the launch. Give cudaMemcpy2DToArray `width * "
                "sizeof(float)`, with your own type, as its width."};
    } else if (region->on_heap) {
        said.fix = "malloc and new do not clear memory. Write each element before you read it.";
    } else if (region->pitch != 0 && filled != 0 && offset >= filled) {
        said = {fmt::format(" Its rows lie a pitch of {} bytes apart, and the copies to it stopped "
                            "at byte {}.",
                            region->pitch, filled),
                "Fill it with cudaMemcpy2D or cudaMemset2D, which take the pitch."};
    } else if (filled != 0 && offset >= filled &&
               (filled * bytes == region->bytes || filled == sizeof(Address))) {
        said = {
            fmt::format(" Copies and memsets filled only {} of its {} bytes, which is {}.", filled,
                        region->bytes,
                        filled * bytes == region->bytes ? "its number of elements with no sizeof"
                                                        : "what sizeof gives for a pointer"),
            "cudaMemcpy and cudaMemset count bytes: multiply the number of elements by sizeof "
            "of their type."};
    }
    return said;
}

}  // namespace warpschool::sim
