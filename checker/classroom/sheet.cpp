#include "classroom/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpschool::classroom {
namespace {

constexpr const char* digits = "0123456789";
constexpr auto absent = std::string::npos;

/// With a decimal point or a decimal comma.
std::optional<double> number_in(const std::string& text) {
    const std::string plain = replaced(text, ",", ".");
    if (plain.find_first_of(digits) == absent || plain.find_first_not_of("0123456789.") != absent ||
        plain.find('.') != plain.rfind('.'))
        return std::nullopt;
    return std::strtod(plain.c_str(), nullptr);
}

/// A spreadsheet may save an id as 48211.0.
std::string without_zero_decimals(const std::string& id) {
    const std::size_t point = id.find_first_of(".,");
    return number_in(id) && point != absent && id.find_first_not_of('0', point + 1) == absent
               ? id.substr(0, point)
               : id;
}

/// The number in "Participant 482113", whatever the word.
std::string participant_in(const std::string& text) {
    const std::size_t first = text.find_first_of(digits);
    const bool shaped =
        first != absent && first > 0 && text.find_first_not_of(digits, first) == absent;
    return shaped ? text.substr(first) : "";
}

/// Whether a heading ends as Canvas ends an assignment's: "Lab 2 (77120)".
bool names_assignment(const std::string& heading) {
    const std::size_t open = heading.rfind('(');
    return open != absent && heading.ends_with(')') &&
           number_in(heading.substr(open + 1, heading.size() - open - 2));
}

/// A name without the spaces and punctuation that a download drops or changes.
std::string squeezed(const std::string& name) {
    std::string key = lower_case(name);
    std::erase_if(key, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
    return key;
}

Spreadsheet read_cells(const fs::path& file) {
    std::string bytes = read_file(file);
    try {
        return Spreadsheet(std::move(bytes));
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", file.string(), error.what()));
    }
}

/// People, by something that is said of them.
using Index = std::map<std::string, std::set<std::size_t>>;

std::set<std::size_t> look_up(const Index& index, const std::string& key) {
    return !key.empty() && index.contains(key) ? index.at(key) : std::set<std::size_t>{};
}

}  // namespace

Sheet::Sheet(const fs::path& file, const std::string& column) : cells_(read_cells(file)) {
    try {
        if (!read_canvas(column) && !read_moodle(column)) {
            throw Error(
                "it is neither a Canvas gradebook, whose headings start with Student and ID, nor a "
                "Moodle worksheet, which has headings and then rows such as \"Participant "
                "482113\".");
        }
        std::set<std::string> ids;
        for (const Person& person : people_) {
            if (!ids.insert(person.id).second)
                throw Error(fmt::format("row {} repeats the id {}.", person.row + 1, person.id));
        }
        if (people_.empty()) throw Error("it lists no students.");
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", file.string(), error.what()));
    }
}

std::size_t Sheet::column_called(const std::string& wanted) const {
    std::vector<std::size_t> found;
    std::vector<std::string> headings;
    for (const Spreadsheet::Cell& cell : cells_.rows()[header_]) {
        if (lower_case(cell.text) == lower_case(wanted)) return headings.size();
        if (contains(lower_case(cell.text), lower_case(wanted))) found.push_back(headings.size());
        headings.push_back('"' + cell.text + '"');
    }
    if (found.size() == 1) return found.front();
    throw Error(
        fmt::format("--column must fit exactly one of its headings: {}.", joined(headings, ", ")));
}

std::optional<double> Sheet::maximum_in(std::size_t row, std::size_t column) {
    const std::string text = cells_.text(row, column);
    const std::size_t separator = text.find_first_of(".,");
    if (text.empty()) return std::nullopt;
    if (!number_in(text) || (separator != absent && text.size() - separator == 4)) {
        throw Error(
            fmt::format("the maximum in row {} is \"{}\". Write it as a plain number, such as 20.",
                        row + 1, text));
    }
    // Moodle takes a point in any language; Canvas pairs semicolons with decimal commas.
    decimal_comma_ = separator != absent ? text[separator] == ','
                                         : maker_ == Layout::canvas && cells_.delimiter() == ';';
    return *number_in(text) > 0 ? number_in(text) : std::nullopt;
}

bool Sheet::read_canvas(const std::string& column) {
    const auto id_column = [&](std::size_t row) -> std::size_t {
        return lower_case(cells_.text(row, 1)) == "id"   ? 1
               : lower_case(cells_.text(row, 2)) == "id" ? 2
                                                         : 0;
    };
    const std::size_t rows = cells_.rows().size();
    for (header_ = 0; header_ < rows && id_column(header_) == 0;) ++header_;
    if (header_ == rows) return false;
    const std::size_t id = id_column(header_);

    std::vector<std::string> assignments;
    for (const Spreadsheet::Cell& cell : cells_.rows()[header_]) {
        if (names_assignment(cell.text)) assignments.push_back(cell.text);
    }
    if (column.empty() && assignments.size() != 1) {
        throw Error(
            assignments.empty()
                ? "no heading is an assignment's, as \"Lab 2 (77120)\" is. Name one with --column."
                : fmt::format("say which assignment to fill with --column: {}.",
                              joined(assignments, ", ")));
    }
    column_ = column_called(column.empty() ? assignments.front() : column);
    identity_end_ =
        assignments.empty() ? column_ : std::min(column_, column_called(assignments.front()));
    if (column_ <= id) throw Error("--column names the students, and not an assignment.");

    std::optional<double> maximum;
    for (std::size_t row = header_ + 1; row < rows; ++row) {
        const std::string name = cells_.text(row, 0) + (id == 2 ? ", " + cells_.text(row, 1) : "");
        if (!cells_.text(row, id).empty()) {
            people_.push_back({row, without_zero_decimals(cells_.text(row, id)), name, maximum});
        } else if (people_.empty() && (contains(lower_case(name), "points possible") ||
                                       number_in(cells_.text(row, column_)))) {
            maximum = maximum_in(row, column_);
        }
    }
    return true;
}

bool Sheet::read_moodle(const std::string& column) {
    maker_ = Layout::moodle;
    const auto filled = [&](std::size_t row) {
        const Spreadsheet::Cells& cells = cells_.rows()[row];
        return std::count_if(cells.begin(), cells.end(),
                             [](const auto& cell) { return !cell.text.empty(); });
    };
    // A title may end in a number too, but it has few cells.
    constexpr int fewest_headings = 3;
    const std::size_t rows = cells_.rows().size();
    for (header_ = 0; header_ < rows && filled(header_) < fewest_headings;) ++header_;
    if (header_ == rows || !participant_in(cells_.text(header_, 0)).empty()) return false;
    for (std::size_t row = header_ + 1; row < rows; ++row) {
        const std::string id = participant_in(cells_.text(row, 0));
        if (!id.empty() && filled(row) > 1) people_.push_back({row, id, cells_.text(row, 1)});
    }
    if (people_.empty()) return false;
    identity_end_ = column_ = column.empty() ? moodle_grade_column() : column_called(column);
    if (column_ == 0) throw Error("--column names the students, and not their grades.");
    for (Person& person : people_) person.maximum = maximum_in(person.row, column_ + 1);
    return true;
}

/// "Grade", or else the column of numbers and blanks before one that always holds the same number.
std::size_t Sheet::moodle_grade_column() const {
    const std::size_t width = cells_.rows()[header_].size();
    for (std::size_t column = 1; column < width; ++column) {
        if (lower_case(cells_.text(header_, column)) == "grade") return column;
    }
    for (std::size_t column = width - 2; column > 0; --column) {
        const auto maximum = number_in(cells_.text(people_.front().row, column + 1));
        const auto fits = [&](const Person& person) {
            const std::string grade = cells_.text(person.row, column);
            return (grade.empty() || number_in(grade)) &&
                   number_in(cells_.text(person.row, column + 1)) == maximum;
        };
        if (maximum && std::all_of(people_.begin(), people_.end(), fits)) return column;
    }
    throw Error("no column of grades stands before a maximum grade. Name it with --column.");
}

void Sheet::match(Roster& roster) {
    Index ids, details, names, groups;
    for (std::size_t i = 0; i < people_.size(); ++i) {
        ids[people_[i].id].insert(i);
        names[squeezed(people_[i].name)].insert(i);
        for (std::size_t column = 0; column < identity_end_; ++column) {
            const std::string text = lower_case(cells_.text(people_[i].row, column));
            for (const std::string& key : {text, text.substr(0, text.find('@'))})
                details[key].insert(i);
            if (column >= 2) groups[squeezed(text)].insert(i);
        }
    }
    const auto people_for = [&](const Student& student) {
        if (roster.layout == maker_) {
            // A team's download has its group's number, which may also be some participant's.
            const auto team = look_up(groups, squeezed(student.name));
            const bool is_team = maker_ == Layout::moodle && !team.empty() &&
                                 !names.contains(squeezed(student.name));
            return is_team ? team : look_up(ids, student.id);
        }
        for (const auto& found :
             {look_up(details, lower_case(student.id)), look_up(details, lower_case(student.email)),
              look_up(names, squeezed(student.name))}) {
            if (found.size() == 1) return found;
        }
        return std::set<std::size_t>{};
    };

    std::vector<std::vector<Student*>> claims(people_.size());
    std::set<std::string> taken_ids;
    for (Student& student : roster.students) {
        taken_ids.insert(student.id);
        const std::set<std::size_t> found = people_for(student);
        if (found.empty())
            remarks_.push_back(
                fmt::format("{} ({}) has no row in the sheet.", student.name, student.id));
        for (const std::size_t person : found) claims[person].push_back(&student);
        if (found.size() == 1 && roster.layout == Layout::canvas)
            student.name = people_[*found.begin()].name;
    }
    std::vector<Student> absentees;
    for (std::size_t i = 0; i < people_.size(); ++i) {
        const Person& person = people_[i];
        if (claims[i].size() > 1) {
            remarks_.push_back(
                fmt::format("Row {} of the sheet fits both {} and {}, and is left alone.",
                            person.row + 1, claims[i][0]->id, claims[i][1]->id));
        } else if (claims[i].size() == 1) {
            people_of_student_.emplace(claims[i][0]->id, i);
            claims[i][0]->late |= says_late(person);
        } else if (taken_ids.insert(person.id).second) {
            people_of_student_.emplace(person.id, i);
            absentees.push_back(
                {.id = person.id,
                 .name = person.name,
                 .answers = std::vector<Handed>(roster.students.front().answers.size())});
        }
    }
    roster.students.insert(roster.students.end(), absentees.begin(), absentees.end());
}

/// Moodle's status, in English: "Submitted for grading - 2 hours late".
bool Sheet::says_late(const Person& person) const {
    for (std::size_t column = 1; column < identity_end_; ++column) {
        if (lower_case(cells_.text(header_, column)) == "status")
            return contains(lower_case(cells_.text(person.row, column)), " late");
    }
    return false;
}

void Sheet::fill(const Row& row, double max_mark) {
    if (row.total.standing != Standing::graded) return;
    const auto [first, last] = people_of_student_.equal_range(row.student->id);
    for (auto entry = first; entry != last; ++entry) {
        const Person& person = people_[entry->second];
        if (lower_case(cells_.text(person.row, column_)) == "ex") {
            remarks_.push_back(
                fmt::format("{} is excused in the sheet, and stays so.", person.name));
            continue;
        }
        if (!person.maximum && !std::exchange(said_unscaled_, true)) {
            remarks_.push_back(
                fmt::format("The sheet gives no maximum for row {}. Such marks are out of {}.",
                            person.row + 1, number_text(max_mark)));
        }
        const std::string text =
            number_text(row.total.value * person.maximum.value_or(max_mark) / max_mark);
        cells_.set(person.row, column_, decimal_comma_ ? replaced(text, ".", ",") : text);
    }
}

}  // namespace warpschool::classroom
