#include "classroom/term/totals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "classroom/intake/names.hpp"
#include "classroom/intake/spreadsheet.hpp"
#include "classroom/systems/course_system.hpp"

namespace warpschool::classroom {
namespace {

/// What a student is known by for certain, by its kind: "address", or the kind of id.
using Keys = std::map<std::string, std::string>;

struct TermRow {
    Person person;
    Keys keys;
    std::map<std::size_t, Mark> marks;
    std::string note;
};

Keys keys_of(const Person& person, const std::string& layout) {
    Keys keys;
    if (!person.email.empty()) keys["address"] = lower_case(person.email);
    const auto systems = course_systems();
    const auto system = std::ranges::find(systems, layout, &CourseSystem::name);
    const bool is_known = system != systems.end();
    if (!is_known || !(*system)->renumbers_each_lab)
        keys[is_known && !(*system)->ids_are_public ? layout : "login"] = lower_case(person.id);
    return keys;
}

class Register {
public:
    void add_lab(const Lab& lab, std::size_t index) {
        std::map<std::string, int> bearers;
        for (const LabResult& result : lab.results) {
            for (const Person& person : result.people) ++bearers[given_name_first(person.name)];
        }
        for (const LabResult& result : lab.results) {
            for (const Person& person : result.people) {
                const Keys keys = keys_of(person, lab.layout);
                const std::size_t at =
                    row_for(person, keys, index, bearers.at(given_name_first(person.name)) == 1);
                TermRow& row = rows[at];
                row.marks[index] = result.mark;
                row.keys.insert(keys.begin(), keys.end());
                for (const auto& key : keys) by_key_.emplace(key, at);
                if (row.person.email.empty()) row.person.email = person.email;
                // Without a sheet, a download may have only a squashed name, or none.
                if (!contains(row.person.name, " ") && person.name != person.id)
                    row.person.name = person.name;
                by_name_[given_name_first(person.name)].insert(at);
            }
        }
    }

    std::vector<TermRow> rows;

private:
    std::size_t row_for(const Person& person, const Keys& keys, std::size_t lab,
                        bool name_is_unique) {
        for (const auto& key : keys) {
            const auto found = by_key_.find(key);
            if (found != by_key_.end() && !rows[found->second].marks.contains(lab))
                return found->second;
        }
        std::vector<std::size_t> namesakes;
        for (const std::size_t at : by_name_[given_name_first(person.name)]) {
            const auto contradicts = [&](const auto& key) {
                return rows[at].keys.contains(key.first);
            };
            if (!rows[at].marks.contains(lab) && std::ranges::none_of(keys, contradicts))
                namesakes.push_back(at);
        }
        // Under anonymous marking, the name is a word and that lab's number.
        const bool is_anonymous = person.name.ends_with(" " + person.id);
        if (namesakes.size() == 1 && name_is_unique && !is_anonymous) return namesakes.front();
        rows.push_back({.person = person});
        if (is_anonymous && keys.empty()) {
            rows.back().note =
                "This work is anonymous. Grade the lab again once the names are revealed.";
        } else if (!namesakes.empty()) {
            rows.back().note =
                "Several have this name, and no address tells them apart. Grade each lab with "
                "--sheet.";
        }
        return rows.size() - 1;
    }

    std::map<std::pair<std::string, std::string>, std::size_t> by_key_;
    std::map<std::string, std::set<std::size_t>> by_name_;
};

std::string row_text(const TermRow& row, std::size_t labs, double max_mark) {
    const bool has_id = row.keys.size() > row.keys.count("address");
    std::vector<std::string> cells{has_id ? row.person.id : "", row.person.name, row.person.email};
    Mark total{Standing::graded};
    for (std::size_t lab = 0; lab < labs; ++lab) {
        const Mark mark = row.marks.contains(lab) ? row.marks.at(lab) : Mark{};
        cells.push_back(mark.text());
        total.value += mark.value;
        if (mark.standing == Standing::not_graded) total.standing = mark.standing;
    }
    const Mark percent{total.standing, 100 * total.value / max_mark};
    cells.insert(cells.end(), {total.text(), number_text(max_mark), percent.text(), row.note});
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
        totals.csv += row_text(row, labs.size(), max_mark);
        if (!row.note.empty()) totals.remarks.push_back(row.person.name + ": " + row.note);
    }
    return totals;
}

}  // namespace warpschool::classroom
