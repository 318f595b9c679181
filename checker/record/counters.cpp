#include "record/counters.hpp"

#include <algorithm>

namespace warpschool {

void add_counters(Counters& total, const Counters& more) {
    using C = Counters;
    for (const auto summed : {&C::warp_instructions,
                              &C::global_load_requests,
                              &C::global_load_sectors,
                              &C::global_store_requests,
                              &C::global_store_sectors,
                              &C::shared_load_requests,
                              &C::shared_store_requests,
                              &C::shared_load_conflicts,
                              &C::shared_store_conflicts,
                              &C::global_atomics,
                              &C::shared_atomics,
                              &C::warp_exchanges,
                              &C::barriers,
                              &C::divergent_branches,
                              &C::threads_that_wrote,
                              &C::global_atomic_sectors,
                              &C::accesses,
                              &C::lone_values,
                              &C::child_grids,
                              &C::child_threads,
                              &C::constant_load_requests,
                              &C::constant_load_addresses}) {
        total.*summed += more.*summed;
    }
    for (const auto most : {&C::deepest_stack_bytes, &C::deepest_recursion,
                            &C::busiest_warp_accesses, &C::busiest_block_accesses}) {
        total.*most = std::max(total.*most, more.*most);
    }
}

}  // namespace warpschool
