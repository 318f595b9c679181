#include "classroom/systems/moodle/worksheet.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpschool::classroom {
namespace {

using Words = std::vector<std::string_view>;
using Column = std::optional<std::size_t>;

// The start of a status, in English, German, French, Spanish, Dutch, Japanese, Chinese and Arabic.
const Words nothing_handed_in{"no submission", "keine abgabe",     "pas de travail remis",
                              "sin entrega",   "geen ingestuurde", "提出なし",
                              "尚未繳交",      "لا تسليم"};
const Words draft{"draft",    "entwurf", "brouillon", "borrador",
                  "kladwerk", "下書き",  "草稿",      "مسودة"};
const Words submitted{"submitted",           "zur bewertung abgegeben", "remis pour", "enviado",
                      "opdracht ingestuurd", "評定のため提出",          "已經繳交",   "مسلمة"};

HandInState state_in(const std::string& status) {
    const auto starts_with_any = [lower = lower_case(status)](const Words& words) {
        return std::ranges::any_of(words, [&](auto word) { return lower.starts_with(word); });
    };
    return starts_with_any(nothing_handed_in) ? HandInState::nothing
           : starts_with_any(draft)           ? HandInState::draft
           : starts_with_any(submitted)       ? HandInState::submitted
                                              : HandInState::unknown;
}

/// The number in "Participant 482113", whatever the word.
std::string participant_in(const std::string& text) {
    const std::size_t first = text.find_first_of("0123456789");
    return first != std::string::npos && first > 0 &&
                   text.find_first_not_of("0123456789", first) == std::string::npos
               ? text.substr(first)
               : "";
}

/// "Identifier", or else the first column that has a word and then a number of its own in most
/// rows. A login such as s101 has too short a word.
Column identifier_column(const Sheet& sheet) {
    if (const Column named = sheet.column_called({"identifier"})) return named;
    constexpr std::size_t shortest_word = 4;
    for (std::size_t column = 0; column < sheet.headings().size(); ++column) {
        if (!participant_in(sheet.headings()[column].text).empty()) continue;
        std::set<std::string> numbers;
        std::size_t rows = 0;
        for (std::size_t row = sheet.heading_row + 1; row < sheet.cells.rows().size(); ++row) {
            const std::string text = sheet.cells.text(row, column), number = participant_in(text);
            rows += text.empty() ? 0 : 1;
            if (!number.empty() && text.size() >= number.size() + shortest_word)
                numbers.insert(number);
        }
        if (!numbers.empty() && 2 * numbers.size() >= rows + (column == 0 ? 0 : 1)) return column;
    }
    return std::nullopt;
}

/// The column of numbers and blanks before one that always holds the same number.
std::size_t grade_column_by_shape(const Sheet& sheet) {
    for (std::size_t column = sheet.headings().size() - 2; column > 0; --column) {
        const auto maximum = number_in(sheet.cells.text(sheet.rows.front().row, column + 1));
        const auto fits = [&](const SheetRow& row) {
            const std::string grade = sheet.cells.text(row.row, column);
            return (grade.empty() || number_in(grade)) &&
                   number_in(sheet.cells.text(row.row, column + 1)) == maximum;
        };
        if (maximum && std::ranges::all_of(sheet.rows, fits)) return column;
    }
    throw Error("no column of grades stands before a maximum grade. Name it with --column.");
}

void read_grade_columns(Sheet& sheet, const std::string& wanted, bool english) {
    if (sheet.column_called({"scale"}))
        throw Error(
            "the assignment is graded on a scale. Set its grade's type to Point in Moodle.");
    const Column named =
        wanted.empty()
            ? sheet.column_called({"grade", "bewertung", "note", "calificación", "cijfer"})
            : sheet.column_like(wanted);
    sheet.column = named ? *named : grade_column_by_shape(sheet);
    Column maximum = sheet.column_called(
        {"maximum grade", "bestwertung", "note maximale", "calificación máxima", "maximumcijfer"});
    if (!maximum &&
        (!english || number_in(sheet.cells.text(sheet.rows.front().row, sheet.column + 1))))
        maximum = sheet.column + 1;
    if (!maximum) return;
    if (maximum == sheet.column) throw Error("--column names the maximum, and not the grades.");
    std::optional<double> any;
    for (SheetRow& row : sheet.rows) {
        row.maximum = sheet.read_maximum(row.row, *maximum);
        if (row.maximum) any = row.maximum;
    }
    // An assignment has one maximum, so a cell that was cleared is like the rest.
    for (SheetRow& row : sheet.rows) row.maximum = row.maximum ? row.maximum : any;
}

Column status_column(const Sheet& sheet) {
    if (const Column named = sheet.column_called({"status", "statut", "estado", "stato"}))
        return named;
    for (std::size_t column = 0; column < sheet.column; ++column) {
        const auto known = [&](const SheetRow& row) {
            return state_in(sheet.cells.text(row.row, column)) != HandInState::unknown;
        };
        if (std::ranges::all_of(sheet.rows, known)) return column;
    }
    return std::nullopt;
}

/// Anonymous marking has none. Otherwise it follows the identifier, and few rows share a value.
Column name_column(const Sheet& sheet, std::size_t identifier, Column status, bool english) {
    if (const Column named = sheet.column_called({"full name", "name"})) return named;
    const std::size_t next = identifier + 1;
    if (next == status || next == sheet.column || (english && !status)) return std::nullopt;
    std::set<std::string> names;
    for (const SheetRow& row : sheet.rows) names.insert(sheet.cells.text(row.row, next));
    if (contains(*names.rbegin(), "@")) return std::nullopt;
    return 2 * names.size() > sheet.rows.size() ? Column(next) : std::nullopt;
}

/// Only an English worksheet says more than the state, as in "Submitted for grading - 2 hours
/// late".
void read_states(Sheet& sheet, Column status) {
    const Column changeable = sheet.column_called({"grade can be changed"});
    const Column modified = sheet.column_called({"last modified (submission)"});
    for (SheetRow& row : sheet.rows) {
        const auto text = [&](Column column) {
            return column ? sheet.cells.text(row.row, *column) : "";
        };
        row.state = state_in(text(status));
        row.late = contains(lower_case(text(status)), " late");
        row.extended = contains(lower_case(text(status)), "extension granted");
        constexpr std::string_view until = "granted until: ";
        if (const std::size_t at = text(status).find(until); at != std::string::npos) {
            const std::string rest = text(status).substr(at + until.size());
            row.extended_until = parse_time(rest.substr(0, rest.find(" - ")));
        }
        row.locked = lower_case(text(changeable)) == "no";
        row.submitted = parse_time(text(modified));
    }
}

}  // namespace

bool read_worksheet(Sheet& sheet, const std::string& column) {
    // A title may end in a number too, but it has few cells.
    constexpr std::size_t fewest_headings = 3;
    const std::size_t rows = sheet.cells.rows().size();
    for (sheet.heading_row = 0; sheet.heading_row < rows; ++sheet.heading_row) {
        if (sheet.column_called({"identifier"})) break;
    }
    const bool english = sheet.heading_row < rows;
    if (!english) sheet.heading_row = 0;
    while (!english && sheet.heading_row < rows &&
           sheet.filled_cells(sheet.heading_row) < fewest_headings)
        ++sheet.heading_row;
    const Column identifier = sheet.heading_row < rows ? identifier_column(sheet) : std::nullopt;
    if (!identifier) return false;

    for (std::size_t row = sheet.heading_row + 1; row < rows; ++row) {
        const std::string label = sheet.cells.text(row, *identifier), id = participant_in(label);
        if (id.empty() || sheet.filled_cells(row) < 2) {
            sheet.pass_over(row);
        } else {
            sheet.rows.push_back({.row = row, .id = id, .label = label});
        }
    }
    if (sheet.rows.empty()) return english;
    read_grade_columns(sheet, column, english);
    const Column status = status_column(sheet);
    const Column name = name_column(sheet, *identifier, status, english);
    if (sheet.column == identifier || sheet.column == name || sheet.column == status)
        throw Error("--column names the students, and not their grades.");
    read_states(sheet, status);
    sheet.comment_column =
        sheet.column_called({"feedback comments", "feedback als kommentar",
                             "feedback par commentaires", "comentarios de retroalimentación"});

    const Column group =
        sheet.column_called({"group", "gruppe", "groupe", "grupo", "gruppo", "groep", "grup",
                             "grupp", "群組", "群组", "グループ", "المجموعة"});
    sheet.has_group_column = group.has_value();
    std::vector<std::size_t> known{*identifier};
    for (const Column other : {name, status, group, sheet.column_called({"marker"})}) {
        if (other) known.push_back(*other);
    }
    sheet.read_logins(sheet.column, known);
    for (SheetRow& row : sheet.rows) {
        if (name) row.name = sheet.cells.text(row.row, *name);
        for (std::size_t other = 0; other < sheet.headings().size(); ++other) {
            if (group ? other == group
                      : other < sheet.column && std::ranges::count(known, other) == 0)
                row.groups.push_back(sheet.cells.text(row.row, other));
        }
    }
    return true;
}

}  // namespace warpschool::classroom
