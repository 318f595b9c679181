#include "classroom/marking/history.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"

namespace warpschool::classroom {
namespace {

/// Then a line for each student and exercise: those two and the facts, with tabs between.
constexpr std::string_view history_format = "warpschool marks 1";
constexpr std::size_t hash_digits = 12;

/// The facts, in order, with semicolons between. The last is there only with an override, and is
/// the answer that it was set for.
enum Fact : std::uint8_t {
    the_mark,
    the_override,
    the_answer,
    the_checks,
    the_weight,
    the_overridden
};
using Facts = std::vector<std::string>;

std::string cause_of_change(const Facts& before, const Facts& now) {
    constexpr std::array causes{"an override", "another submission", "other checks",
                                "another weight"};
    for (std::size_t fact = the_override; fact <= the_weight; ++fact) {
        if (before[fact] != now[fact]) return causes.at(fact - the_override);
    }
    return "another seed, device, limit or checker";
}

std::string weight_text(const Task& task) {
    if (!task.speed) return fmt::format("{}", task.weight);
    return fmt::format("{} {} {} {}", task.weight, task.speed->weight, task.speed->full_at,
                       task.speed->zero_at);
}

/// A new override is taken to be for the answer that the instructor last saw.
Facts facts_of(const TaskOutcome& outcome, const Facts& before) {
    Facts now{outcome.mark.text(), outcome.overridden ? outcome.mark.text() : "",
              outcome.handed->hash.substr(0, hash_digits),
              outcome.checks_hash.substr(0, hash_digits), weight_text(*outcome.task)};
    if (!outcome.overridden) return now;
    const bool standing =
        before.size() > the_overridden && before[the_override] == now[the_override];
    now.push_back(standing ? before[the_overridden] : (before.empty() ? now : before)[the_answer]);
    return now;
}

}  // namespace

History::History(fs::path file) : file_(std::move(file)), now_(std::string(history_format) + "\n") {
    const std::string text = fs::exists(file_) ? read_file(file_) : "";
    if (!text.starts_with(now_)) return;
    first_run_ = false;
    for (const std::string_view line : lines_of(text)) {
        const std::vector<std::string_view> fields = split(line, '\t');
        if (fields.size() == 3 && split(fields[2], ';').size() > the_weight)
            before_[std::string(fields[0])][std::string(fields[1])] = fields[2];
    }
}

void History::note(StudentMarks& marks) {
    const std::string& id = marks.student->id;
    const auto earlier = before_.extract(id);
    if (!earlier && !first_run_)
        changes_.push_back(fmt::format("{}: new, {}", id, marks.total.text()));
    for (TaskOutcome& outcome : marks.outcomes) {
        const std::string name = outcome.task->exercise->name();
        Facts before;
        if (earlier && earlier.mapped().contains(name)) {
            for (const std::string_view fact : split(earlier.mapped().at(name), ';'))
                before.emplace_back(fact);
        }
        const Facts now = facts_of(outcome, before);
        now_ += fmt::format("{}\t{}\t{}\n", id, name, joined(now, ";"));
        outcome.override_is_stale = outcome.overridden && now[the_overridden] != now[the_answer];
        if (before.empty()) continue;
        if (before[the_mark] != now[the_mark]) {
            changes_.push_back(fmt::format("{}, {}: {} to {}, from {}", id, name, before[the_mark],
                                           now[the_mark], cause_of_change(before, now)));
        }
        if (outcome.overridden && before[the_answer] != now[the_answer]) {
            changes_.push_back(fmt::format("{}, {}: the answer has changed and {}", id, name,
                                           outcome.against_override()));
        }
    }
    note_adjustments(marks, earlier ? &earlier.mapped() : nullptr);
}

/// Each has a line as an exercise has, unless it is 0.
void History::note_adjustments(const StudentMarks& marks,
                               const std::map<std::string, std::string>* earlier) {
    for (const auto& [name, value] :
         {std::pair{"late penalty", marks.penalty}, {"bonus", marks.bonus}}) {
        const std::string now = number_text(value);
        if (value != 0) now_ += fmt::format("{}\t{}\t{};;;;\n", marks.student->id, name, now);
        if (earlier == nullptr) continue;
        const std::string before(earlier->contains(name) ? split(earlier->at(name), ';').front()
                                                         : "0");
        if (before != now)
            changes_.push_back(
                fmt::format("{}, {}: {} to {}", marks.student->id, name, before, now));
    }
}

std::vector<std::string> History::gone() const {
    std::vector<std::string> ids;
    ids.reserve(before_.size());
    for (const auto& student : before_) ids.push_back(student.first);
    return ids;
}

std::vector<std::string> History::finish() {
    for (const std::string& id : gone()) changes_.push_back(id + ": no longer in the class");
    write_file(file_, now_);
    return changes_;
}

}  // namespace warpschool::classroom
