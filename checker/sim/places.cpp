#include "sim/places.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace warpschool::sim {
namespace {

/// How far from an object a GPU lets an access go unnoticed: it maps global memory in large pages,
/// and gives a thread more local memory than it asked for. Shared memory ends where the block's
/// does.
constexpr std::uint64_t global_slack = 1 << 20, local_slack = 1 << 10, shared_granule = 128;
constexpr Address null_pages = 1 << 24;

/// An array or allocation, and where an access lies in relation to it.
struct Object {
    std::string name;
    std::uint64_t bytes = 0;
    std::int64_t offset = 0;
    std::uint64_t slack = 0;
    Location made_at;
};

bool fits(std::int64_t offset, std::uint64_t bytes, std::uint64_t size) {
    return offset >= 0 && offset + bytes <= size;
}

Frame* frame_of(const Step& step, const LocalAddress& local) {
    Frame* frame = &step.frame;
    while (frame != nullptr && frame->serial != local.call) frame = frame->caller;
    return frame != nullptr && local.object < frame->routine->objects.size() ? frame : nullptr;
}

Target resolve_global(const Step& step, Address address, std::uint64_t bytes) {
    Region*& region = step.op.region;
    if (region == nullptr || region->freed || !region->holds(address, bytes)) {
        region = step.grid.linker.memory.find(address);
        if (region == nullptr || region->freed || !region->holds(address, bytes)) return {};
    }
    const std::uint64_t offset = address - region->address;
    return {region->storage->data() + offset, 0, region->storage.get(), offset, region};
}

Target resolve_shared(const Step& step, Address address, std::uint64_t bytes) {
    const auto [slot, offset] = SharedAddress::of(address);
    const std::uint32_t size = step.grid.shared_bytes(slot);
    if (!fits(offset, bytes, size)) return {};
    auto& shared = step.warp.block->shared;
    if (shared.size() <= slot) shared.resize(slot + 1);
    if (!shared[slot]) shared[slot] = std::make_unique<Storage>(size, step.grid.setup.seed + slot);
    return {shared[slot]->data() + offset, 0, shared[slot].get(),
            static_cast<std::uint64_t>(offset)};
}

Target resolve_local(const Step& step, Address address, std::uint64_t bytes) {
    const LocalAddress local = LocalAddress::of(address);
    Frame* frame = frame_of(step, local);
    if (frame == nullptr) return {};
    const Extent& object = frame->routine->objects[local.object];
    if (!fits(local.offset - object.offset, bytes, object.bytes)) return {};
    return {frame->locals.data() + local.offset, frame->routine->local_bytes};
}

Object object_for(const Region& region, Address address) {
    Object object{.bytes = region.bytes,
                  .offset = static_cast<std::int64_t>(address - region.address),
                  .slack = global_slack,
                  .made_at = region.made_at};
    object.made_at.label = counted(region.bytes, "byte") + " allocated here";
    if (!region.name.empty()) {
        object.name = fmt::format("the {} variable `{}`", region.constant ? "constant" : "device",
                                  region.name);
    } else if (region.kind == MemoryKind::pinned) {
        object.name = "a pinned host buffer";
    } else {
        object.name =
            region.kind == MemoryKind::managed ? "a managed allocation" : "a device allocation";
    }
    return object;
}

std::optional<Object> shared_object(const Grid& grid, Address address) {
    const auto [slot, offset] = SharedAddress::of(address);
    const auto& variables = grid.linker.shared_variables();
    if (slot == 0 || slot >= variables.size()) return std::nullopt;
    Object object{.bytes = grid.shared_bytes(slot), .offset = offset};
    const std::uint64_t whole = round_up(
        grid.kernel.static_shared_bytes + grid.config.dynamic_shared_bytes, shared_granule);
    object.slack = offset < 0 ? whole + local_slack : whole - std::min(whole, object.bytes);
    object.name = fmt::format("the shared variable `{}`", variables[slot].name);
    if (slot == SharedAddress::dynamic_slot) {
        object.name = "the block's dynamic shared memory";
        object.made_at = grid.reporter.at(
            no_line, counted(object.bytes, "byte") + " of shared memory asked for here");
    }
    return object;
}

std::optional<Object> object_near(const Step& step, Address address) {
    const Window window = window_of(address);
    if (window == Window::shared) return shared_object(step.grid, address);
    if (window == Window::local) {
        const LocalAddress local = LocalAddress::of(address);
        const Frame* frame = frame_of(step, local);
        if (frame == nullptr) return std::nullopt;
        const Extent& extent = frame->routine->objects[local.object];
        return Object{"a local array", extent.bytes, local.offset - extent.offset, local_slack};
    }
    if (window == Window::arguments) {
        return Object{"the kernel's arguments", step.grid.kernel.parameter_bytes,
                      static_cast<std::int64_t>(address - start_of(window)), local_slack};
    }
    const Region* region = step.grid.linker.memory.nearest(address);
    if (region == nullptr) return std::nullopt;
    return object_for(*region, address);
}

/// One lane's access, in words.
struct Attempt {
    const Step& step;
    unsigned lane;
    unsigned bytes;
    Use use;

    [[nodiscard]] std::string text() const {
        const char* verb = use == Use::read ? "read" : use == Use::write ? "wrote" : "updated";
        return fmt::format("{} {} {}", step.who(lane), verb, counted(bytes, "byte"));
    }
    [[nodiscard]] std::string label() const {
        return (use == Use::read ? "read by " : "written by ") + step.who(lane);
    }
    [[noreturn]] void halt(FindingKind kind, const std::string& rest) const {
        step.halt(Fault::illegal_address, kind, text() + rest, label());
    }
};

void report_overrun(const Attempt& attempt, const Object& object) {
    const Step& step = attempt.step;
    const auto size = static_cast<std::int64_t>(object.bytes), bytes = std::int64_t{attempt.bytes};
    const bool faults = static_cast<std::uint64_t>(
                            std::max(-object.offset, object.offset + bytes - size)) > object.slack;
    Reporter& reporter = step.grid.reporter;
    reporter.report({FindingKind::out_of_bounds, step.line()}, [&](Finding& finding) {
        finding.message = fmt::format("{} that {} {} of {}, which has {}.", attempt.text(),
                                      attempt.bytes == 1 ? "lies" : "lie",
                                      object.offset < 0 ? "before the start" : "past the end",
                                      object.name, counted(object.bytes, "byte"));
        if (size >= bytes && size % bytes == 0 && object.offset % bytes == 0) {
            finding.message += fmt::format(
                " Counted in elements of that size, it used index {} where only 0 to {} exist.",
                object.offset / bytes, size / bytes - 1);
        } else {
            finding.message += fmt::format(" The access starts at byte {}.", object.offset);
        }
        finding.locations = {reporter.at(step.line(), attempt.label()), object.made_at};
    });
    if (faults) throw Halt{Fault::illegal_address};
}

void report_freed(const Attempt& attempt, const Region& region) {
    const Step& step = attempt.step;
    Reporter& reporter = step.grid.reporter;
    reporter.report({FindingKind::use_after_free, step.line()}, [&](Finding& finding) {
        const Object object = object_for(region, region.address);
        finding.message =
            fmt::format("{} of {} that had already been freed.", attempt.text(), object.name);
        finding.locations = {reporter.at(step.line(), attempt.label()), region.freed_at,
                             object.made_at};
        finding.locations[1].label = "freed here";
    });
}

void report_dead_local(const Attempt& attempt) {
    const Step& step = attempt.step;
    step.grid.reporter.report({FindingKind::use_after_free, step.line()}, [&](Finding& finding) {
        finding.message =
            attempt.text() +
            " through a pointer to a local variable whose function has returned, or "
            "that is another thread's. A local variable lasts only as long as its call.";
        finding.locations = {step.grid.reporter.at(step.line(), attempt.label())};
    });
}

}  // namespace

Target resolve(const Step& step, Address address, std::uint64_t bytes, Use use) {
    switch (window_of(address)) {
        case Window::global:
            return resolve_global(step, address, bytes);
        case Window::shared:
            return resolve_shared(step, address, bytes);
        case Window::local:
            return resolve_local(step, address, bytes);
        case Window::arguments: {
            const std::string& arguments = step.grid.config.arguments;
            const Address offset = address - start_of(Window::arguments);
            if (use != Use::read || offset + bytes > arguments.size()) return {};
            return {reinterpret_cast<std::byte*>(const_cast<char*>(arguments.data())) + offset};
        }
        default:
            return {};
    }
}

void report_bad_access(const Step& step, unsigned lane, Address address, unsigned bytes, Use use) {
    const Attempt attempt{step, lane, bytes, use};
    const Memory& memory = step.grid.linker.memory;
    const Region* region = memory.find(address);
    if (region != nullptr && region->freed) return report_freed(attempt, *region);
    if (const std::optional<Object> object = object_near(step, address)) {
        if (!fits(object->offset, bytes, object->bytes)) return report_overrun(attempt, *object);
        attempt.halt(FindingKind::crash,
                     fmt::format(" of {}, which a kernel can only read.", object->name));
    }
    if (window_of(address) == Window::local) return report_dead_local(attempt);
    // This comes first, since the host's static variables may have low addresses too.
    if (window_of(address) == Window::global && is_host_memory(memory, address)) {
        attempt.halt(FindingKind::host_pointer_on_device,
                     " through a pointer to the host's own memory, which a kernel cannot reach.");
    }
    if (address < null_pages) {
        attempt.halt(
            FindingKind::out_of_bounds,
            " through a null pointer. Was the memory allocated, and did the allocation succeed?");
    }
    attempt.halt(
        FindingKind::out_of_bounds,
        " through a pointer that leads nowhere near any allocation. Either the pointer was "
        "never set or the index is far too large, as an unsigned one is once it goes below 0.");
}

void halt_at_misaligned(const Step& step, unsigned lane, Address address, Use use) {
    const unsigned bytes = step.op.bytes();
    const Attempt attempt{step, lane, bytes, use};
    const std::optional<Object> object = object_near(step, address);
    if (!object) report_bad_access(step, lane, address, bytes, use);
    Reporter& reporter = step.grid.reporter;
    reporter.report({FindingKind::misaligned_access, step.line()}, [&](Finding& finding) {
        finding.message = attempt.text() + " at once";
        finding.locations = {reporter.at(step.line(), attempt.label())};
        if (object) {
            finding.message += fmt::format(", at byte {} of {}", object->offset, object->name);
            finding.locations.push_back(object->made_at);
        }
        finding.message +=
            fmt::format(". An access of that size must start at a multiple of {}.", bytes);
    });
    throw Halt{Fault::misaligned_address};
}

bool is_host_memory(const Memory& memory, Address address) {
    const auto page = static_cast<Address>(sysconf(_SC_PAGESIZE));
    return !memory.is_device_address(address) &&
           msync(reinterpret_cast<void*>(address / page * page), 1, MS_ASYNC) == 0;
}

Place describe_place(const Step& step, Address address, unsigned bytes) {
    const std::optional<Object> object = object_near(step, address);
    if (!object) return {"memory"};
    if (object->bytes == bytes) return {object->name, object->made_at};
    return {fmt::format("element {} of {}", object->offset / bytes, object->name), object->made_at};
}

}  // namespace warpschool::sim
