#include "classroom/term/totals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/text.hpp"
#include "classroom/intake/names.hpp"
#include "classroom/intake/spreadsheet.hpp"

namespace warpschool::classroom {
namespace {

struct TermRow {
    std::string id, name, email;
    std::map<std::size_t, Mark> marks;
    /// Those in which they had an id that lasts.
    std::set<std::string> layouts;
};

std::string address_of(const Person& person) {
    const auto found =
        std::ranges::find_if(person.known_as, [](const auto& text) { return contains(text, "@"); });
    return found == person.known_as.end() ? "" : *found;
}

/// With the part of each address before its `@`, which is often a login.
std::set<std::string> keys_of(const Person& person) {
    std::set<std::string> keys;
    for (const std::string& text : person.known_as)
        keys.insert({lower_case(text), lower_case(text.substr(0, text.find('@')))});
    return keys;
}

class Register {
public:
    void add_lab(const Lab& lab, std::size_t index) {
        // A column of the sheet may be a department, which says nothing of who someone is.
        std::map<std::string, int> names, keys;
        for (const LabResult& result : lab.results) {
            for (const Person& person : result.people) {
                ++names[given_name_first(person.name)];
                for (const std::string& key : keys_of(person)) ++keys[key];
            }
        }
        for (const LabResult& result : lab.results) {
            for (const Person& person : result.people) {
                std::set<std::string> own = keys_of(person);
                std::erase_if(own, [&](const std::string& key) { return keys.at(key) > 1; });
                std::optional<std::size_t> at = by_keys(person, own, index);
                if (!at && names.at(given_name_first(person.name)) == 1)
                    at = by_name(person, lab.layout, index);
                enter(at.value_or(rows.size()), person, own, lab.layout).marks[index] = result.mark;
            }
        }
    }

    std::vector<TermRow> rows;

private:
    /// The one row that has most of them.
    [[nodiscard]] std::optional<std::size_t> by_keys(const Person& person,
                                                     const std::set<std::string>& keys,
                                                     std::size_t lab) const {
        std::map<std::size_t, int> votes;
        for (const std::string& key : keys) {
            const auto found = keyed_.find(key);
            if (found == keyed_.end() || rows[found->second].marks.contains(lab)) continue;
            votes[found->second] += contains(key, "@") ? static_cast<int>(keys.size()) : 1;
        }
        const auto best =
            std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
        if (best == votes.end() || std::ranges::count(votes | std::views::values, best->second) > 1)
            return std::nullopt;
        const bool only_mailbox =
            best->second == 1 && has_another_address(rows[best->first], person);
        return only_mailbox ? std::nullopt : std::optional(best->first);
    }

    [[nodiscard]] std::optional<std::size_t> by_name(const Person& person,
                                                     const std::string& layout, std::size_t lab) {
        // Under anonymous marking, the name is a word and that lab's number.
        if (person.name.ends_with(" " + person.id)) return std::nullopt;
        std::vector<std::size_t> namesakes;
        for (const std::size_t at : named_[given_name_first(person.name)]) {
            const TermRow& row = rows[at];
            if (!row.marks.contains(lab) && !row.layouts.contains(layout) &&
                !has_another_address(row, person))
                namesakes.push_back(at);
        }
        return namesakes.size() == 1 ? std::optional(namesakes.front()) : std::nullopt;
    }

    static bool has_another_address(const TermRow& row, const Person& person) {
        return !row.email.empty() && !address_of(person).empty() &&
               lower_case(row.email) != lower_case(address_of(person));
    }

    TermRow& enter(std::size_t at, const Person& person, const std::set<std::string>& keys,
                   const std::string& layout) {
        if (at == rows.size()) rows.push_back({.name = person.name});
        TermRow& row = rows[at];
        if (keys.contains(lower_case(person.id))) {
            row.layouts.insert(layout);
            if (row.id.empty()) row.id = person.id;
        }
        if (row.email.empty()) row.email = address_of(person);
        // Without a sheet, a download may have only a squashed name, or none.
        if (!contains(row.name, " ") && person.name != person.id) row.name = person.name;
        for (const std::string& key : keys) keyed_.emplace(key, at);
        named_[given_name_first(person.name)].insert(at);
        return row;
    }

    std::map<std::string, std::size_t> keyed_;
    std::map<std::string, std::set<std::size_t>> named_;
};

std::string note_on(const TermRow& row, const std::vector<Lab>& labs) {
    std::vector<std::string> absences;
    for (std::size_t lab = 0; lab < labs.size(); ++lab) {
        if (!row.marks.contains(lab)) absences.push_back(labs[lab].name);
    }
    if (absences.empty()) return {};
    return fmt::format("Not found in {}. If they are in another row, grade each lab with --sheet.",
                       joined(absences, ", "));
}

std::string row_text(const TermRow& row, std::size_t labs, double max_mark,
                     const std::string& note) {
    std::vector<std::string> cells{row.id, row.name, row.email};
    Mark total{Standing::graded};
    for (std::size_t lab = 0; lab < labs; ++lab) {
        const Mark mark = row.marks.contains(lab) ? row.marks.at(lab) : Mark{};
        cells.push_back(mark.text());
        total.value += mark.value;
        if (mark.standing == Standing::not_graded) total.standing = mark.standing;
    }
    const Mark percent{total.standing, 100 * total.value / max_mark};
    cells.insert(cells.end(), {total.text(), number_text(max_mark), percent.text(), note});
    return csv_line(cells);
}

}  // namespace

TermTotals term_totals(const std::vector<Lab>& labs) {
    Register known;
    double max_mark = 0;
    std::vector<std::string> headings{"id", "name", "email"};
    for (std::size_t index = 0; index < labs.size(); ++index) {
        known.add_lab(labs[index], index);
        max_mark += labs[index].max_mark;
        headings.push_back(
            fmt::format("{} ({})", labs[index].name, number_text(labs[index].max_mark)));
    }
    headings.insert(headings.end(), {"points", "max_points", "percent", "notes"});
    TermTotals totals{csv_heading_line(headings), known.rows.size()};
    for (const TermRow& row : known.rows) {
        const std::string note = note_on(row, labs);
        totals.csv += row_text(row, labs.size(), max_mark, note);
        if (!note.empty()) totals.remarks.push_back(row.name + ": " + note);
    }
    return totals;
}

}  // namespace warpschool::classroom
