#include "sim/reporter.hpp"

#include <fmt/core.h>

#include "base/numbers.hpp"
#include "sim/launch.hpp"

namespace warpschool::sim {
namespace {

/// With as many coordinates as `shape` needs.
std::string coordinates(std::uint64_t index, const Dim3& shape) {
    const std::uint64_t x = index % shape.x, y = index / shape.x % shape.y;
    if (shape.z > 1) return fmt::format("({}, {}, {})", x, y, index / shape.x / shape.y);
    return shape.y > 1 ? fmt::format("({}, {})", x, y) : std::to_string(x);
}

}  // namespace

Reporter::Reporter(const Sources& sources, const LaunchConfig& config, std::string kernel)
    : sources_(sources), config_(config), kernel_(std::move(kernel)) {}

void Reporter::complete(Entry& entry) const {
    // A library's kernel has template arguments that fill a screen.
    constexpr std::size_t longest_name = 60;
    const std::string kernel =
        kernel_.size() > longest_name ? kernel_.substr(0, kernel_.find('<')) : kernel_;
    Finding& finding = entry.finding;
    finding.message = fmt::format("In `{}`, {}", kernel, finding.message);
    std::erase_if(finding.locations,
                  [](const Location& place) { return place.file.empty() && place.frames.empty(); });
    if (entry.key.line != no_line && !sources_.is_own(entry.key.line) &&
        !config_.launched_at.frames.empty()) {
        finding.locations.push_back(at(no_line, "launched here"));
    }
}

bool Reporter::is_explained(const Key& key) const {
    return (key.doubt == Doubt::unless_guess && guesses_.contains(key.line)) ||
           (key.doubt == Doubt::unless_raced && raced_reads_.contains(key.line));
}

std::vector<Finding> Reporter::take(bool ended) {
    for (const Entry& entry : entries_) {
        if (ended && entry.key.doubt == Doubt::unless_guess && !is_explained(entry.key)) {
            raced_reads_.insert(entry.key.line);
        }
    }
    std::vector<Finding> findings;
    for (Entry& entry : entries_) {
        if (entry.finding.count == 0) continue;
        if (entry.key.doubt != Doubt::none && (!ended || is_explained(entry.key))) continue;
        findings.push_back(entry.finding);
        entry.finding.count = 0;
    }
    return findings;
}

Location Reporter::at(LineId line, std::string label) const {
    Location location = line == no_line ? config_.launched_at : sources_.location(line);
    location.label = std::move(label);
    return location;
}

std::string Reporter::name(ThreadId thread) const {
    const std::uint64_t threads = round_up(config_.block.count(), warp_size);
    return fmt::format("thread {} of block {}", coordinates(thread % threads, config_.block),
                       coordinates(thread / threads, config_.grid));
}

}  // namespace warpschool::sim
