#include "analysis/speed/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/speed/line_reasons.hpp"
#include "base/text.hpp"

namespace warpschool::analysis {
namespace {

constexpr std::size_t most_lines = 40;
constexpr double least_share = 0.005;

struct UnitAdvice {
    Bound unit;
    std::string_view remedy, topic;
};

constexpr UnitAdvice unit_advice[] = {
    {Bound::device_memory,
     "Move fewer bytes: use all of each sector, read nothing twice, join passes together, or use a "
     "smaller type.",
     "roofline"},
    {Bound::l2_cache,
     "Ask L2 for less: fill whole lines with each request, and keep what is used again in shared "
     "memory or registers.",
     "coalescing"},
    {Bound::l1_cache,
     "Make fewer requests, each to as few lines as it can be, and keep what is used again in "
     "registers.",
     "coalescing"},
    {Bound::shared_memory,
     "Remove any bank conflicts, and then use each value several times from a register.",
     "bank-conflicts"},
    {Bound::constant_cache,
     "Have all of a warp's threads read the same address, and keep a table of more than 1 KB in "
     "shared memory.",
     ""},
    {Bound::issue,
     "Execute fewer instructions: unroll inner loops, load wider, work out fewer indices and "
     "guards, and launch no threads that have nothing to do.",
     ""},
    {Bound::single_precision, "Only fewer operations can help, or the tensor cores.", "roofline"},
    {Bound::double_precision, "Use float wherever it will do.", "roofline"},
    {Bound::integer, "Work out fewer indices, comparisons and divisions for each result.", ""},
    {Bound::special_functions, "Work out fewer sines, powers, roots, divisions and conversions.",
     ""},
    {Bound::tensor_cores, "Only fewer products can help, or a narrower type.", "roofline"},
};

Diagnosis too_few_warps(const KernelProfile& profile, const Demand& all,
                        const hardware::Card& card) {
    const KernelOccupancy& occupancy = profile.occupancy;
    const double memory = all[Use::waits_for_memory], barrier = all[Use::waits_at_barrier];
    const std::string waits =
        fmt::format("No unit is busy: warps mostly wait {}.", memory + barrier < all.waits() / 2
                                                                  ? "for their own last results"
                                                              : memory > barrier ? "for loads"
                                                                                 : "at barriers");
    if (occupancy.waves < 0.75) {
        return {fmt::format("{} The grid has {}, and the card has room for {}.", waits,
                            counted(profile.blocks, "block"),
                            occupancy.blocks_per_multiprocessor * card.limits.multiprocessors),
                "Share the work among more threads.", "occupancy"};
    }
    if (occupancy.theoretical < 0.7) {
        const std::string scarce = replaced(occupancy.limiter, "-", " ");
        return {
            fmt::format("{} There are too few of them to fill the time, for want of {}.", waits,
                        occupancy.limiter == "blocks" ? "room for more such small blocks" : scarce),
            fmt::format(
                "{}, or give each thread more loads and sums that do not depend on each other.",
                occupancy.limiter == "blocks" ? "Use blocks of 128 threads or more"
                                              : "Let each block take less of the " + scarce),
            "occupancy"};
    }
    return {waits, "Give each thread several elements, and load them all before using the first.",
            "occupancy"};
}

Diagnosis cause_of(const KernelProfile& profile, const Demand& all, const Timing& timing,
                   const hardware::Card& card) {
    switch (profile.bound) {
        case Bound::atomics:
            if (timing.contention.of_stores) {
                return {
                    "Most blocks store to one address, and L2 takes those stores one after "
                    "another, as it does atomics.",
                    "Let one thread of each block store, after __syncthreads_or."};
            }
            return {
                "L2 applies the atomics to one address one after another, and most of these fall "
                "on a few.",
                "Add up in each block first, and make one atomic for all of its threads."};
        case Bound::block_starts:
            return {fmt::format(
                        "The card starts about {:.0f} blocks a microsecond, and this grid has {}.",
                        card.speeds->block_starts, profile.blocks),
                    "Use fewer blocks: larger ones, or more elements for each thread.",
                    "occupancy"};
        case Bound::launch:
            return {"The kernel does so little that starting it takes longer.",
                    "Join it with the kernel before or after it, or give it more to do."};
        case Bound::uneven_blocks:
            return {fmt::format("Some blocks do far more than others. Shared out evenly, the work "
                                "would take {:.0f}% of the time.",
                                100 * (timing.even + timing.launch) / timing.total),
                    "Split the largest pieces of work among more threads, or start them first.",
                    "divergence"};
        case Bound::latency:
            return too_few_warps(profile, all, card);
        default:
            break;
    }
    const double busy = profile.busy_share(profile.bound);
    // Floats can be issued no faster than they are computed, so the two peaks come together.
    const bool all_floats =
        profile.bound == Bound::issue && profile.busy_share(Bound::single_precision) > 0.9 * busy;
    UnitAdvice advice = *std::ranges::find(
        unit_advice, all_floats ? Bound::single_precision : profile.bound, &UnitAdvice::unit);
    if (profile.bound == Bound::device_memory && timing.memory / timing.total > 1.3 * busy) {
        return {"Device memory is fully occupied, but with small pieces that lie far apart.",
                "Read and write whole lines of 128 bytes together.", "coalescing"};
    }
    const double memory = profile.busy_share(Bound::device_memory);
    const bool passes_on = profile.bound == Bound::l2_cache && memory > 0.75 * busy;
    if (passes_on) advice = unit_advice[0];
    if (has_memory_to_spare(profile) && advice.unit == Bound::device_memory) {
        advice.remedy =
            "Have more bytes in flight, with wider loads or several for each thread. Then move "
            "fewer.";
    }
    if (passes_on) {
        return {fmt::format("L2 runs at {:.0f}% of its peak, passing on data to and from device "
                            "memory, which runs at {:.0f}% of its own.",
                            100 * busy, 100 * memory),
                std::string(advice.remedy), std::string(advice.topic)};
    }
    return {fmt::format("It runs at {:.0f}% of the peak of {}.", 100 * busy,
                        names_of(profile.bound).words),
            std::string(advice.remedy), std::string(advice.topic)};
}

}  // namespace

double demand_on(Bound unit, const Demand& demand) {
    using enum Use;
    switch (unit) {
        case Bound::device_memory:
            return demand[memory_bus];
        case Bound::l2_cache:
            return std::max(
                {demand[l2_look_ups], demand[l2_outward], demand[l2_inward], demand[l2_fabric]});
        case Bound::l1_cache:
            return std::max({demand[l1_passes], demand[outward], demand[inward] / 2});
        case Bound::shared_memory:
            return demand[shared_passes];
        case Bound::constant_cache:
            return demand[constant];
        case Bound::issue:
            return demand[issue];
        case Bound::single_precision:
            return demand[single_precision];
        case Bound::double_precision:
            return demand[double_precision];
        case Bound::integer:
            return std::max(demand[integer], demand[multiply]);
        case Bound::special_functions:
            return demand[special];
        case Bound::tensor_cores:
            return demand[tensor];
        default:
            return 0;
    }
}

// As far as a unit is busy, a line costs its part of that unit's work. For the rest of the time it
// costs its part of the warps' waiting, as Nsight Compute's stall sampling would show.
void diagnose(const workload::Workload& work, const std::vector<Demand>& lines,
              const Timing& timing, const hardware::Card& card, KernelProfile& profile) {
    const auto load_of = [&](std::size_t line) {
        if (profile.bound == Bound::atomics)
            return work.lines[line]
                .of(timing.contention.of_stores ? workload::Traffic::store
                                                : workload::Traffic::atomic)
                .cost;
        const bool in_l1 =
            profile.bound == Bound::l1_cache || profile.bound == Bound::shared_memory;
        return in_l1 ? demand_on(Bound::l1_cache, lines[line]) +
                           demand_on(Bound::shared_memory, lines[line])
                     : demand_on(profile.bound, lines[line]);
    };
    Demand all;
    double load = 0;
    for (std::size_t line = 0; line < lines.size(); ++line) {
        all += lines[line];
        load += load_of(line);
    }
    profile.diagnosis = cause_of(profile, all, timing, card);
    if (profile.occupancy.spill_bytes > 0) {
        profile.diagnosis.why +=
            fmt::format(" It also spills {} of each thread's registers to local memory.",
                        counted(profile.occupancy.spill_bytes, "byte"));
        if (profile.bound == Bound::latency) profile.diagnosis.topic = "spills";
    }
    if (std::ranges::any_of(work.lines, &workload::LineTally::swaps)) {
        profile.diagnosis.why +=
            " The model leaves out the retries of atomicCAS: if many warps want one address, a "
            "card takes far longer.";
    }

    const double busy = load > 0 ? profile.busy_share(profile.bound) : 0;
    for (std::size_t line = 0; line < lines.size(); ++line) {
        const double share = (load > 0 ? busy * load_of(line) / load : 0) +
                             (1 - busy) * lines[line].waits() / std::max(all.waits(), 1.0);
        if (share < least_share) continue;
        profile.lines.push_back(reason_for(work.lines[line], lines[line], profile));
        profile.lines.back().share = share;
    }
    std::ranges::stable_sort(profile.lines, std::greater(), &LineCost::share);
    if (profile.lines.size() > most_lines) profile.lines.resize(most_lines);
}

}  // namespace warpschool::analysis
