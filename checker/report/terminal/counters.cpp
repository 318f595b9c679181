#include "report/terminal/counters.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/timeline.hpp"
#include "base/text.hpp"
#include "report/chart.hpp"

namespace warpschool::report {
namespace {

constexpr std::size_t most_entries = 40;

/// Launches from one line that counted the same.
struct CountedKernel {
    const Operation* kernel;
    std::size_t launches = 1;
};

std::string row(std::string_view name, std::uint64_t count, std::string_view more = {}) {
    return count == 0 ? "" : fmt::format("  {:<22}{:>12}{}\n", name, count, more);
}

std::string per_request(std::string_view name, std::uint64_t requests, std::uint64_t count,
                        std::string_view noun) {
    if (requests == 0) return {};
    return row(name, requests,
               fmt::format("   {}, {:.2f} each", counted(count, noun),
                           static_cast<double>(count) / static_cast<double>(requests)));
}

std::string rows_of(const Counters& c) {
    return row("warp instructions", c.warp_instructions) +
           per_request("global loads", c.global_load_requests, c.global_load_sectors, "sector") +
           per_request("global stores", c.global_store_requests, c.global_store_sectors, "sector") +
           per_request("shared loads", c.shared_load_requests, c.shared_load_conflicts,
                       "bank conflict") +
           per_request("shared stores", c.shared_store_requests, c.shared_store_conflicts,
                       "bank conflict") +
           per_request("constant loads", c.constant_load_requests, c.constant_load_addresses,
                       "distinct read") +
           row("global atomics", c.global_atomics) + row("shared atomics", c.shared_atomics) +
           row("shuffles and votes", c.warp_exchanges) + row("barriers", c.barriers) +
           row("divergent branches", c.divergent_branches) +
           row("grids that it launched", c.child_grids) +
           row("deepest stack, bytes", c.deepest_stack_bytes) +
           row("deepest recursion", c.deepest_recursion > 1 ? c.deepest_recursion : 0);
}

std::string entry_text(const Trace& trace, const CountedKernel& entry) {
    const Operation& kernel = *entry.kernel;
    const std::string heading = fmt::format(
        "{}<<<{}, {}>>>{}{}", one_line(kernel.kernel), shape_text(kernel.grid),
        shape_text(kernel.block), at_place_of(trace.calls[analysis::call_behind(kernel)]),
        entry.launches > 1 ? fmt::format(", each of {} launches", entry.launches) : "");
    return '\n' + wrapped(heading, 0) + rows_of(kernel.counters);
}

}  // namespace

std::string counters_text(const Trace& trace) {
    std::vector<CountedKernel> entries;
    std::size_t left_out = 0;
    for (const Operation& kernel : trace.operations) {
        if (kernel.counters.warp_instructions == 0) continue;
        const auto same =
            std::find_if(entries.begin(), entries.end(), [&](const CountedKernel& entry) {
                const Operation& other = *entry.kernel;
                return other.counters == kernel.counters && other.kernel == kernel.kernel &&
                       other.grid == kernel.grid && other.block == kernel.block &&
                       trace.calls[analysis::call_behind(other)].location.line ==
                           trace.calls[analysis::call_behind(kernel)].location.line;
            });
        if (same != entries.end()) {
            ++same->launches;
        } else if (entries.size() < most_entries) {
            entries.push_back({&kernel});
        } else {
            ++left_out;
        }
    }
    if (entries.empty())
        return "No kernel ran on the simulated device, so there are no counters.\n";

    std::string text = wrapped(
        "Counters from the simulated device. A load or store is one instruction of one warp. A "
        "sector is 32 bytes, so a full warp that reads floats needs at least 4.",
        0);
    for (const CountedKernel& entry : entries) text += entry_text(trace, entry);
    if (left_out > 0) text += fmt::format("\nLaunches left out: {}.\n", left_out);
    return text;
}

}  // namespace warpschool::report
