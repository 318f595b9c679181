#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/exec/grid.hpp"

namespace warpschool::sim {

/// The cause of a finding, to be added to its message, and the fix if the usual one would not do.
struct Explanation {
    std::string why, fix;
    /// A further line to show, if it has one.
    Location also;
};

/// Folds a launch's findings, and names its threads and lines.
class Reporter {
public:
    /// Findings with equal keys are repeats.
    struct Key {
        FindingKind kind = FindingKind::crash;
        /// For a race between a read and a write, the first is the line of the read.
        LineId line = no_line, other_line = no_line;
        Severity severity = Severity::error;

        auto operator<=>(const Key&) const = default;
    };

    /// May change a finding, and returns whether it stands. It can be asked more than once.
    using Review = std::function<bool(Finding&)>;

    explicit Reporter(const Grid& grid) : grid_(grid) {}

    /// Calls `describe(Finding&)` for the message and the locations, unless this is a repeat.
    template <class Describe>
    void report(const Key& key, Describe describe) {
        suspect(key, describe, [] { return Review{}; });
    }
    /// The same, for a finding that later events may explain. It waits for the end of the launch,
    /// and then for the Review that `make_review()` gave.
    template <class Describe, class MakeReview>
    void suspect(const Key& key, Describe describe, MakeReview make_review) {
        const auto [place, added] = index_.try_emplace(key, entries_.size());
        if (added) {
            entries_.push_back({key, {.kind = key.kind, .severity = key.severity}, make_review()});
            named_.clear();
            describe(entries_.back().finding);
            add_witnesses(entries_.back().finding);
        }
        ++entries_[place->second].untaken;
    }
    /// For what ends the launch, at the step's line.
    void report_fault(const Step& step, FindingKind kind, const std::string& message,
                      const std::string& label, const Location& also = {},
                      const std::string& fix = {});
    /// Whether an error of this kind stands, whose key starts with this line if one is given. For
    /// reviews.
    [[nodiscard]] bool has_error(FindingKind kind, std::optional<LineId> line = {}) const;
    /// Whether anything of this kind has been reported or suspected.
    [[nodiscard]] bool has_met(FindingKind kind) const;
    [[nodiscard]] bool is_empty() const { return entries_.empty(); }
    /// Suspicions come only once the launch has `ended`.
    std::vector<Finding> take(bool ended);

    /// The line, or failing that the launch.
    [[nodiscard]] Location at(LineId line, std::string label) const {
        return grid_.location(line, std::move(label));
    }
    /// "thread 3 of block (0, 2)"
    [[nodiscard]] std::string name(ThreadId thread) const;
    [[nodiscard]] std::string who(const Step& step, unsigned lane) const {
        return name(step.thread(lane));
    }
    /// The step's first lane.
    [[nodiscard]] std::string who(const Step& step) const {
        return who(step, first_of(step.lanes));
    }

private:
    struct Entry {
        Key key;
        Finding finding;
        Review review;
        std::uint64_t untaken = 0;
    };

    /// Nothing if it does not stand.
    [[nodiscard]] static std::optional<Finding> reviewed(const Entry& entry);
    /// Matches the threads that `name` has just been asked for with the places that mention them.
    void add_witnesses(Finding& finding) const;
    void complete(Finding& finding, LineId line) const;

    const Grid& grid_;
    std::vector<Entry> entries_;
    std::map<Key, std::size_t> index_;
    mutable std::map<std::string, ThreadId> named_;
};

}  // namespace warpschool::sim
