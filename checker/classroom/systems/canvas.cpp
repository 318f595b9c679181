// Canvas's download, whose files lie in one folder, and its gradebook.
#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "classroom/intake/names.hpp"
#include "classroom/systems/course_system.hpp"

namespace warpschool::classroom {
namespace {

constexpr const char* anonymous_name = "anonymous";

/// In lower case, with only its letters and digits, and the family name first wherever that stands.
std::vector<std::string> spellings_of(const std::string& name) {
    std::vector<std::string> spellings;
    std::string words = name_words(name);
    for (std::size_t turns = split(words, ' ').size(); turns > 0; --turns) {
        spellings.push_back(replaced(words, " ", ""));
        words = words.substr(words.find(' ') + 1) + " " + words.substr(0, words.find(' '));
    }
    return spellings;
}

bool is_name_of(const std::string& written, const SheetRow& row, const Sheet& sheet) {
    return std::ranges::count(spellings_of(row.name), replaced(name_words(written), " ", "")) > 0 ||
           is_name_after_damage(written, row.name, sheet.cells.is_unicode());
}

/// Reads a file's name on the view that its word at `id` is the author's id.
std::optional<Origin> origin_with_id_at(std::string_view path,
                                        const std::vector<std::string_view>& words,
                                        std::size_t id) {
    if (id + 1 >= words.size()) return std::nullopt;
    const bool anonymous = words[id - 1] == "anon" && id == (words[0] == "LATE" ? 2 : 1);
    const bool typed = words[id + 1] == "text.html" || words[id + 1] == "link.html";
    const bool uploaded = id + 2 < words.size() && all_digits(words[id + 1]);
    if (!(anonymous || all_digits(words[id])) || !(typed || uploaded)) return std::nullopt;
    const bool late = words[anonymous ? 0 : id - 1] == "LATE";
    const std::string_view last_of_name = words[id - (late && !anonymous && id > 1 ? 2 : 1)];
    const std::string name =
        anonymous ? anonymous_name : std::string(path.begin(), last_of_name.end());
    return Origin{
        .key = fmt::format("{} {}", words[id], name),
        .path = {words[id + (typed ? 1 : 2)].begin(), path.end()},
        .author = {.written_id = std::string(words[id]), .written_name = name, .late = late}};
}

/// `okonjoamara_[LATE_]48211_9917345_file`, `okonjoamara_48211_text.html`, or
/// `[LATE_]anon_k3Xp9_9917345_file`.
std::optional<Origin> canvas_origin(std::string_view path, bool folder, const Sheet* sheet) {
    if (folder || contains(path, "/")) return std::nullopt;
    const std::vector<std::string_view> words = split(path, '_');
    for (std::size_t id = 1; id < words.size(); ++id) {
        std::optional<Origin> first = origin_with_id_at(path, words, id);
        if (!first) continue;
        // `team_1_201_9001_x.cu` is from user 201 of "team_1", or from user 1, whose file is called
        // `9001_x.cu`. Canvas leaves no other number between underscores in a name.
        std::optional<Origin> second = origin_with_id_at(path, words, id + 1);
        if (!second || sheet == nullptr || !sheet->find(second->author.written_id)) return first;
        const auto fits = [&](const Origin& origin) {
            const auto row = sheet->find(origin.author.written_id);
            return row && is_name_of(origin.author.written_name, sheet->rows[*row], *sheet);
        };
        return fits(*first) && !fits(*second) ? first : second;
    }
    return std::nullopt;
}

/// Whether a heading ends as Canvas ends an assignment's: "Lab 2 (77120)".
bool names_assignment(const std::string& heading) {
    const std::size_t open = heading.rfind('(');
    return open != std::string::npos && heading.ends_with(')') &&
           all_digits(heading.substr(open + 1, heading.size() - open - 2));
}

/// The columns that say who a row is.
struct GradebookColumns {
    std::size_t id = 0;
    /// One, or the family name and then the given name.
    std::vector<std::size_t> names;
};

/// By their English headings, or else by their places before `ID`.
std::optional<GradebookColumns> identity_columns(const Sheet& sheet) {
    const auto id = sheet.column_called({"id"});
    if (!id) return std::nullopt;
    if (const auto name = sheet.column_called({"student"})) return {{*id, {*name}}};
    const auto last = sheet.column_called({"lastname"}), first = sheet.column_called({"firstname"});
    if (last && first) return {{*id, {*last, *first}}};
    // A Moodle worksheet may call its identifiers ID too, but they are no bare numbers.
    for (std::size_t row = sheet.heading_row + 1; row < sheet.cells.rows().size(); ++row) {
        if ((*id == 1 || *id == 2) && number_in(sheet.cells.text(row, *id)))
            return *id == 1 ? GradebookColumns{1, {0}} : GradebookColumns{2, {0, 1}};
    }
    return std::nullopt;
}

void choose_column(Sheet& sheet, const std::string& wanted, const GradebookColumns& columns) {
    std::vector<std::string> assignments;
    for (const Spreadsheet::Cell& cell : sheet.headings()) {
        if (names_assignment(cell.text)) assignments.push_back(cell.text);
    }
    if (wanted.empty() && assignments.size() != 1) {
        throw Error(
            assignments.empty()
                ? "no heading is an assignment's, as \"Lab 2 (77120)\" is. Name one with --column."
                : fmt::format("say which assignment to fill with --column: {}.",
                              joined(assignments, ", ")));
    }
    sheet.column = sheet.column_like(wanted.empty() ? assignments.front() : wanted);
    if (sheet.column == columns.id || std::ranges::count(columns.names, sheet.column) > 0)
        throw Error("--column names the students, and not an assignment.");
}

/// A spreadsheet may save 48211 as 48211.0, 48,211 or 4.8211E+04.
std::string id_in(const Sheet& sheet, std::size_t row, std::size_t column) {
    std::string text = sheet.cells.text(row, column);
    if (text.find_first_not_of("0123456789.,' Ee+") != std::string::npos) return text;
    const std::size_t exponent = text.find_first_of("Ee"), point = text.find_last_of(".,' ");
    std::string digits = text.substr(0, exponent);
    std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
    if (digits.empty()) return text;
    const bool grouped =
        exponent == std::string::npos && text.size() - point == 4 && point <= text.size();
    const std::optional<double> number = number_in(grouped ? digits : text);
    std::string id = fmt::format("{:.0f}", number.value_or(0));
    // Digits that were rounded away, or 48.000, could make it another student's.
    if (!number || std::stod(id) != *number || id.size() > digits.size() ||
        (grouped && text.ends_with("000"))) {
        throw Error(fmt::format("the ID in row {} is \"{}\". Write it as a plain whole number.",
                                row + 1, text));
    }
    return id;
}

bool read_gradebook(Sheet& sheet, const std::string& wanted) {
    std::optional<GradebookColumns> columns;
    for (sheet.heading_row = 0; sheet.heading_row < sheet.cells.rows().size();
         ++sheet.heading_row) {
        columns = identity_columns(sheet);
        if (columns) break;
    }
    if (!columns) return false;
    choose_column(sheet, wanted, *columns);
    if (columns->names.front() != 0 || columns->id != columns->names.size())
        sheet.remarks.emplace_back("Canvas imports a sheet only if Student and ID come first.");
    // Canvas pairs semicolons with decimal commas.
    sheet.decimal_comma = sheet.cells.delimiter() == ';';

    std::optional<double> maximum;
    for (std::size_t row = sheet.heading_row + 1; row < sheet.cells.rows().size(); ++row) {
        std::vector<std::string> names;
        for (const std::size_t column : columns->names)
            names.push_back(sheet.cells.text(row, column));
        const std::string name = joined(names, ", "), id = id_in(sheet, row, columns->id);
        if (!id.empty() && lower_case(id) != "id") {
            sheet.rows.push_back({.row = row, .id = id, .label = "ID " + id, .name = name});
        } else if (contains(lower_case(name), "points possible") ||
                   (sheet.rows.empty() && !maximum &&
                    number_in(sheet.cells.text(row, sheet.column)))) {
            maximum = sheet.read_maximum(row, sheet.column);
        } else if (!sheet.rows.empty() || !names.front().empty()) {
            sheet.pass_over(row);
        }
    }
    for (SheetRow& row : sheet.rows) row.maximum = maximum;

    std::vector<std::size_t> others = columns->names;
    others.push_back(columns->id);
    if (const auto section = sheet.column_called({"section"})) others.push_back(*section);
    std::size_t marks_start = 0;
    while (marks_start < sheet.column && !names_assignment(sheet.headings()[marks_start].text))
        ++marks_start;
    sheet.read_logins(marks_start, others);
    return true;
}

/// The id is always one student's. A group's one file has the group's name, and a member's id.
std::vector<RowMatch> canvas_match(const Sheet& sheet, std::vector<Student>& students) {
    std::vector<RowMatch> matches;
    for (Student& student : students) {
        RowMatch& match = matches.emplace_back();
        const std::optional<std::size_t> found = sheet.find(student.written_id);
        if (student.written_name == anonymous_name &&
            !(found && is_name_of("anon", sheet.rows[*found], sheet))) {
            match.remark = "Canvas's gradebook does not have the ids of anonymous work.";
        } else if (found) {
            const SheetRow& row = sheet.rows[*found];
            match = {.rows = {*found}, .by = "id"};
            if (student.written_name == anonymous_name ||
                is_name_of(student.written_name, row, sheet)) {
                student.name = row.name;
                continue;
            }
            student.has_another_name = true;
            match.remark = fmt::format(
                "\"{}\" is not the name in the row of {} ({}), who gets the mark. If it is a "
                "group's, Canvas does not list its other members: name them in a [[group]] of the "
                "settings.",
                student.written_name, row.name, row.id);
        }
    }
    return matches;
}

/// Canvas takes the first two numbers between underscores for the user and an attachment of theirs,
/// and shows the file under that attachment's name.
std::string canvas_feedback_name(const Student& student, const SheetRow* /*row*/) {
    const std::string& upload = student.upload;
    const std::size_t id =
        upload.find("_" + student.written_id + "_",
                    student.written_name == anonymous_name ? 0 : student.written_name.size());
    if (id == std::string::npos) return {};
    const std::vector<std::string_view> rest = split(std::string_view(upload).substr(id + 1), '_');
    if (rest.size() < 3) return {};  // Typed text is no attachment.
    const bool has_number = std::ranges::any_of(split(student.written_name, '_'), all_digits);
    return has_number ? "group" + upload.substr(id) : upload;
}

}  // namespace

const CourseSystem canvas{
    .name = "Canvas",
    .origin_of = canvas_origin,
    .spellings_of = spellings_of,
    .without_times = "Canvas's download has no times. Work is late where Canvas says so",
    .read_sheet = read_gradebook,
    .match = canvas_match,
    .takes_extra_credit = true,
    .feedback_name = canvas_feedback_name,
    .shares_feedback_in_groups = true,
    .on_feedback_upload =
        "Give it to \"Re-Upload Submissions\" on the assignment's page. Each upload adds a "
        "comment."};

}  // namespace warpschool::classroom
