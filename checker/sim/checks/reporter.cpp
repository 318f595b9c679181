#include "sim/checks/reporter.hpp"

#include <fmt/core.h>

#include <utility>

namespace warpschool::sim {

void Reporter::report_fault(const Step& step, FindingKind kind, const std::string& message,
                            const std::string& label, const Location& also,
                            const std::string& fix) {
    const auto earlier = named_;
    // The other line keeps it from folding into a milder finding at the same place.
    report({kind, step.line(), ~LineId{0}}, [&](Finding& finding) {
        named_ = earlier;
        finding.message = message;
        finding.fix = fix;
        finding.locations = {at(step.line(), label), also};
    });
}

void Reporter::add_witnesses(Finding& finding) const {
    // A longer name comes later in the map, so "block 12" wins over "block 1".
    const auto first_in = [&](const std::string& text) {
        std::optional<ThreadId> found;
        std::size_t earliest = text.size();
        for (const auto& [words, thread] : named_) {
            if (const std::size_t at = text.find(words); at <= earliest)
                std::tie(earliest, found) = std::pair(at, thread);
        }
        return found;
    };
    for (const Location& place : finding.locations) {
        std::optional<ThreadId> thread = first_in(place.label);
        if (!thread && finding.witnesses.empty()) thread = first_in(finding.message);
        if (thread && place.line != 0) finding.witnesses.push_back({*thread, place.line});
    }
}

bool Reporter::has_met(FindingKind kind) const {
    return std::ranges::any_of(entries_,
                               [&](const Entry& entry) { return entry.key.kind == kind; });
}

void Reporter::complete(Finding& finding, LineId line) const {
    // A library's kernel has template arguments that fill a screen.
    constexpr std::size_t longest_name = 60;
    const std::string& whole = grid_.kernel.name;
    const std::string kernel =
        whole.size() > longest_name ? whole.substr(0, whole.find('<')) : whole;
    finding.message = fmt::format("In `{}`, {}", kernel, finding.message);
    std::erase_if(finding.locations,
                  [](const Location& place) { return place.file.empty() && place.frames.empty(); });
    if (line != no_line && !grid_.linker.sources.is_own(line) &&
        !grid_.config.launched_at.frames.empty()) {
        finding.locations.push_back(at(no_line, "launched here"));
    }
}

std::optional<Finding> Reporter::reviewed(const Entry& entry) {
    Finding finding = entry.finding;
    if (entry.review && !entry.review(finding)) return std::nullopt;
    return finding;
}

bool Reporter::has_error(FindingKind kind, std::optional<LineId> line) const {
    return std::ranges::any_of(entries_, [&](const Entry& entry) {
        if (entry.key.kind != kind || (line && entry.key.line != line)) return false;
        const std::optional<Finding> finding = reviewed(entry);
        return finding && finding->severity == Severity::error;
    });
}

std::vector<Finding> Reporter::take(bool ended) {
    std::vector<Finding> findings;
    for (Entry& entry : entries_) {
        const Key& key = entry.key;
        const bool is_note = key.severity == Severity::note;
        if (entry.untaken == 0 || (!ended && (entry.review || is_note))) continue;
        std::optional<Finding> finding = reviewed(entry);
        // Beside an error of the same kind, a note would only distract.
        if (!finding || (is_note && has_error(key.kind, key.line))) continue;
        finding->count = std::exchange(entry.untaken, 0);
        complete(*finding, key.line);
        findings.push_back(std::move(*finding));
    }
    return findings;
}

std::string Reporter::name(ThreadId thread) const {
    const std::uint64_t threads = grid_.threads_per_block();
    std::string words = fmt::format(
        "thread {} of block {}",
        coordinates_text(index_in(grid_.config.block, thread % threads), grid_.config.block),
        coordinates_text(index_in(grid_.config.grid, thread / threads), grid_.config.grid));
    constexpr std::size_t most_kept = 16;
    if (named_.size() == most_kept) named_.clear();
    named_[words] = thread;
    return words;
}

}  // namespace warpschool::sim
