#include "sim/exec/special.hpp"

#include <algorithm>

namespace warpschool::sim {
namespace {

constexpr std::uint64_t cycles_per_nanosecond = 2, longest_clock_step = 1 << 22;
constexpr std::uint64_t longest_sleep = 1'000'000;

std::uint32_t along(const Dim3& size, Special axis, Special x_axis) {
    const int index = static_cast<int>(axis) - static_cast<int>(x_axis);
    return index == 0 ? size.x : index == 1 ? size.y : size.z;
}

void read_thread_index(const Step& step, Special axis) {
    const Dim3& shape = step.grid.config.block;
    const std::uint32_t first = step.warp.index * warp_size;
    Dim3 index = index_in(shape, first);
    if (index.x + warp_size <= shape.x) {
        const std::uint32_t start = along(index, axis, Special::thread_x);
        return (axis == Special::thread_x ? fill_rising : fill)(step.row(0), step.lanes, start);
    }
    // The warp covers several rows of the block.
    for (unsigned lane = 0; lane < warp_size;) {
        const unsigned count = std::min(shape.x - index.x, warp_size - lane);
        const Lanes lanes = step.lanes & bit_range(lane, count);
        axis == Special::thread_x ? fill_rising(step.row(0), lanes, std::uint64_t{index.x} - lane)
                                  : fill(step.row(0), lanes, along(index, axis, Special::thread_x));
        lane += count;
        index.x = 0;
        if (++index.y < shape.y) continue;
        index.y = 0;
        ++index.z;
    }
}

Lanes lane_value(Special special, unsigned lane) {
    const Lanes below = only(lane) - 1;
    switch (special) {
        case Special::lanes_equal:
            return only(lane);
        case Special::lanes_below:
            return below;
        case Special::lanes_up_to:
            return below | only(lane);
        case Special::lanes_above:
            return ~(below | only(lane));
        case Special::lanes_from:
            return ~below;
        default:
            return lane;
    }
}

std::uint64_t read_clock(const Step& step) {
    std::uint64_t& jump = step.warp.clock_step;
    jump = std::min(jump + jump / 8 + 1, longest_clock_step);
    step.warp.seen += jump + step.grid.cycles;
    return step.grid.cycles += jump;
}

std::uint64_t warp_value(const Step& step, Special special) {
    const Grid& grid = step.grid;
    const Block& block = *step.warp.block;
    const DeviceProfile& device = grid.setup.profile;
    if (special <= Special::block_z) return along(block.index, special, Special::block_x);
    if (special <= Special::block_size_z)
        return along(grid.config.block, special, Special::block_size_x);
    if (special <= Special::grid_size_z)
        return along(grid.config.grid, special, Special::grid_size_x);
    if (special >= Special::cluster_x && special <= Special::cluster_size_z) {
        const Dim3 clusters = grid.config.clusters(), shape = grid.config.cluster_shape();
        const std::array triples{index_in(clusters, block.cluster->number), clusters,
                                 index_in(shape, block.rank), shape};
        const int from_first = static_cast<int>(special) - static_cast<int>(Special::cluster_x);
        return along(triples[from_first / 3], static_cast<Special>(from_first % 3), Special{});
    }
    const Address workspace = grid.workspace != nullptr ? grid.workspace->address : 0;
    switch (special) {
        case Special::warp:
            return step.warp.index;
        case Special::warps:
            return device.max_threads_per_multiprocessor / warp_size;
        case Special::multiprocessor:
            return block.number % std::max(device.multiprocessors, 1U);
        case Special::multiprocessors:
            return device.multiprocessors;
        case Special::grid:
            return grid.number;
        case Special::dynamic_shared_bytes:
            return grid.config.dynamic_shared_bytes;
        case Special::shared_bytes:
            return grid.config.dynamic_shared_bytes + grid.kernel.static_shared_bytes;
        case Special::rank:
            return block.rank;
        case Special::ranks:
            return block.cluster->blocks.size();
        case Special::has_clusters:
            return grid.config.cluster ? 1 : 0;
        case Special::reserved_shared:
            return step.grid.linker.reserved_shared_address();
        case Special::clock:
            return read_clock(step);
        case Special::clock_high:
            return read_clock(step) >> 32;
        case Special::timer:
            return read_clock(step) / cycles_per_nanosecond;
        case Special::timer_high:
            return read_clock(step) / cycles_per_nanosecond >> 32;
        case Special::workspace_high:
            return workspace >> 32;
        case Special::workspace_low:
            return workspace;
        default:
            return 0;
    }
}

}  // namespace

void read_special(const Step& step) {
    const auto special = step.op.as<Special>();
    if (special <= Special::thread_z) {
        read_thread_index(step, special);
    } else if (special >= Special::lane && special <= Special::lanes_from) {
        step.set_results([&](unsigned lane) { return lane_value(special, lane); });
    } else {
        step.set_result(warp_value(step, special));
    }
}

void pass_time(const Step& step) {
    const auto nanoseconds = static_cast<std::uint32_t>(step.row(0).lane[first_of(step.lanes)]);
    step.grid.cycles += std::min<std::uint64_t>(nanoseconds, longest_sleep) * cycles_per_nanosecond;
}

}  // namespace warpschool::sim
