// Moodle's download. It names either every participant or every group, each with a number. A
// group's number is not in the worksheet, and may be some participant's too.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "classroom/intake/names.hpp"
#include "classroom/systems/course_system.hpp"
#include "classroom/systems/moodle/worksheet.hpp"

namespace warpschool::classroom {
namespace {

constexpr auto nowhere = std::string_view::npos;
constexpr std::string_view by_both = "id and name";

/// `Amara Okonjo_482113_assignsubmission_file`, then `/`, `_/` or `_`, then the file. The default
/// group has no number.
std::optional<Origin> moodle_origin(std::string_view path, bool /*folder*/,
                                    const Sheet* /*sheet*/) {
    constexpr std::string_view anchor = "_assignsubmission_";
    const std::size_t at = first_part(path).find(anchor);
    if (at == nowhere) return std::nullopt;
    const std::string prefix(path.substr(0, at));
    const std::size_t id_at = prefix.rfind('_');
    const std::string id = id_at == nowhere ? "" : prefix.substr(id_at + 1);
    if (id_at == nowhere ? prefix.empty() : !all_digits(id)) return std::nullopt;
    std::string_view file = path.substr(at + anchor.size());
    file.remove_prefix(std::min(file.find_first_of("_/"), file.size()));
    if (file.starts_with('_')) file.remove_prefix(1);
    if (file.starts_with('/')) file.remove_prefix(1);
    const std::string name = prefix.substr(0, id_at);
    return Origin{.key = id + " " + name,
                  .path = std::string(file),
                  .author = {.name = name == "Participant" ? name + " " + id : name,
                             .written_id = id,
                             .written_name = name}};
}

/// What Moodle writes for a name in a file's name: `_` becomes a space, and some characters go.
std::string cleaned(std::string_view name) {
    std::string text = replaced(name, "_", " ");
    std::erase_if(text, [](char c) {
        return (c >= 0 && c < ' ') || contains("&<>\"`|':\\/", std::string(1, c));
    });
    return composed(text);
}

/// A group's name is first made HTML, and Moodle's newer zip writer replaces `*` and `?`.
std::set<std::string> spellings_of_group(const std::string& name) {
    std::set<std::string> spellings{composed(name)};
    const std::string html =
        replaced(replaced(replaced(name, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
    for (const std::string& text : {cleaned(name), cleaned(html)})
        spellings.insert({text, replaced(replaced(text, "*", "_"), "?", "_")});
    return spellings;
}

/// A site may put a login round the name, and before version 4.1 a group's name stood before it.
bool is_name_in(const std::string& written, const std::string& cell, const Sheet& sheet) {
    if (composed(written) == cleaned(cell) || composed(written) == composed(cell)) return true;
    const std::string words = name_words(written), name = name_words(cleaned(cell));
    if (!name.empty() && (words.ends_with(" " + name) || words.starts_with(name + " ")))
        return true;
    return (!name.empty() && std::ranges::is_permutation(split(words, ' '), split(name, ' '))) ||
           is_name_after_damage(composed(written), replaced(cell, "'", ""),
                                sheet.cells.is_unicode());
}

/// The row of the participant who has both this number and this name.
RowMatch as_participant(const Student& student, const Sheet& sheet) {
    const std::optional<std::size_t> found = sheet.find(student.written_id);
    if (!found) return {};
    const SheetRow& row = sheet.rows[*found];
    std::vector<std::string> names{row.name, row.label.substr(0, row.label.size() - row.id.size())};
    if (!sheet.has_group_column) names.insert(names.end(), row.groups.begin(), row.groups.end());
    const auto fits = [&](const std::string& name) {
        return !name.empty() && is_name_in(student.written_name, name, sheet);
    };
    if (std::ranges::any_of(names, fits)) return {.rows = {*found}, .by = std::string(by_both)};
    if (row.name.empty() && !sheet.has_group_column) return {.rows = {*found}, .by = "id"};
    return {.remark =
                fmt::format("{} is {}. Download the worksheet again, from the same assignment.",
                            row.label, row.name.empty() ? "not called that" : row.name)};
}

/// Of the rows whose group Moodle would write in this way, those that handed the work in.
RowMatch members_among(std::vector<std::size_t> rows, std::size_t column, const Sheet& sheet) {
    const auto idle = [&](std::size_t row) {
        return sheet.rows[row].state == HandInState::nothing;
    };
    if (!std::ranges::all_of(rows, idle)) std::erase_if(rows, idle);
    std::set<std::string> groups;
    for (const std::size_t row : rows) groups.insert('"' + sheet.rows[row].groups[column] + '"');
    if (groups.size() == 1) return {.rows = rows, .by = "group"};
    return {.remark =
                fmt::format("Moodle writes the groups {} alike. Rename one, and download again.",
                            joined({groups.begin(), groups.end()}, " and "))};
}

std::vector<RowMatch> as_groups(const std::vector<Student>& students, std::size_t column,
                                const Sheet& sheet) {
    std::map<std::string, std::vector<std::size_t>> rows_by_spelling;
    for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
        if (sheet.rows[row].groups[column].empty()) continue;
        for (const std::string& spelling : spellings_of_group(sheet.rows[row].groups[column]))
            rows_by_spelling[spelling].push_back(row);
    }
    std::vector<RowMatch> matches;
    for (const Student& student : students) {
        const auto found = rows_by_spelling.find(composed(student.written_name));
        matches.push_back(found == rows_by_spelling.end()
                              ? RowMatch{}
                              : members_among(found->second, column, sheet));
    }
    return matches;
}

/// The whole download is read as participants or as groups, whichever explains more of its names.
std::vector<RowMatch> moodle_match(const Sheet& sheet, std::vector<Student>& students) {
    std::vector<RowMatch> best;
    best.reserve(students.size());
    for (const Student& student : students) best.push_back(as_participant(student, sheet));
    auto most = std::ranges::count(best, by_both, &RowMatch::by);
    for (std::size_t column = 0; column < sheet.rows.front().groups.size(); ++column) {
        std::vector<RowMatch> groups = as_groups(students, column, sheet);
        const auto known = std::ranges::count_if(groups, [](const RowMatch& match) {
            return !match.rows.empty() || !match.remark.empty();
        });
        if (known == 0 || known < most || (known == most && !sheet.has_group_column)) continue;
        best = std::move(groups);
        most = known;
    }
    for (std::size_t i = 0; i < students.size(); ++i) {
        if (best[i].by != by_both) continue;
        const SheetRow& row = sheet.rows[best[i].rows.front()];
        if (composed(students[i].written_name) + row.id ==
            replaced(cleaned(row.label), " " + row.id, row.id))
            students[i].name = row.label;
    }
    return best;
}

/// Moodle reads the number after the first underscore, which is a group's where the download's is.
std::string moodle_feedback_name(const Student& student, const SheetRow* row) {
    const bool is_listed_member = student.is_in_listed_group && row != nullptr;
    const std::string id =
        student.written_id.empty() && is_listed_member ? row->id : student.written_id;
    if (id.empty()) return {};
    // It passes over a file whose name starts with either of these.
    std::string name = cleaned(student.written_name.empty() ? student.name : student.written_name);
    name.erase(0, name.find_first_not_of(".~ "));
    return fmt::format("{}_{}_assignsubmission_file_feedback.html", one_line(name), id);
}

}  // namespace

const CourseSystem moodle{
    .name = "Moodle",
    .origin_of = moodle_origin,
    .renumbers_each_lab = true,
    .spellings_of = [](const std::string& name) { return std::vector{cleaned(name)}; },
    .without_times =
        "Moodle's download has no times. They are read from \"Last modified (submission)\" in an "
        "English --sheet, whose Status also says what Moodle counts as late",
    .read_sheet = read_worksheet,
    .match = moodle_match,
    .on_second_upload =
        "If you have uploaded marks before, Moodle skips each row whose grade is newer than this "
        "worksheet. Download a fresh worksheet and grade again, or tick \"Allow updating records "
        "that have been modified more recently in Moodle than in the spreadsheet\" as you upload.",
    .feedback_name = moodle_feedback_name,
    .on_feedback_upload =
        "Give it to \"Upload multiple feedback files in a zip\", with the feedback type \"Feedback "
        "files\" switched on."};

}  // namespace warpschool::classroom
