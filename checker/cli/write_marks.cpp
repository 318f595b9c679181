#include "cli/write_marks.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "classroom/intake/intake.hpp"
#include "classroom/marking/history.hpp"
#include "classroom/output/class_page.hpp"
#include "classroom/output/feedback_archive.hpp"
#include "classroom/output/notes.hpp"
#include "classroom/output/reports.hpp"
#include "classroom/systems/course_system.hpp"
#include "cli/classroom.hpp"
#include "cli/context.hpp"

namespace warpschool::cli {
namespace {

using namespace classroom;

void write_for_staff(const MarkedClass& run) {
    if (run.settings.bench_questions) {
        write_file(run.out / "questions.html", run.examiner.page(run.roster));
        say("questions.html has the questions for the bench, with their answers.\n");
    }
    if (!run.settings.similarity_folder) return;
    write_similarity_folder(run.out / "similarity", run.settings, run.roster, run.marker.answers());
    say("similarity/ has the answers for JPlag or compare50.\n");
}

/// In kinds, so that many of one kind do not crowd another out of the summary.
std::vector<std::vector<std::string>> remarks_on_class(const MarkedClass& run,
                                                       const History& history) {
    std::vector<std::string> strays, advice = run.deadline_remarks;
    for (const std::string& stray : run.roster.strays)
        strays.push_back(stray + " is in no student's latest submission.");
    if (run.settings.feedback_archive && run.roster.system->feedback_name == nullptr)
        advice.emplace_back(
            "`feedback_archive` is not written: it needs a download from Moodle or Canvas.");
    if (run.settings.feedback_comments &&
        !(run.upload != nullptr && run.upload->sheet().comment_column)) {
        advice.emplace_back(
            "`feedback_comments` are not written: they need a --sheet that is Moodle's "
            "worksheet, with the column \"Feedback comments\".");
    }
    if (run.upload == nullptr) return {run.roster.remarks, strays, advice};
    const std::string_view again = run.upload->sheet().system->on_second_upload;
    if (!history.is_first_run() && !again.empty()) advice.emplace_back(again);
    return {run.roster.remarks, run.upload->remarks(), strays, advice};
}

void report_changes(const MarkedClass& run, History& history) {
    for (const std::string& id : history.gone()) fs::remove(run.out / feedback_path(id));
    const std::vector<std::string> changes = history.finish();
    write_file(run.out / "changes.txt", changes.empty() ? "" : joined(changes, "\n") + "\n");
    if (changes.empty()) return;
    say(fmt::format("{} since the last run:\n", counted(changes.size(), "change")));
    say_some(changes, "changes.txt");
}

}  // namespace

int write_marks(const MarkedClass& run) {
    const std::vector<SameAnswers> same =
        find_same_answers(run.settings, run.roster, run.marker.answers());
    Reports reports(run.out.path(), run.course, run.settings, run.roster, run.device,
                    !run.overrides.bonuses.empty(), same);
    // What an earlier run wrote would hold earlier marks.
    for (const char* name : {"upload.csv", "upload-feedback.zip", "questions.html"})
        fs::remove(run.out / name);
    std::optional<FeedbackArchive> archive;
    if (run.settings.feedback_archive && run.roster.system->feedback_name != nullptr)
        archive.emplace(run.out / "upload-feedback.zip", run.course, run.settings, run.roster,
                        run.upload != nullptr ? &run.upload->sheet() : nullptr);
    ClassPage page(run.settings);
    History history(run.out.state() / "marks");
    std::map<Standing, std::size_t> counts;
    std::vector<std::string> notes;
    for (const Student& student : run.roster.students) {
        StudentMarks marks = marks_of(student, run.settings, run.marker, run.overrides);
        history.note(marks);
        reports.add(marks);
        page.add(marks);
        if (run.upload != nullptr) run.upload->fill(marks, run.settings.max_mark());
        if (run.upload != nullptr && run.settings.feedback_comments)
            run.upload->comment(marks, run.settings);
        if (archive) archive->add(marks);
        ++counts[marks.total.standing];
        if (needs_a_look(marks))
            notes.push_back(fmt::format("{}: {}. {}", student.label(), marks.total.text(),
                                        joined(notes_on(marks), " ")));
    }
    reports.finish();
    const std::vector<std::vector<std::string>> remarks = remarks_on_class(run, history);
    std::vector<std::string> all;
    for (const auto& kind : remarks) all.insert(all.end(), kind.begin(), kind.end());
    write_file(run.out / "class.html", page.html(all, run.roster, run.upload, same));
    if (run.upload != nullptr)
        write_file(run.out / "upload.csv", run.upload->sheet().cells.bytes());

    say(fmt::format("{} graded, {} missing, {} not graded.\n", counts[Standing::graded],
                    counts[Standing::missing], counts[Standing::not_graded]));
    say(wrapped(summary_of(run.roster.files), 0, 100));
    if (run.upload != nullptr) say(run.upload->summary() + "\n");
    say_some(notes, "grades.csv");
    for (const auto& kind : remarks) say_some(kind, "class.html");
    if (!same.empty())
        say(fmt::format(
            "  class.html lists {} of answers that are the same but for comments and layout.\n",
            counted(same.size(), "set")));
    report_changes(run, history);
    say(printable(
        fmt::format("The marks are in {}: start with class.html.\n", run.out.path().string())));
    if (run.upload != nullptr) {
        const Sheet& sheet = run.upload->sheet();
        say(printable(fmt::format("upload.csv is your sheet with \"{}\" filled in.\n",
                                  sheet.headings()[sheet.column].text)));
    }
    if (archive) say(wrapped(archive->finish(), 0, 100));
    write_for_staff(run);
    return counts[Standing::not_graded] == 0 ? exit_passed : exit_trouble;
}

}  // namespace warpschool::cli
