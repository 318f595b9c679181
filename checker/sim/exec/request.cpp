#include "sim/exec/request.hpp"

#include "sim/exec/bad_access.hpp"
#include "sim/exec/clusters.hpp"

namespace warpschool::sim {
namespace {

bool fits(std::int64_t offset, std::uint64_t bytes, std::uint64_t size) {
    return offset >= 0 && offset + bytes <= size;
}

[[gnu::noinline]] Region* find_region(const Step& step, Address address) {
    return step.grid.linker.memory.find(address);
}

Target resolve_global(const Step& step, Address address, std::uint64_t bytes) {
    Region*& region = step.op.region;
    if (region == nullptr || region->freed || !region->holds(address, bytes)) {
        region = find_region(step, address);
        if (region == nullptr || region->freed || !region->holds(address, bytes)) return {};
    }
    const std::uint64_t offset = address - region->address;
    return {region->storage->data() + offset, 0, region->storage.get(), offset, region};
}

[[gnu::noinline]] void make_shared_variable(const Step& step, Block& block, std::uint32_t slot) {
    auto& shared = block.shared;
    if (shared.size() <= slot) shared.resize(slot + 1);
    shared[slot] =
        std::make_unique<Storage>(step.grid.shared_bytes(slot), step.grid.setup.seed + slot);
}

Target resolve_shared(const Step& step, Address address, std::uint64_t bytes) {
    address = in_cluster(step, address);
    const auto [slot, offset] = SharedAddress::of(address);
    const std::uint32_t size = step.grid.shared_bytes(slot);
    if (!fits(offset, bytes, size)) return {};
    Block& block = owner_of(step, address);
    auto& shared = block.shared;
    if (shared.size() <= slot || !shared[slot]) make_shared_variable(step, block, slot);
    return {shared[slot]->data() + offset, 0, shared[slot].get(),
            static_cast<std::uint64_t>(offset), nullptr};
}

Target resolve_local(const Step& step, Address address, std::uint64_t bytes) {
    const LocalAddress local = LocalAddress::of(address);
    Frame* frame = frame_of(step, local);
    if (frame == nullptr) return {};
    const Extent& object = frame->routine->objects[local.object];
    if (!fits(local.offset - object.offset, bytes, object.bytes)) return {};
    return {frame->locals.data() + local.offset, frame->routine->local_bytes};
}

}  // namespace

Frame* frame_of(const Step& step, const LocalAddress& local) {
    Frame* frame = &step.frame;
    while (frame != nullptr && frame->serial != local.call) frame = frame->caller;
    return frame != nullptr && local.object < frame->routine->objects.size() ? frame : nullptr;
}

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

Request::Request(const Step& step, Use use) : use(use) {
    const Op& op = step.op;
    const Row& row = step.frame.row(op.address());
    const Address kept = op.shared ? ~std::uint32_t{0} : ~Address{0};
    const Address window = op.shared ? start_of(Window::shared) : 0;
    const unsigned size = op.bytes();
    AccessPattern& pattern = step.grid.patterns[op.pattern];
    if (!op.reuses_pattern) {
        pattern.neighbours = compare_neighbours(row, size, kept);
        pattern.object_bytes = 0;
    }
    const Lanes paired = step.lanes >> 1;
    const Lanes levels = pattern.neighbours.level & paired,
                rises = pattern.neighbours.rising & paired;
    for (Lanes left = step.lanes; left != 0;) {
        const unsigned first = first_of(left);
        const unsigned level = std::countr_one(levels >> first),
                       rising = std::countr_one(rises >> first);
        const Address address = in_cluster(step, ((row.lane[first] + op.offset) & kept) | window);
        if ((address & (size - 1)) != 0) halt_at_misaligned(step, first, address, size, use);
        Piece& piece = pieces_[count_];
        piece.address = address;
        piece.lane = first;
        piece.count = 1 + level + rising;
        piece.step = rising != 0 ? size : 0;
        piece.size = size;
        left &= ~bit_range(first, 1 + level + rising);
        // The pieces nearly always lie in one object, which is then looked up only once.
        const std::uint64_t bytes = std::uint64_t{rising + 1} * size,
                            within = address - pattern.object;
        if (within < pattern.object_bytes && bytes <= pattern.object_bytes - within) {
            piece.target = {pattern.storage->data() + within, 0, pattern.storage, within,
                            pattern.region};
            add(step, piece);
        } else {
            look_up(step, piece, pattern);
        }
    }
}

[[gnu::noinline, gnu::flatten]] void Request::look_up(const Step& step, Piece& piece,
                                                      AccessPattern& pattern) {
    const Target& target = piece.target = resolve(step, piece.address, piece.bytes(), use);
    if (target.data == nullptr) return add_each_lane(step, piece);
    add(step, piece);
    if (target.storage == nullptr) return;
    pattern.object = piece.address - target.offset;
    pattern.object_bytes = target.region != nullptr
                               ? target.region->bytes
                               : step.grid.shared_bytes(SharedAddress::of(piece.address).slot);
    pattern.storage = target.storage;
    pattern.region = target.region;
}

Request::Request(const Step& step, Use use, Address address, unsigned bytes) : use(use) {
    address = in_cluster(step, address);
    const Piece& piece = pieces_[0] = {
        address, first_of(step.lanes), 1, 0, bytes, resolve(step, address, bytes, use)};
    piece.target.data != nullptr ? add(step, piece) : add_each_lane(step, piece);
}

// The piece is in its place already.
inline void Request::add(const Step& step, const Piece& piece) {
    ++count_;
    const Target& target = piece.target;
    if (target.region != nullptr ? !target.region->constant : target.storage != nullptr)
        (target.region != nullptr ? global : shared) |= piece.lanes();
    if (step.op.code != Code::chosen_load) step.grid.surcharge += target.region != nullptr ? 2 : 1;
}

Request::Request(const Step& step, Use use, const Row& addresses, unsigned bytes) : use(use) {
    const Neighbours neighbours = compare_neighbours(addresses, bytes, ~Address{0});
    const Lanes paired = step.lanes >> 1;
    for (Lanes left = step.lanes; left != 0;) {
        const unsigned first = first_of(left);
        const unsigned level = std::countr_one((neighbours.level & paired) >> first);
        const unsigned rising = std::countr_one((neighbours.rising & paired) >> first);
        Piece& piece = pieces_[count_];
        piece = {addresses.lane[first], first, 1 + level + rising, rising != 0 ? bytes : 0, bytes};
        piece.target = resolve(step, piece.address, piece.bytes(), use);
        left &= ~piece.lanes();
        piece.target.data != nullptr ? add(step, piece) : add_each_lane(step, piece);
    }
}

[[gnu::noinline]] void Request::add_each_lane(const Step& step, Piece piece) {
    for_each_lane(piece.lanes(), [&](unsigned lane) {
        Piece& one = pieces_[count_] = piece.only(lane);
        one.target = resolve(step, one.address, one.size, use);
        // The load that a chosen load stands for has had its misses announced.
        if (one.target.data == nullptr && step.op.code != Code::chosen_load) {
            step.grid.surcharge += 4;
            miss(step, lane, one.address, one.size, use);
            one.target.data = junk_[lane].data();
            fill_with_junk(one.target.data, one.size, step.grid.setup.seed + one.address % 4096);
        }
        add(step, one);
    });
}

}  // namespace warpschool::sim
