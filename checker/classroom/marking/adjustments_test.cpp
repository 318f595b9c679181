// Lateness, groups, bonuses and same answers, on rosters whose "answers" are only their marks.
#include <fmt/core.h>

#include <random>

#include "base/text.hpp"
#include "classroom/intake/intake.hpp"
#include "classroom/intake/people.hpp"
#include "classroom/marking/lateness.hpp"
#include "classroom/marking/same_answers.hpp"
#include "classroom/output/student_feedback.hpp"
#include "classroom/output/upload.hpp"
#include "classroom/systems/course_system.hpp"
#include "classroom/test_class.hpp"

using namespace warpschool;
using namespace classroom;

namespace {

using Texts = std::vector<std::string>;

constexpr const char* due = "due = '2027-01-14 23:59 -05:00'\n";
constexpr const char* gradebook =
    "Student,ID,SIS Login ID,Section,Lab (7)\nPoints Possible,,,,4\n"
    "\"Quill, Ana\",1,aq,A,\n\"Roe, Ben\",2,br,A,\n\"Sato, Cy\",3,cs,A,\n";
constexpr const char* worksheet =
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Feedback comments\n"
    "Participant 1,Ana Quill,aq@u.example,Submitted,Red,,4,\n"
    "Participant 2,Ben Roe,br@u.example,Submitted,Red,,4,\n"
    "Participant 3,Cy Sato,cs@u.example,Submitted,Red,,4,\n";

struct Taken : TestCourse {
    AnswerStore store{scratch / "answers"};
    Settings settings;
    Roster roster;
    std::optional<Upload> upload;

    void set(const std::string& text) {
        write_file(scratch / "grading.toml", "format = 1\n" + text);
        settings = load_settings(course, scratch / "grading.toml", {"twice"});
    }

    void take(const Files& download, const std::string& sheet_text = "") {
        write_file(scratch / "in.zip", zipped(download));
        write_file(scratch / "sheet.csv", sheet_text);
        std::optional<Sheet> sheet;
        if (!sheet_text.empty()) sheet = load_sheet(scratch / "sheet.csv", "");
        roster = take_in(scratch / "in.zip", false, settings, store, sheet ? &*sheet : nullptr);
        if (sheet) upload.emplace(*sheet, roster);
        share_group_work(settings, roster);
        apply_exceptions(settings, roster);
        if (settings.due) apply_deadline(*settings.due, roster, settings.late);
    }

    Overrides overrides(const std::string& text) {
        write_file(scratch / "overrides.toml", "format = 1\n" + text);
        return load_overrides(scratch / "overrides.toml", course, settings, roster);
    }

    [[nodiscard]] const Student& student(const std::string& id) const {
        const auto found = std::ranges::find(roster.students, id, &Student::id);
        REQUIRE_MESSAGE(found != roster.students.end(), id);
        return *found;
    }

    /// Of a raw mark of 3, out of 4.
    Penalty penalty_at(const std::string& time, const std::string& more) {
        set(fmt::format("{}{}\n[[handed_in]]\nstudent = 'amy'\nat = '{}'\n", due, more, time));
        take({{"amy/twice.cu", "x"}});
        return penalty_for(student("amy"), settings, 3);
    }
};

}  // namespace

TEST_CASE_FIXTURE(Taken, "each day or hour that has begun costs its share, after the grace") {
    const std::string daily = "[late]\npercent_per_day = 10\ngrace_minutes = 15\n";
    CHECK(penalty_at("2027-01-14 23:59:59", daily).reason.empty());
    CHECK(penalty_at("2027-01-15 00:14:59", daily).reason ==
          "Late by 15 minutes, which is within the grace.");
    CHECK(!student("amy").late);
    CHECK(penalty_at("2027-01-15 00:15:00", daily).marks == 0.4);
    CHECK(student("amy").late);
    CHECK(penalty_at("2027-01-15 23:59:59", daily).marks == 0.4);
    CHECK(penalty_at("2027-01-16 05:00:00 UTC", daily).reason ==
          "Late by 1 day 1 minute: 2 days at 10% each takes 20% of 4 from the raw mark of 3, a "
          "penalty of 0.8.");
    CHECK(penalty_at("2027-03-01 12:00", daily).marks == 3);
    CHECK(penalty_at("2027-03-01 12:00", daily + "most_percent = 50").marks == 2);
    CHECK(penalty_at("2027-01-15 02:30", "[late]\npercent_per_hour = 5\nof = 'mark'").marks ==
          0.45);
    CHECK(penalty_at("2027-03-01 12:00", "").marks == 0);
    CHECK(student("amy").late);
}

TEST_CASE_FIXTURE(Taken, "later work never costs less, nor more than its mark") {
    std::mt19937 random(19);
    for (int policy = 0; policy < 20; ++policy) {
        set(fmt::format("{}[late]\npercent_per_{} = {}\nmost_percent = {}\n", due,
                        policy % 2 == 0 ? "day" : "hour", random() % 30, random() % 101));
        double before = 0;
        for (std::time_t past = 1; past < 1'000'000; past += 1 + random() % 40'000) {
            const double marks = penalty_for({.late = true, .late_by = past}, settings, 2.75).marks;
            CHECK(marks >= std::exchange(before, marks));
            CHECK(marks <= 2.75);
        }
    }
}

TEST_CASE_FIXTURE(Taken, "an extension moves one student's deadline, in the class's zone") {
    for (const char* until : {"days = 2", "due = 2027-01-16", "due = '2027-01-17 04:59 UTC'"}) {
        const std::string more = fmt::format(
            "[late]\npercent_per_day = 25\n[[extension]]\nstudent = 'amy'\n{}\nreason = 'Ill'",
            until);
        CHECK(penalty_at("2027-01-17 04:59 UTC", more).reason.ends_with(": Ill."));
        CHECK(!student("amy").late);
        CHECK(penalty_at("2027-01-17 05:00 UTC", more).marks == 1);
        CHECK(penalty_at("2027-01-17 03:00", more).marks == 1);
    }
}

TEST_CASE_FIXTURE(Taken, "Moodle's own extension is counted from its end") {
    set(due + std::string("[late]\npercent_per_day = 25\n"));
    take(
        {{"Ana Quill_1_assignsubmission_file/twice.cu", "x"}},
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n"
        "Participant 1,Ana Quill,\"Submitted for grading - 2 hours late - Extension granted until: "
        "Monday, 18 January 2027, 9:00 AM\",,4,\"Monday, 18 January 2027, 11:00 AM\"\n");
    CHECK(student("1").late_by == 2 * 3600);
}

TEST_CASE_FIXTURE(Taken, "work that is late by an unknown time gets no penalty, and a note") {
    set(due + std::string("[late]\npercent_per_day = 25\n"));
    take({{"quillana_LATE_1_9_twice.cu", "x"}}, gradebook);
    CHECK(penalty_for(student("1"), settings, 3).marks == 0);
    CHECK(contains(student("1").notes.at(0), "[[handed_in]]"));
}

TEST_CASE_FIXTURE(Taken,
                  "one member's file marks the whole group, and an override only whom it names") {
    set("[[group]]\nname = 'Red'\nmembers = [1, 'BR', '3']\n");
    take({{"red_2_9_twice.cu", "x"}}, gradebook);
    for (const char* id : {"1", "2", "3"})
        CHECK(student(id).answers[0].hash == student("2").answers[0].hash);
    CHECK(student("2").name == "Roe, Ben");
    CHECK(roster.remarks.empty());
    const Overrides given = overrides(
        "[[override]]\nstudent = 'Red'\nexercise = 'twice'\nmark = 3\nreason = ''\n"
        "[[override]]\nstudent = 'cs'\nexercise = 'twice'\nmark = 1\nreason = ''\n"
        "[[bonus]]\nstudent = 'Red'\nmark = 1\nreason = ''\n");
    CHECK(given.marks.at({"1", 0}).mark == 3);
    CHECK(given.marks.at({"3", 0}).mark == 1);
    CHECK(given.bonuses.size() == 3);
}

TEST_CASE_FIXTURE(Taken, "members who hand in different work are not given each other's") {
    set("[[group]]\nname = 'Red'\nmembers = [1, 2, 3]\n");
    take({{"quillana_1_9_twice.cu", "x"}, {"roeben_2_8_twice.cu", "y"}}, gradebook);
    CHECK(!student("3").has_work());
    CHECK(contains(student("3").notes.at(0), "handed in different work"));
}

TEST_CASE_FIXTURE(Taken, "a folder with a group's name is its members' work") {
    set("[[group]]\nname = 'red'\nmembers = ['aq', 'br']\n");
    take({{"red/twice.cu", "x"}, {"cs/twice.cu", "y"}}, gradebook);
    CHECK(roster.students.size() == 3);
    CHECK(student("1").has_work());
    CHECK(student("2").work_from == "red");
}

TEST_CASE_FIXTURE(Taken, "one member of a Moodle group can have a mark of their own") {
    set("");
    take({{"Red_2_assignsubmission_file/twice.cu", "x"}}, worksheet);
    // The group's number is Ben's too.
    const Overrides given = overrides(
        "[[override]]\nstudent = 2\nexercise = 'twice'\nmark = 3\nreason = ''\n"
        "[[override]]\nstudent = 'Participant 2'\nexercise = 'twice'\nmark = 1\nreason = ''\n"
        "[[bonus]]\nstudent = 'cs@u.example'\nmark = 1\nreason = ''\n");
    for (const Student& one : roster.students)
        upload->fill(
            {.student = &one, .total = {Standing::graded, given.marks.at({one.id, 0}).mark}}, 4);
    Texts cells;
    for (const CellAccount& cell : upload->accounts()) cells.push_back(cell.after);
    CHECK(cells == Texts{"3", "1", "3"});
    CHECK(given.bonuses.contains("3"));
}

TEST_CASE_FIXTURE(Taken, "a bonus passes the maximum in Canvas, and stops at it in Moodle") {
    set("");
    for (const auto& [sheet, cell] : {std::pair{gradebook, "5"}, {worksheet, "4"}}) {
        take({{"aq/twice.cu", "x"}}, sheet);
        upload->fill({.student = &student("aq"), .total = {Standing::graded, 5}}, 4);
        CHECK(upload->accounts().at(0).after == cell);
    }
}

TEST_CASE_FIXTURE(Taken, "a mistake in the new settings is named with its key and line") {
    const std::string late = due + std::string("[late]\n"),
                      extension = due + std::string("[[extension]]\n");
    for (const auto& [text, complaint] : std::vector<std::pair<std::string, const char*>>{
             {"[late]\npercent_per_day = 1", ":2: `late` needs a `due`"},
             {late + "percent_per_day = '10%'", ":4: `percent_per_day` must be a number"},
             {late + "percent_per_day = 1\npercent_per_hour = 1", ":5: `percent_per_hour` cannot"},
             {late + "percent_per_dya = 1", "did you mean `percent_per_day`?"},
             {extension + "student = 1\ndue = 2027-01-02", ":5: `due` is before"},
             {extension + "student = 1", ":3: `due` is missing"},
             {extension + "student = 9\ndays = 1", ":4: `student` is not the id"},
             {extension + "student = 1\ndays = 1\n[[extension]]\nstudent = 'aq'\ndays = 2",
              ":7: `student` has an earlier"},
             {due + std::string("[[handed_in]]\nstudent = 1\nat = 2027-01-15"),
              ":5: `at` must have a date and a time"},
             {"[[group]]\nname = 'A'\nmembers = [1, 9]", ":4: `members` has 9, which is not"},
             {"[[group]]\nname = 'A'\nmembers = [1]\n[[group]]\nname = 'B'\nmembers = ['aq']",
              ":7: `members` has aq, who is in A"},
             {"[[group]]\nname = 3\nmembers = [1, 2]", ":3: `name` is a student's id"},
             {"feedback_comments = 'yes'", ":2: `feedback_comments` must be true or false"},
             {"[[exercise]]\nname = 'twice'\nspeed = { weight = 1, full_at_us = 9, zero_at_us = 9 "
              "}",
              ":4: `zero_at_us` must be more"}}) {
        CAPTURE(text);
        CHECK_THROWS_WITH((set(text), take({{"quillana_1_9_twice.cu", "x"}}, gradebook)),
                          doctest::Contains(complaint));
    }
}

TEST_CASE_FIXTURE(Taken, "a comment keeps what the marker wrote, and is replaced on a second run") {
    set("");
    const Student amy;
    StudentMarks marks{
        .student = &amy, .total = {Standing::graded, 3}, .reasons = {"<b>Zo\u00eb]</b>"}};
    const std::string first = with_comment("See me, \"soon\".", marks, settings);
    CHECK(first == "See me, \"soon\". [Warpschool: 3 of 4. &lt;b&gt;Zo&#235;&#93;&lt;/b&gt;]");
    marks.reasons.clear();
    CHECK(with_comment(first + " Done.", marks, settings) ==
          "See me, \"soon\". [Warpschool: 3 of 4.] Done.");

    Spreadsheet short_row("a;b;c;d\nx\n");
    short_row.set(1, 3, first);
    short_row.set(1, 1, "2");
    const Spreadsheet read_back(short_row.bytes());
    CHECK(read_back.text(1, 1) == "2");
    CHECK(read_back.text(1, 3) == first);
}

TEST_CASE_FIXTURE(
    Taken, "answers are the same but for comments and layout, and not through the skeleton") {
    set("[[group]]\nname = 'pair'\nmembers = ['g1', 'g2']\n");
    const std::string own = replaced(solution, "*= 2", "+= values[i]"),
                      theirs = replaced(solution, "*= 2", "*= 2.f");
    take(
        {{"amy/twice.cu", own},
         {"bo/twice.cu", "/* Mine. */\r\n" + replaced(replaced(own, "    ", "\t"), " += ", "\n+=")},
         {"cy/twice.cu", replaced(own, "if (i < n) ", "")},
         {"di/twice.cu", skeleton},
         {"ed/twice.cu", skeleton + "// No idea.\n"},
         {"g1/twice.cu", theirs},
         {"g2/twice.cu", theirs}});
    const std::vector<SameAnswers> same = find_same_answers(settings, roster, store);
    REQUIRE(same.size() == 1);
    CHECK(same[0].students == std::vector{&student("amy"), &student("bo")});
    CHECK(same[0].statements == 2);
    CHECK(!same[0].is_the_solution);
}

TEST_CASE_FIXTURE(Taken, "feedback has the name by which each system finds its student") {
    set("");
    for (const auto& [path, name] :
         {std::pair{"quillana_LATE_1_9_twice-1.cu", "quillana_LATE_1_9_twice-1.cu"},
          {"anon_k3Xp9_9_twice.cu", "anon_k3Xp9_9_twice.cu"},
          {"team_7_2_9_twice.cu", "group_2_9_twice.cu"},
          {"quillana_1_text.html", ""},
          {"Ana Quill_aq_1_assignsubmission_file/twice.cu",
           "Ana Quill aq_1_assignsubmission_file_feedback.html"},
          {"~Red_31_assignsubmission_file_/twice.cu",
           "Red_31_assignsubmission_file_feedback.html"}}) {
        take({{path, "x"}}, gradebook);
        CHECK(roster.system->feedback_name(roster.students.front(), nullptr) == name);
    }
}

TEST_CASE_FIXTURE(Taken, "an extension in Moodle is one member's, and never costs marks") {
    const auto row = [](int number, const char* status) {
        return fmt::format(
            "Participant {0},N{0},\"Submitted - {1}\",Red,,4,\"Saturday, 16 January 2027, 9:00 "
            "AM\"\n",
            number, status);
    };
    const std::string sheet =
        "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (submission)\n" +
        row(1, "1 day 9 hours late") +
        row(2, "Extension granted until: Monday, 18 January 2027, 12:00 PM") +
        row(3, "late - Extension granted until: Sunday, 10 January 2027, 12:00 PM") +
        row(4, "1 hour late - Extension granted until: Saturday, 16 January 2027, 8:00 AM");
    const std::string late = due + std::string("[late]\npercent_per_day = 25\n");
    for (const auto& [more, days] :
         {std::pair{"", 2}, {"[[extension]]\nstudent = 'Red'\ndays = 1\n", 1}}) {
        set(late + more);
        take({{"Red_7_assignsubmission_file/twice.cu", "x"}}, sheet);
        for (const auto& [id, marks] : {std::pair{"7", days}, {"2", 0}, {"3", days}, {"4", 1}})
            CHECK(penalty_for(student(id), settings, 4).marks == marks);
    }
}

TEST_CASE_FIXTURE(Taken, "a time that is given for one member is the whole group's") {
    set(due +
        std::string(
            "[late]\npercent_per_day = 25\n[[handed_in]]\nstudent = 3\nat = '2027-01-15 09:00'\n"
            "[[group]]\nname = 'Red'\nmembers = [1, 2, 3]\n"));
    take({{"red_LATE_2_9_twice.cu", "x"}}, gradebook);
    for (const Student& member : roster.students)
        CHECK(penalty_for(member, settings, 4).marks == 1);
}

TEST_CASE_FIXTURE(Taken,
                  "a group's work is dated by its first copy, and a skeleton gives way to it") {
    set(due + std::string("[[group]]\nname = 'Red'\nmembers = [1, 2, 3]\n"));
    take({{"quillana_LATE_1_9_twice.cu", "x"},
          {"roeben_2_8_twice.cu", "x"},
          {"satocy_3_7_twice.cu", skeleton}},
         gradebook);
    for (const Student& member : roster.students) {
        CHECK(!member.late);
        CHECK(member.answers[0].hash == student("2").answers[0].hash);
    }
}
