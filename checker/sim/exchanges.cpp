#include "sim/exchanges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "sim/undefined.hpp"

namespace warpschool::sim {
namespace {

using State = Path::State;

// Positions in Op::regs.
constexpr unsigned mask_reg = 2, value_reg = 3, lane_reg = 4, segment_reg = 5;

/// What the lanes in one exchange have brought to it.
struct Offers {
    Lanes present = 0;
    /// The lanes that offer a true predicate.
    Lanes ayes = 0;
    std::array<std::uint64_t, warp_size> values;
    Undefined undefined;

    void add(const Step& party) {
        present |= party.lanes;
        if (party.op.as<Exchange>() == Exchange::sync) return;
        const Row& row = party.row(value_reg);
        const std::uint64_t width = bit_range(0, 8 * party.op.element_bytes);
        for_each_lane(party.lanes, [&](unsigned lane) {
            values[lane] = row.lane[lane] & width;
            if (((row.lane[lane] & 1) != 0) != party.op.negated) ayes |= only(lane);
        });
        const Undefined offered = undefined_in(party, party.op.regs[value_reg]);
        const Lanes before = undefined.lanes;
        if (offered.lanes != 0) undefined = offered;
        undefined.lanes |= before;
    }
};

/// The lane that `lane` reads in a shuffle, and whether that is within its segment.
std::pair<unsigned, bool> shuffle_source(const Step& step, unsigned lane) {
    const int self = static_cast<int>(lane);
    const auto operand = static_cast<int>(step.row(lane_reg).lane[lane] % warp_size);
    const std::uint64_t packed = step.row(segment_reg).lane[lane];
    const auto segment = static_cast<int>((packed >> 8) % warp_size);
    const int bound = (self & segment) | (static_cast<int>(packed % warp_size) & ~segment);
    int source = (self & segment) | (operand & ~segment);
    const auto kind = step.op.as<Exchange>();
    if (kind == Exchange::shuffle_up) source = self - operand;
    if (kind == Exchange::shuffle_down) source = self + operand;
    if (kind == Exchange::shuffle_xor) source = self ^ operand;
    const bool within = kind == Exchange::shuffle_up ? source >= bound : source <= bound;
    return {within ? source : self, within};
}

void shuffle(const Step& step, const Offers& offers) {
    Undefined passed = offers.undefined, absent{.cause = Undefined::Cause::absent_lane};
    passed.lanes = 0;
    for_each_lane(step.lanes, [&](unsigned lane) {
        const auto [source, within] = shuffle_source(step, lane);
        const bool present = (offers.present & only(source)) != 0;
        if ((offers.undefined.lanes & only(source)) != 0) passed.lanes |= only(lane);
        if (!present) {
            if (absent.lanes == 0)
                absent = {0, absent.cause, static_cast<std::uint8_t>(lane), 0, source, step.line()};
            absent.lanes |= only(lane);
        }
        step.row(0).lane[lane] = present ? offers.values[source] : 0;
        step.row(1).lane[lane] = within ? 1 : 0;
    });
    set_undefined(step, step.op.regs[0], passed);
    if (!step.source().in_library) set_undefined(step, step.op.regs[0], absent);
}

void vote_or_match(const Step& step, const Offers& offers) {
    const auto kind = step.op.as<Exchange>();
    for_each_lane(step.lanes, [&](unsigned lane) {
        const Lanes group = (step.row(mask_reg).lane[lane] | only(lane)) & offers.present;
        Lanes chosen = group & offers.ayes;
        if (kind >= Exchange::match_any) {
            chosen = 0;
            for_each_lane(group, [&](unsigned other) {
                if (offers.values[other] == offers.values[lane]) chosen |= only(other);
            });
        }
        std::uint64_t result = chosen;
        if (kind == Exchange::all) result = chosen == group ? 1 : 0;
        if (kind == Exchange::any) result = chosen != 0 ? 1 : 0;
        if (kind == Exchange::uniform) result = chosen == group || chosen == 0 ? 1 : 0;
        if (kind == Exchange::match_all && chosen != group) result = 0;
        step.row(0).lane[lane] = result;
        step.row(1).lane[lane] = chosen == group ? 1 : 0;
    });
}

constexpr const char* fix_for_a_mask =
    "Make the mask name exactly the lanes that make the call. __ballot_sync on the condition, "
    "before the branch, gives that mask.";

void report_not_in_mask(const Step& step, Lanes mask, unsigned lane) {
    Reporter& reporter = step.grid.reporter;
    reporter.report({FindingKind::barrier_divergence, step.line()}, [&](Finding& finding) {
        finding.message = fmt::format(
            "{} (lane {}) called a *_sync function with the mask {:#010x}, which leaves that lane "
            "out. Every thread that makes the call must be in the mask.",
            step.who(lane), lane, mask);
        finding.fix = fix_for_a_mask;
        finding.locations = {reporter.at(step.line(), "called by " + step.who(lane))};
    });
}

/// The parties may be at different ops, and in different calls.
void exchange(std::span<const Step> parties) {
    Offers offers;
    for (const Step& party : parties) offers.add(party);
    Grid& grid = parties.front().grid;
    Warp& warp = parties.front().warp;
    const auto kind = parties.front().op.as<Exchange>();
    for (const Step& party : parties) {
        for_each_value<Lanes>(party.row(mask_reg), party.lanes, [&](Lanes mask, Lanes lanes) {
            if ((lanes & ~mask) != 0) report_not_in_mask(party, mask, first_of(lanes & ~mask));
            const Lanes met = mask & offers.present;
            if ((met & lanes) != 0) grid.order.lanes_meet(warp.order, met, met == warp.live);
        });
        define_results(party);
        if (kind != Exchange::sync) (kind < Exchange::all ? shuffle : vote_or_match)(party, offers);
    }
    if (kind != Exchange::sync) ++grid.counters.warp_exchanges;
}

bool are_partners(const Path& a, const Path& b) {
    return b.state == State::at_exchange && a.op().variant == b.op().variant &&
           a.first_value(mask_reg) == b.first_value(mask_reg);
}

Lanes still_awaited(const Warp& warp, const Path& path) {
    Lanes awaited = path.first_value(mask_reg) & warp.live;
    for (const Path& other : warp.paths) {
        if (are_partners(path, other)) awaited &= ~other.lanes;
    }
    return awaited;
}

void exchange_with_partners(Grid& grid, Warp& warp, const Path& path) {
    std::vector<Step> parties;
    for (Path& other : warp.paths) {
        if (!are_partners(path, other)) continue;
        parties.push_back(step_of(grid, warp, other));
        other.state = State::ready;
    }
    exchange(parties);
}

void report_absent_lanes(Grid& grid, Warp& warp, const Path& path) {
    const Step step = step_of(grid, warp, path);
    const unsigned absent = first_of(still_awaited(warp, path));
    const Path& other = *std::find_if(warp.paths.begin(), warp.paths.end(), [&](const Path& each) {
        return (each.lanes & only(absent)) != 0;
    });
    grid.reporter.report({FindingKind::barrier_divergence, step.line()}, [&](Finding& finding) {
        const std::string who = step.who(first_of(path.lanes));
        finding.message = fmt::format(
            "{} called a *_sync function with the mask {:#010x}. That names lane {}, which never "
            "makes the call with that mask, so the two wait for each other.",
            who, path.first_value(mask_reg), absent);
        finding.fix = fix_for_a_mask;
        finding.locations = {
            grid.reporter.at(step.line(), who + " waits here"),
            grid.reporter.at(step_of(grid, warp, other).line(), step.who(absent) + " waits here")};
    });
}

}  // namespace

bool exchange_at_once(const Step& step) {
    Lanes named = 0;
    const Row& masks = step.row(mask_reg);
    if (step.lanes != step.warp.live) {
        for_each_lane(step.lanes, [&](unsigned lane) { named |= masks.lane[lane]; });
    }
    if ((named & step.warp.live & ~step.lanes) != 0) return false;
    exchange({&step, 1});
    return true;
}

void wait_for_exchange(const Step& step, std::uint32_t next) {
    for_each_value<Lanes>(step.row(mask_reg), step.lanes, [&](Lanes /*mask*/, Lanes lanes) {
        step.warp.paths.push_back({&step.frame, next, lanes, State::at_exchange});
    });
    ++step.grid.events;
    finish_exchanges(step.grid, step.warp);
}

bool force_stuck_exchange(Grid& grid, Warp& warp) {
    for (const Path& path : warp.paths) {
        if (path.state != State::at_exchange) continue;
        report_absent_lanes(grid, warp, path);
        exchange_with_partners(grid, warp, path);
        return true;
    }

    return false;
}

void finish_exchanges(Grid& grid, Warp& warp) {
    for (const Path& path : warp.paths) {
        if (path.state == State::at_exchange && still_awaited(warp, path) == 0) {
            exchange_with_partners(grid, warp, path);
        }
    }
}

}  // namespace warpschool::sim
