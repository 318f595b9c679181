#include "report/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "analysis/timeline.hpp"
#include "base/text.hpp"

namespace warpschool::report {
namespace {

std::string with_commas(std::uint64_t number) {
    std::string digits = std::to_string(number);
    for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
    return digits;
}

std::string launch_shape_text(const ProfiledLaunch& launch) {
    return fmt::format("<<<{}, {}>>>", shape_text(launch.grid), shape_text(launch.block));
}

std::string identity_of(const ProfiledLaunch& launch) {
    return launch.kernel + launch_shape_text(launch);
}

bool is_learners_kernel(const Trace& trace, const Operation& operation) {
    return operation.runs_kernels() &&
           !trace.calls[analysis::call_behind(operation)].location.provided;
}

/// The mean of those of the same shape or, as an edit often changes that, of the same name.
std::optional<double> earlier_time(const std::vector<EarlierLaunch>& earlier,
                                   const ProfiledLaunch& now) {
    for (const bool any_shape : {false, true}) {
        double sum = 0, count = 0;
        for (const EarlierLaunch& then : earlier) {
            if (then.kernel != now.kernel ||
                (!any_shape && (then.grid != now.grid || then.block != now.block)))
                continue;
            sum += then.microseconds;
            count += 1;
        }
        if (count > 0) return sum / count;
    }
    return std::nullopt;
}

}  // namespace

std::vector<KernelSummary> Profile::kernels() const {
    std::vector<KernelSummary> all;
    std::map<std::string, std::size_t> places;
    for (const ProfiledLaunch& launch : launches) {
        const auto [place, added] = places.try_emplace(identity_of(launch), all.size());
        if (added)
            all.push_back(
                {.launch = launch, .measured = 0, .before = earlier_time(earlier, launch)});
        KernelSummary& kernel = all[place->second];
        if (launch.profile->microseconds > kernel.launch.profile->microseconds)
            kernel.launch = launch;
        const auto count = static_cast<double>(++kernel.launches);
        kernel.modelled += (launch.profile->microseconds - kernel.modelled) / count;
        if (!launch.measured) kernel.measured.reset();
        if (launch.measured && kernel.measured)
            *kernel.measured += (*launch.measured - *kernel.measured) / count;
    }
    return all;
}

bool Profile::sampled() const {
    return std::ranges::any_of(launches,
                               [](const auto& launch) { return launch.profile->sampled(); });
}

std::string Profile::heading() const {
    if (gpu.empty()) return fmt::format("Times are modelled for an {}, not measured.", card);
    return fmt::format("Times are modelled for an {}, beside those measured on the {}.", card, gpu);
}

std::string Profile::total() const {
    double now = 0, then = 0;
    for (const ProfiledLaunch& launch : launches) now += launch.profile->microseconds;
    for (const EarlierLaunch& launch : earlier) then += launch.microseconds;
    if (then == 0) return launches.size() < 2 ? "" : fmt::format("In all {}.", time_text(now));
    return fmt::format("In all {}. The last profile had {}, so this is {}.", time_text(now),
                       time_text(then), change_text(then, now));
}

Profile profile_of(const Record& record) {
    const Trace& trace = record.trace;
    Profile profile{.card = trace.card};
    std::set<std::string> libraries, warned;
    bool left_blocks_out = false;
    for (const Operation& operation : trace.operations) {
        if (!is_learners_kernel(trace, operation)) continue;
        if (operation.profile == nullptr) {
            if (operation.outcome == Outcome::finished) libraries.insert(operation.kernel);
            continue;
        }
        const Location& guessed = operation.profile->guessed_at;
        if (!guessed.file.empty() && warned.insert(operation.kernel).second) {
            profile.warnings.push_back(fmt::format(
                "At {}:{}, `{}` reads data that blocks left out of an earlier launch would have "
                "written, and its branches or addresses depend on that. Do not trust its time or "
                "its findings: profile again with --whole, or with less data.",
                guessed.file, guessed.line, short_name(operation.kernel)));
        }
        if (operation.outcome != Outcome::finished) continue;
        if (operation.counters.child_threads > 0 && warned.insert(operation.kernel).second)
            profile.warnings.push_back(fmt::format(
                "`{}` launches kernels of its own, and their time is left out.", operation.kernel));
        left_blocks_out |= operation.profile->sampled();
        profile.launches.push_back(
            {operation.kernel, operation.grid, operation.block, operation.profile});
    }
    if (left_blocks_out) {
        profile.notes.emplace_back(
            "Large launches were sampled: only some of their blocks were run. The program's "
            "results are therefore incomplete, in any file that it wrote too, and its own output "
            "is withheld from the first such launch on. --whole runs every block.");
    }
    if (left_blocks_out && record.exit_code != 0 && !has_error(record.findings)) {
        profile.warnings.push_back(
            fmt::format("The program ended with status {}. If it stopped at a wrong result, its "
                        "later launches are missing here.",
                        record.exit_code));
    }
    if (!libraries.empty()) {
        profile.notes.push_back(fmt::format(
            "A library's own work has no profile: {}. --timeline shows about how long it takes.",
            joined({libraries.begin(), libraries.end()}, ", ")));
    }
    return profile;
}

void add_measurements(Profile& profile, const Trace& measured, const std::string& gpu) {
    profile.gpu = gpu;
    std::map<std::string, std::deque<double>> times;
    for (const Operation& operation : measured.operations) {
        if (!is_learners_kernel(measured, operation) || operation.measured_start < 0) continue;
        times[identity_of({operation.kernel, operation.grid, operation.block})].push_back(
            operation.measured_end - operation.measured_start);
    }
    for (ProfiledLaunch& launch : profile.launches) {
        std::deque<double>& left = times[identity_of(launch)];
        if (left.empty()) continue;
        launch.measured = left.front();
        left.pop_front();
    }
    if (!contains(gpu, profile.card))
        profile.notes.push_back(
            fmt::format("The model does not describe the {}, so expect the two to differ.", gpu));
}

std::string time_text(double microseconds) {
    if (microseconds < 99.95) return fmt::format("{:.1f} us", microseconds);
    if (microseconds < 9999.5) return with_commas(std::llround(microseconds)) + " us";
    return fmt::format("{:.1f} ms", microseconds / 1000);
}

std::string change_text(double before, double now) {
    const double ratio = std::max(before / now, now / before);
    if (ratio < 1.01) return "the same";
    return fmt::format("{:.{}f} times as {}", ratio, ratio < 2 ? 2 : 1,
                       now < before ? "fast" : "slow");
}

std::string short_name(const std::string& kernel) {
    constexpr std::size_t longest = 60;
    if (kernel.size() <= longest) return kernel;
    const std::string name = kernel.substr(0, kernel.find('<'));
    return name.substr(name.rfind(':') + 1) + (name.size() < kernel.size() ? "<...>" : "");
}

std::string launch_text(const ProfiledLaunch& launch) {
    return short_name(launch.kernel) + launch_shape_text(launch);
}

std::string percent_text(double share) {
    return fmt::format("{:.0f}%", 100 * share);
}

std::string occupancy_text(const KernelProfile& profile) {
    const KernelOccupancy& occupancy = profile.occupancy;
    std::string cap = "its " + replaced(occupancy.limiter, "-", " ");
    if (occupancy.limiter == "registers")
        cap = fmt::format("{} registers a thread", occupancy.registers);
    if (occupancy.limiter == "warps") cap = "the limit on warps";
    if (occupancy.limiter == "blocks") cap = "the limit on blocks";
    return fmt::format(
        "{} possible, {} achieved. A multiprocessor holds {}, capped by {}. The grid is {:.{}f} "
        "waves.",
        percent_text(occupancy.theoretical), percent_text(occupancy.achieved),
        counted(occupancy.blocks_per_multiprocessor, "block"), cap, occupancy.waves,
        occupancy.waves < 1 ? 2 : 1);
}

std::string roofline_text(const KernelProfile& profile) {
    const Roofline& roofline = profile.roofline;
    const std::string moved = fmt::format(
        "{} GB/s of device memory's {}",
        with_commas(std::llround(roofline.device_memory_bytes / profile.microseconds / 1000)),
        with_commas(std::llround(roofline.peak_bytes / 1000)));
    if (roofline.operations == 0) return fmt::format("No floating-point arithmetic; {}.", moved);
    const double reached = roofline.operations / profile.microseconds;
    const std::string rate = fmt::format("{:.3g} TFLOP/s", reached / 1e6);
    const double intensity = roofline.operations / std::max(roofline.device_memory_bytes, 1.0);
    const double roof = std::min(roofline.peak_operations, intensity * roofline.peak_bytes);
    return fmt::format(
        "{} and {}. {}, the roof is {}, and it reaches {} of that.", rate, moved,
        intensity >= 1e5 ? "With next to no bytes"
                         : fmt::format("At {:.{}f} FLOP a byte", intensity, intensity < 10 ? 2 : 0),
        roof < roofline.peak_operations ? "device memory" : names_of(roofline.pipe).words,
        percent_text(reached / roof));
}

std::string sample_text(const KernelProfile& profile) {
    if (!profile.sampled()) return {};
    return fmt::format("{} of {} blocks were run.{}", with_commas(profile.blocks_run),
                       with_commas(profile.blocks),
                       profile.uneven ? " They differ, so a rare long one may have been missed: "
                                        "try another --seed, or --whole."
                                      : "");
}

std::vector<Bound> busy_units(const KernelProfile& profile) {
    constexpr double worth_showing = 0.05;
    std::vector<Bound> units;
    for (std::size_t at = 0; at < unit_count; ++at) {
        const auto unit = static_cast<Bound>(at);
        if (profile.busy[at] >= worth_showing || unit == Bound::device_memory ||
            unit == Bound::issue)
            units.push_back(unit);
    }
    std::ranges::stable_sort(units, std::greater(),
                             [&](Bound unit) { return profile.busy_share(unit); });
    return units;
}

}  // namespace warpschool::report
