#include "sim/measure/counting.hpp"

#include <algorithm>

#include "sim/measure/request_costs.hpp"

namespace warpschool::sim {
namespace {

class Counting {
public:
    Counters counters;

    void on(const event::BlockStarted& event) { blocks_[event.block] = {}; }

    void on(const event::Accessed& event) {
        const auto& [step, request] = event;
        if ((request.global | request.shared) != step.lanes) count_constant(request);
        // A bulk copy does not pass through the banks as a warp's request does.
        if ((request.global | (step.op.code == Code::bulk_copy ? 0 : request.shared)) == 0) return;
        request.use == Use::atomic ? count_atomic(request) : count_load_or_store(request);

        BlockTally& block = blocks_[*step.warp.block];
        WarpTally& warp = block.warps[step.warp.index];
        ++counters.accesses;
        counters.busiest_warp_accesses = std::max(counters.busiest_warp_accesses, ++warp.accesses);
        counters.busiest_block_accesses =
            std::max(counters.busiest_block_accesses, ++block.accesses);
        if ((step.lanes & (step.lanes - 1)) == 0) counters.lone_values += step.op.elements;
        if (request.use == Use::read) return;
        counters.threads_that_wrote += std::popcount(request.global & ~warp.wrote_global);
        warp.wrote_global |= request.global;
    }

    void on(const event::Diverged& /*event*/) { ++counters.divergent_branches; }

    void on(const event::BarrierOpened& event) {
        const bool is_named = &event.barrier < &event.block.barriers[named_barriers];
        counters.barriers += event.whole_block && is_named ? 1 : 0;
    }

    void on(const event::Exchanging& event) {
        if (passes_values(event.parties.front().op.as<Exchange>())) ++counters.warp_exchanges;
    }

    void on(const event::Called& event) {
        counters.deepest_recursion =
            std::max<std::uint64_t>(counters.deepest_recursion, event.callee.recursion);
        counters.deepest_stack_bytes =
            std::max(counters.deepest_stack_bytes, event.callee.stack_bytes);
    }

private:
    struct WarpTally {
        std::uint64_t accesses = 0;
        Lanes wrote_global = 0;
    };
    struct BlockTally {
        std::uint64_t accesses = 0;
        std::array<WarpTally, most_warps_in_block> warps;
    };

    void count_constant(const Request& request) {
        std::array<Address, warp_size> addresses;
        auto end = addresses.begin();
        for (const Piece& piece : request) {
            if (piece.target.region == nullptr || !piece.target.region->constant) continue;
            for (unsigned i = 0; i < (piece.step == 0 ? 1 : piece.count); ++i)
                *end++ = piece.address + i * piece.step;
        }
        if (end == addresses.begin()) return;
        std::sort(addresses.begin(), end);
        ++counters.constant_load_requests;
        counters.constant_load_addresses += std::unique(addresses.begin(), end) - addresses.begin();
    }

    void count_atomic(const Request& request) {
        counters.global_atomics += std::popcount(request.global);
        counters.shared_atomics += std::popcount(request.shared);
        if (request.global != 0) counters.global_atomic_sectors += sectors_of(request);
    }

    void count_load_or_store(const Request& request) {
        const bool loads = request.use == Use::read;
        if (request.global != 0) {
            ++(loads ? counters.global_load_requests : counters.global_store_requests);
            (loads ? counters.global_load_sectors : counters.global_store_sectors) +=
                sectors_of(request);
        }
        if (request.shared != 0) {
            ++(loads ? counters.shared_load_requests : counters.shared_store_requests);
            (loads ? counters.shared_load_conflicts : counters.shared_store_conflicts) +=
                bank_conflicts_of(request);
        }
    }

    BySlot<BlockTally> blocks_;
};

class LineCounting final : public CountingByLine {
public:
    void on(const event::BlockStarted& event) {
        for (auto& [line, counting] : lines_) counting.on(event);
    }
    void on(const event::Accessed& event) { lines_[event.step.line()].on(event); }
    void on(const event::Diverged& event) { lines_[event.step.line()].on(event); }
    void on(const event::Exchanging& event) { lines_[event.parties.front().line()].on(event); }
    void on(const event::Called& event) { lines_[event.step.line()].on(event); }

    [[nodiscard]] std::map<LineId, Counters> counters() const override {
        std::map<LineId, Counters> all;
        for (const auto& [line, counting] : lines_) all[line] = counting.counters;
        return all;
    }

private:
    std::map<LineId, Counting> lines_;
};

}  // namespace

const CountingByLine& add_counting_by_line(Grid& grid) {
    return grid.observers.add<LineCounting>();
}

Counters& add_counting(Grid& grid) {
    Counters& counters = grid.observers.add<Counting>().counters;
    counters.deepest_stack_bytes = grid.kernel.frame_bytes;
    return counters;
}

}  // namespace warpschool::sim
