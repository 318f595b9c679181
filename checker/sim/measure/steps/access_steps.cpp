#include "sim/measure/steps/access_steps.hpp"

#include <cstring>
#include <utility>

#include "sim/measure/request_costs.hpp"

namespace warpschool::sim {

void AccessSteps::about_to_access(const Step& step) {
    unwritten_ = 0;
    if (!step.op.is_access()) return;
    const Row& addresses = step.frame.row(step.op.address());
    const Region* region = nullptr;
    for_each_lane(step.lanes, [&](unsigned lane) {
        const Address address = addresses.lane[lane] + step.op.offset;
        const Storage* storage = nullptr;
        std::uint64_t offset = 0;
        if (step.op.shared || window_of(address) == Window::shared) {
            const SharedAddress place = SharedAddress::of(address);
            const auto& made = step.warp.block->shared;
            offset = place.offset;
            if (offset >= step.grid.shared_bytes(place.slot)) return;
            storage = place.slot < made.size() ? made[place.slot].get() : nullptr;
        } else {
            if (region == nullptr || !region->holds(address))
                region = step.grid.linker.memory.find(address);
            if (region == nullptr || region->freed) return;
            storage = region->storage.get();
            offset = address - region->address;
        }
        if (storage == nullptr || !storage->all_written(offset, 1)) unwritten_ |= only(lane);
    });
}

void AccessSteps::accessed(const OpenStep& open, const Step& step, const Request& request) {
    shares_.clear();
    const Storage* last = nullptr;
    auto share = shares_.end();
    for (const Piece& piece : request) {
        const Target& target = piece.target;
        if (target.storage == nullptr) continue;
        if (std::exchange(last, target.storage) != target.storage) {
            const std::optional<std::uint32_t> array = arrays_.near(step, piece.address);
            if (!array) {
                last = nullptr;
                continue;
            }
            arrays_.accessed(*array, step.op);
            share = std::ranges::find(shares_, *array, &Share::array);
            if (share == shares_.end()) share = shares_.insert(share, {*array, 0, piece.size});
        }
        share->lanes |= piece.lanes();
        for_each_lane(piece.lanes(), [&](unsigned lane) {
            share->offsets[lane] = target.offset + (lane - piece.lane) * piece.step;
            share->data[lane] = target.data + (lane - piece.lane) * piece.step;
        });
    }
    const steps::Action action = request.use == Use::read    ? steps::Action::read
                                 : request.use == Use::write ? steps::Action::write
                                                             : steps::Action::atomic;
    for (const Share& one : shares_) {
        const bool is_shared = recording_.arrays[one.array].shared;
        const bool is_counted = shares_.size() == 1 && step.op.is_access();
        add(open, one, action,
            !is_counted ? 0
            : is_shared ? 1 + bank_conflicts_of(request)
                        : sectors_of(request));
    }
}

// A wide access becomes an event for each cell. One that does not fit the cells has no values.
void AccessSteps::add(const OpenStep& open, const Share& share, steps::Action action,
                      std::uint32_t cost) {
    constexpr unsigned most_cells = 16;
    const unsigned cell = recording_.arrays[share.array].cell.bytes;
    bool fits = share.bytes % cell == 0 && share.bytes / cell <= most_cells;
    for_each_lane(share.lanes, [&](unsigned lane) { fits &= share.offsets[lane] % cell == 0; });
    steps::Event event{.action = action,
                       .subject = share.array,
                       .lanes = share.lanes,
                       .bytes = fits ? cell : share.bytes,
                       .unwritten = unwritten_ & share.lanes,
                       .cost = cost};
    if (!fits) return log_.add(open, event, nullptr, &share.offsets);
    for (unsigned within = 0; within < share.bytes; within += cell) {
        steps::Values values{}, offsets{};
        for_each_lane(share.lanes, [&](unsigned lane) {
            std::memcpy(&values[lane], share.data[lane] + within, cell);
            offsets[lane] = share.offsets[lane] + within;
        });
        log_.add(open, event, &values, &offsets);
        event.cost = 0;
    }
}

void AccessSteps::missed(OpenStep& open, const Step& step, const Miss& miss) {
    const std::optional<std::uint32_t> array = arrays_.near(step, miss.address);
    if (!array) return;
    arrays_.accessed(*array, step.op);
    steps::Values offsets{};
    offsets[miss.lane] = miss.address - recording_.arrays[*array].address;
    StepLog::note(open,
                  {.action = steps::Action::missed,
                   .subject = *array,
                   .lanes = only(miss.lane),
                   .bytes = miss.bytes},
                  &offsets);
}

}  // namespace warpschool::sim
