#include "grading/speed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/costs.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "grading/session.hpp"

namespace warpschool::checks {
namespace {

/// The timeline gives these their times, and their spans say all that they write.
constexpr OperationKind without_profiles[] = {OperationKind::copy, OperationKind::set,
                                              OperationKind::library};

/// Whether it is the launch's shape that keeps the card from being busy, more than any line.
bool is_idle(const KernelProfile& profile) {
    return profile.bound >= Bound::block_starts;
}

/// The costliest line, unless another that is nearly as costly wastes sectors or banks.
const LineCost& line_to_mend(const KernelProfile& profile) {
    const auto wasteful = std::ranges::find_if(profile.lines, [&](const LineCost& line) {
        return !line.request.offsets.empty() && 2 * line.share >= profile.lines.front().share;
    });
    return wasteful != profile.lines.end() ? *wasteful : profile.lines.front();
}

std::string reasons_for(const Speed& speed) {
    const KernelProfile& profile = *speed.profile;
    const std::string limit = fmt::format(" The limit in `{}` is {}. {}", speed.kernel,
                                          names_of(profile.bound).words, profile.diagnosis.why);
    if (profile.lines.empty()) return limit + " " + profile.diagnosis.remedy;
    const LineCost& line = line_to_mend(profile);
    const std::string cost = fmt::format(" Line {} has {:.0f}% of its time. {}", line.location.line,
                                         100 * line.share, line.diagnosis.why);
    const bool limit_first = is_idle(profile) || line.diagnosis.remedy.empty();
    return limit_first ? limit + " " + profile.diagnosis.remedy + cost
                       : limit + cost + " " + line.diagnosis.remedy;
}

Where lines_behind(const Run& run, const Speed& speed) {
    const KernelProfile& profile = *speed.profile;
    const Where line = profile.lines.empty()
                           ? Where()
                           : Where(line_to_mend(profile).location).labelled("the time goes here");
    const std::vector<Operation> launches = run.kernels();
    const Where launch =
        launched_at(run, *std::ranges::find(launches, speed.profile, &Operation::profile));
    if (is_idle(profile)) {
        const bool is_capped = profile.occupancy.theoretical < 0.5 && profile.occupancy.waves > 1 &&
                               profile.occupancy.limiter == "shared-memory";
        return (is_capped ? line_with("__shared__") : Where()) + launch + line;
    }
    // Conflicts and local memory are mended where the array is declared.
    const std::string topic = profile.lines.empty() ? "" : line_to_mend(profile).diagnosis.topic;
    if (topic == "bank-conflicts") return line + with_array(line) + with_index(line);
    if (topic == "coalescing") return with_index(line) + launch;
    return line + last_call(run, CallKind::copy) + (launches.size() > 1 ? launch : Where());
}

/// For work in several passes, where no one kernel need be at fault.
std::string passes_of(const Run& run) {
    const std::size_t copies = run.operations(OperationKind::copy).size();
    if (run.kernels().size() + copies < 2) return {};
    return fmt::format(
        " That is the sum of {}{}.", counted(run.kernels().size(), "kernel"),
        copies == 0 ? "" : fmt::format(" and {} {}", copies, copies == 1 ? "copy" : "copies"));
}

}  // namespace

Speed speed_of(const Run& run) {
    grading::Session::current().require_simulator();
    const analysis::Costs costs{hardware::card_named(run.trace().card)};
    Speed speed;
    for (const OperationKind kind : without_profiles) {
        for (const Operation& operation : run.operations(kind))
            speed.microseconds += costs.of_operation(operation);
    }
    std::map<std::string, Speed> kernels;
    for (const Operation& launch : run.kernels()) {
        if (launch.profile == nullptr && launch.counters.warp_instructions != 0)
            throw Error("its scenario must be `profiled`, for a launch to have a modelled time.");
        speed.microseconds +=
            launch.profile ? launch.profile->microseconds : costs.of_operation(launch);
        if (launch.profile == nullptr) continue;
        Speed& kernel = kernels[launch.kernel];
        kernel.microseconds += launch.profile->microseconds;
        if (!kernel.profile || launch.profile->microseconds > kernel.profile->microseconds)
            kernel.profile = launch.profile;
    }
    const auto slowest = std::ranges::max_element(
        kernels, {}, [](const auto& one) { return one.second.microseconds; });
    if (slowest == kernels.end()) return speed;
    return {speed.microseconds, slowest->first, slowest->second.profile};
}

bool check_time(const Run& run, double target_microseconds) {
    const Speed speed = speed_of(run);
    grading::Session::current().note_timing({.card = run.trace().card,
                                             .microseconds = speed.microseconds,
                                             .target = target_microseconds});
    if (speed.microseconds <= target_microseconds) return true;
    std::string message =
        fmt::format("The modelled time on an {} is {:.1f} us, and the target is {:g} us.",
                    run.trace().card, speed.microseconds, target_microseconds) +
        passes_of(run);
    Where where;
    if (speed.profile != nullptr) {
        message += reasons_for(speed);
        where = lines_behind(run, speed);
    }
    grading::Session::current().fail(message, where);
    return false;
}

std::vector<std::pair<std::size_t, std::size_t>> computed_stretches(const Run& run,
                                                                    const std::string& name,
                                                                    std::size_t element_bytes) {
    const Result& result = run.result(name);
    const std::size_t count = result.bytes.size() / element_bytes;
    const std::vector<Operation>& all = run.trace().operations;
    const auto is_sampled = [](const Operation& launch) {
        return launch.profile && launch.profile->sampled();
    };
    if (std::ranges::none_of(all, is_sampled)) return {{0, count}};
    const auto download = std::find_if(all.rbegin(), all.rend(), [&](const Operation& copy) {
        return copy.call < result.calls_before &&
               analysis::engine_of(copy) == analysis::Engine::download && !copy.reads.empty() &&
               copy.reads[0].bytes == result.bytes.size();
    });
    if (download == all.rend())
        throw Error(fmt::format(
            "`main` must download `{}` in one copy, for its sample to be known.", name));
    const std::uint64_t start = download->reads[0].offset;
    std::vector<std::pair<std::size_t, std::size_t>> stretches;
    std::size_t next = 0;
    for (const Span& gap : download->gaps) {
        const std::size_t first =
            std::min<std::size_t>((gap.offset - start) / element_bytes, count);
        if (next < first) stretches.emplace_back(next, first);
        next = (gap.offset - start + gap.bytes + element_bytes - 1) / element_bytes;
    }
    if (next < count) stretches.emplace_back(next, count);
    return stretches;
}

std::vector<bool> computed_elements(const Run& run, const std::string& name,
                                    std::size_t element_bytes) {
    std::vector<bool> computed(run.result(name).bytes.size() / element_bytes);
    for (const auto& [first, end] : computed_stretches(run, name, element_bytes))
        std::fill_n(computed.begin() + static_cast<std::ptrdiff_t>(first), end - first, true);
    return computed;
}

bool check_enough_is_stored(const Run& run, const std::string& name, std::size_t bytes) {
    constexpr double least_share_of_estimate = 0.9;
    double stored = 0;
    bool is_exact = true;
    for (const Operation& launch : run.kernels()) {
        if (launch.profile == nullptr) return true;  // It was not sampled.
        stored += launch.profile->most_bytes_stored;
        is_exact &= launch.profile->stores_evenly;
    }
    for (const OperationKind kind : without_profiles) {
        for (const Operation& operation : run.operations(kind)) {
            for (const Span& span : operation.writes) stored += static_cast<double>(span.bytes);
        }
    }
    const double share = stored / static_cast<double>(bytes);
    if (share >= (is_exact ? 1 : least_share_of_estimate)) return true;
    std::string message =
        fmt::format("Judging by the blocks that were run, at most {:.0f}% of `{}` is written.",
                    std::ceil(100 * share), name);
    if (share >= least_share_of_estimate) {
        message = fmt::format("Judging by the blocks that were run, {} of `{}` are never written.",
                              counted(bytes - static_cast<std::size_t>(stored), "byte"), name);
    }
    const std::vector<Operation> launches = run.kernels();
    grading::Session::current().fail(
        message + " Are there enough threads for every element?",
        launches.empty() ? Where() : launched_at(run, launches.back()));
    return false;
}

}  // namespace warpschool::checks
