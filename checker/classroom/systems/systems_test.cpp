// From a download and a sheet to the cells, with no grading: an answer is its own mark.
#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "base/text.hpp"
#include "classroom/intake/intake.hpp"
#include "classroom/marking/lateness.hpp"
#include "classroom/output/upload.hpp"
#include "classroom/test_class.hpp"

using namespace warpschool;
using namespace classroom;

namespace {

using Texts = std::vector<std::string>;

struct Enrolled {
    int number = 0;
    std::string name, group;
    std::string status = "Submitted for grading";
};
constexpr const char* idle = "No submission";

std::string worksheet_of(const std::vector<Enrolled>& people,
                         const std::string& group_heading = "Group") {
    const bool groups =
        std::ranges::any_of(people, [](const Enrolled& who) { return !who.group.empty(); });
    std::string text =
        fmt::format("Identifier,Full name,Email address,Status,{}Grade,Maximum Grade\n",
                    groups ? group_heading + "," : "");
    for (const Enrolled& who : people) {
        text +=
            fmt::format("Participant {0},\"{1}\",u{0}@example.edu,{2},{3},1000.00\n", who.number,
                        who.name, who.status, groups ? '"' + who.group + "\"," : "");
    }
    return text;
}

std::string gradebook_of(const std::vector<Enrolled>& people) {
    std::string text = "Student,ID,SIS Login ID,Section,Lab (7)\nPoints Possible,,,,1000\n";
    for (const Enrolled& who : people)
        text += fmt::format("\"{0}\",{1},u{1},{2},\n", who.name, who.number, who.group);
    return text;
}

std::string moodle_path(const std::string& prefix) {
    return prefix + "_assignsubmission_file/twice.cu";
}

struct Cells : TestCourse {
    Settings settings = load_settings(course, {}, {"twice"});
    Roster roster;

    /// Each row's cell afterwards.
    Texts from(const Files& download, const std::string& sheet_text) {
        write_file(scratch / "in.zip", zipped(download));
        write_file(scratch / "sheet.csv", sheet_text);
        const AnswerStore store(scratch / "answers");
        const Sheet sheet = load_sheet(scratch / "sheet.csv", "");
        roster = take_in(scratch / "in.zip", false, settings, store, &sheet);
        Upload upload(sheet, roster);
        for (const Student& student : roster.students) {
            const std::string& hash = student.answers[0].hash;
            if (hash.empty()) continue;
            const double mark = std::stod(read_file(store.file(*settings.tasks[0].exercise, hash)));
            upload.fill({.student = &student, .total = {Standing::graded, mark}}, 1000);
        }
        const Spreadsheet filled(upload.sheet().cells.bytes());
        Texts cells;
        for (const SheetRow& row : sheet.rows) cells.push_back(filled.text(row.row, sheet.column));
        return cells;
    }

    [[nodiscard]] std::string said() const {
        std::string text = joined(roster.remarks, "\n");
        for (const Student& student : roster.students)
            text += "\n" + student.label() + ": " + joined(student.notes, " ");
        return text;
    }
};

}  // namespace

TEST_CASE_FIXTURE(Cells, "a Moodle group gets its own mark, and no other's") {
    for (const char* heading : {"Group", "Ryhm\u00e4"}) {
        INFO(heading);
        const auto sheet = [&](const std::vector<Enrolled>& people) {
            return worksheet_of(people, heading);
        };
        const Files first{{moodle_path("Team 11-1_31"), "1"}};
        CHECK(from(first, sheet({{101, "Ana", "Team 11-1"}, {102, "Ben", "Team 1-11", idle}})) ==
              Texts{"1", ""});
        CHECK(from({*first.begin(), {moodle_path("Team 1-11_32"), "2"}},
                   sheet({{101, "Ana", "Team 11-1"},
                          {102, "Ben", "Team 1-11"},
                          {31, "Cy", "Team 1-11"}})) == Texts{"1", "2", "2"});
        Texts members;
        for (const Member& member : roster.students.at(1).members) members.push_back(member.who());
        CHECK(members == Texts{"Ben (102)", "Cy (31)"});
        CHECK(from({{moodle_path("Ana_102"), "1"}},
                   sheet({{101, "Ana", "Ana"}, {102, "Ben", "Team 2", idle}})) == Texts{"1", ""});
        CHECK(roster.students.at(1).label() == "Ben (Participant 102)");
        CHECK(from({{moodle_path("Team 1_31"), "1"}, {moodle_path("Default group"), "2"}},
                   sheet({{101, "Ana", "Team 1"}, {102, "Ben", "Default group"}})) ==
              Texts{"1", "2"});
        CHECK(from({{moodle_path("\u00c9quipe_1"), "1"}}, sheet({{101, "Ana", "E\u0301quipe"}})) ==
              Texts{"1"});
        CHECK(from({{moodle_path("Ramp;D ab_1"), "1"},
                    {moodle_path("Why__2"), "2"},
                    {moodle_path("team_3"), "3"}},
                   sheet({{101, "Ana", "R&D_a/b"}, {102, "Ben", "Why?"}, {103, "Cy", "Team"}})) ==
              Texts{"1", "2", ""});
        CHECK(contains(said(), "team (3) has no row"));
        CHECK(contains(said(), "Cy (103): The sheet says that there is a submission"));
    }
}

TEST_CASE_FIXTURE(Cells, "Moodle groups that cannot be told apart get no mark, and a remark") {
    const Files one{{moodle_path("A B_1"), "1"}};
    CHECK(from(one, worksheet_of({{101, "Ana", "A_B"}, {102, "Ben", "A B"}})) == Texts{"", ""});
    CHECK(contains(said(), "Moodle writes the groups \"A B\" and \"A_B\" alike"));
    CHECK(from(one, worksheet_of({{101, "Ana", "A B", idle}, {102, "Ben", "A B"}})) ==
          Texts{"", "1"});
    CHECK(from({*one.begin(), {moodle_path("A B_2"), "2"}},
               worksheet_of({{101, "Ana", "A B"}, {102, "Ben", "A B"}})) == Texts{"", ""});
    CHECK(contains(said(), "Row 2 of the sheet, Ana (101), fits both A B (1) and A B (2)"));
}

TEST_CASE_FIXTURE(Cells, "a Moodle participant needs both the row's number and its name") {
    const std::string sheet =
        worksheet_of({{101, "Ana O'Quill"}, {102, "?ukasz Zo\xeb"}, {103, "? ?"}});
    for (const char* name :
         {"Ana OQuill", "aquill Ana OQuill", "Team 1-Ana OQuill", "OQuill, Ana", "Participant"})
        CHECK(from({{moodle_path(name + std::string("_101")), "1"}}, sheet) == Texts{"1", "", ""});
    CHECK(from({{moodle_path("\u0141ukasz Zo\u00eb_102"), "2"},
                {moodle_path("\u738b \u82b3_103"), "3"}},
               sheet) == Texts{"", "2", "3"});
    CHECK(from({{moodle_path("Team 1_101"), "1"}, {moodle_path("Ana OQuill_102"), "2"}}, sheet) ==
          Texts{"", "", ""});
    CHECK(contains(said(), "Participant 101 is Ana O'Quill. Download the worksheet again"));
    CHECK(from({{moodle_path("\u738b \u82b3_101"), "1"}}, worksheet_of({{101, "\u674e \u660e"}})) ==
          Texts{""});
}

TEST_CASE_FIXTURE(Cells,
                  "a download that was packed again, with names that are not UTF-8, is read") {
    write_folder(scratch / "in", {{moodle_path("Jos\xe9 Li_1"), "1"}});
    const Sheet sheet = [&] {
        write_file(scratch / "sheet.csv", worksheet_of({{1, "Jos\u00e9 Li"}}));
        return load_sheet(scratch / "sheet.csv", "");
    }();
    roster = take_in(scratch / "in", false, settings, AnswerStore(scratch / "answers"), &sheet);
    CHECK(match_rows(sheet, roster).at(0).by == "id and name");
    CHECK(!roster.students.at(0).answers[0].hash.empty());

    // A folder's name is its student's id, which an override may hold.
    write_folder(scratch / "folders", {{"Zo\xeb/twice.cu", "1"}, {"\xc5sa/twice.cu", "2"}});
    roster =
        take_in(scratch / "folders", false, settings, AnswerStore(scratch / "answers"), nullptr);
    CHECK(std::ranges::count(roster.students, "Zo\u00eb", &Student::id) == 1);
    CHECK(std::ranges::count(roster.students, "\u00c5sa", &Student::id) == 1);
}

TEST_CASE_FIXTURE(Cells, "a worksheet that has lost a name or a maximum is still filled") {
    CHECK(
        from(
            {{moodle_path("Ana_1"), "1"}},
            "Identifier,Email address,Status,Grade,Maximum Grade\nParticipant 1,a@example.edu,-,,\n"
            "Participant 2,b@example.edu,-,,2000\n") == Texts{"2", ""});
}

TEST_CASE_FIXTURE(Cells, "a name that a site leaves as it is fits its row too") {
    const Files download{{moodle_path("<b>R&D_1"), "1"}};
    CHECK(from(download, worksheet_of({{1, "<b>R&D"}})) == Texts{"1"});
    CHECK(from(download, worksheet_of({{1, "Ana", "RD"}, {2, "Bo", "<b>R&D"}})) == Texts{"", "1"});
}

TEST_CASE_FIXTURE(Cells, "anonymous Moodle work is named by its number") {
    for (const auto& [word, headings] :
         {std::pair{"Participant ", "Identifier,Status,Grade,Maximum Grade"},
          {"Teilnehmer/in", "ID,Status,Bewertung,Bestwertung"}}) {
        const std::string name = replaced(trimmed(word), "/", "");
        CHECK(from({{moodle_path(name + "_101"), "1"}},
                   fmt::format("{0}\n{1}101,Submitted,,1000\n{1}103,No submission,,1000\n",
                               headings, word)) == Texts{"1", ""});
        CHECK(roster.students.at(0).name == word + std::string("101"));
        CHECK(roster.students.at(1).name == word + std::string("103"));
    }
}

TEST_CASE_FIXTURE(Cells,
                  "`due` is set against a worksheet's times, or the run says that it is not") {
    const Deadline due("2027-01-14 23:59 -05:00");
    const Files download{{moodle_path("A_1"), "1"},
                         {moodle_path("B_2"), "2"},
                         {moodle_path("C_3"), "3"},
                         {moodle_path("D_4"), "4"}};
    from(download,
         "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n"
         "Participant 1,A,Submitted for grading,,9,\"Thursday, 14 January 2027, 11:59 PM\"\n"
         "Participant 2,B,Entwurf (nicht abgegeben),,9,\"Friday, January 15, 2027, 12:01 AM\"\n"
         "Participant 3,C,Submitted - Extension granted until: x,,9,\"Friday, 15 January 2027, "
         "9:00 AM\"\n"
         "Participant 4,D,Submitted for grading,,9,-\nParticipant 5,E,No submission,,9,-\n");
    CHECK(apply_deadline(due, roster)
              .at(0)
              .starts_with("`due` could not be applied to 1 submission: Moodle's"));
    std::string late;
    for (const Student& student : roster.students) late += student.late ? student.name : "";
    CHECK(late == "B");
    CHECK(contains(said(), "B (2): The sheet says that this is a draft"));
    CHECK(contains(said(), "C (3): This is after `due`, but within an extension."));
    for (const char* path : {"amy/twice.cu", "amy_1_2_twice.cu"}) {
        from({{path, "1"}}, gradebook_of({{1, "Amy"}}));
        CHECK(contains(apply_deadline(due, roster).at(0), "could not be applied"));
    }
}

TEST_CASE_FIXTURE(Cells, "Canvas's groups, anonymous work and names that end in a number") {
    const std::string sheet =
        gradebook_of({{201, "\u00c5berg, Ana"}, {202, "Ben Thistle"}, {1, "Cy"}});
    CHECK(
        from({{"\u00e5bergana_201_9001_twice.cu", "1"}, {"thistleben_LATE_202_9002_twice.cu", "2"}},
             sheet) == Texts{"1", "2", ""});
    CHECK(roster.remarks.empty());
    CHECK(from({{"teamlark_201_9001_twice.cu", "1"}}, sheet) == Texts{"1", "", ""});
    CHECK(contains(said(), "\"teamlark\" is not the name in the row of"));
    CHECK(roster.students.at(0).name == "teamlark");
    CHECK(from({{"team_1_202_9001_twice.cu", "2"}, {"cy_1_201_9002_twice.cu", "3"}}, sheet) ==
          Texts{"", "2", ""});
    CHECK(from({{"anon_202_9001_twice.cu", "1"}}, sheet) == Texts{"", "", ""});
    CHECK(contains(said(), "does not have the ids of anonymous work"));
}

TEST_CASE_FIXTURE(Cells, "another system's download is matched only by what fits one row") {
    const std::string sheet = gradebook_of(
        {{1, "Lee, Anna", "A"}, {2, "Wei Li", "B"}, {3, "Wei Li", "B"}, {4, "Team 11-1", "B"}});
    const Texts none(4);
    CHECK(from({{"anna lee/twice.cu", "1"}, {"U2/twice.cu", "2"}, {"3/twice.cu", "3"}}, sheet) ==
          Texts{"1", "2", "3", ""});
    for (const char* folder : {"Ann Alee", "Wei Li", "Team 1-11", "A"})
        CHECK(from({{folder + std::string("/twice.cu"), "1"}}, sheet) == none);
    CHECK(from({{moodle_path("Somebody_1"), "1"}}, sheet) == none);
    CHECK(from({{"leeanna_2_9_twice.cu", "1"}}, worksheet_of({{1, "Anna Lee"}, {2, "Bo"}})) ==
          Texts{"1", ""});
    const auto exported = [](const std::string& submitter) {
        return Files{
            {"submission_1/twice.cu", "1"},
            {"submission_metadata.yml", "submission_1: {':submitters': [{" + submitter + "}]}"}};
    };
    CHECK(from(exported("':sid': 2, ':name': Somebody"), sheet) == none);
    CHECK(from(exported("':sid': u2, ':name': Anna Lee"), sheet) == none);
    CHECK(contains(said(), "Both Lee, Anna (1) and Wei Li (2) could be meant."));
    CHECK(from(exported("':email': other@example.org, ':name': Ana"), worksheet_of({{1, "Ana"}})) ==
          Texts{""});
}

namespace {

/// A class whose names, groups and numbers come from so few parts that they often clash.
struct RandomClass {
    std::vector<Enrolled> people;
    Files download;
    /// What each row should get, and whether nothing could stand in the way of that.
    Texts marks;
    std::vector<bool> certain;
    std::mt19937 random;

    RandomClass(unsigned seed, const std::string& format) : random(seed) {
        std::vector<int> numbers{1, 2, 3, 11, 12, 21, 111, 112};
        std::ranges::shuffle(numbers, random);
        for (std::size_t i = 0; i < 6; ++i) people.push_back({numbers[i], name()});
        std::ranges::shuffle(numbers, random);
        marks.resize(people.size());
        certain.resize(people.size(), true);
        format == "moodle-groups" ? hand_in_by_group(numbers) : hand_in_alone(format, numbers);
    }

    std::string name() {
        static const Texts parts{"Ana", "ana", "Team", "1", "11", "\u738b", "\u00c5", "O'N", "."};
        static const Texts joints{" ", " ", "-", "_", "", "&"};
        return parts[random() % parts.size()] + joints[random() % joints.size()] +
               parts[random() % parts.size()];
    }

    static std::string in_moodle(const std::string& name) {
        return replaced(replaced(replaced(name, "_", " "), "&", ""), "'", "");
    }

    static std::string in_canvas(std::string name) {
        std::erase_if(name, [](char c) { return contains(" -&'.", std::string(1, c)); });
        return replaced(lower_case(name), "\u00c5", "\u00e5");
    }

    void hand_in_by_group(const std::vector<int>& numbers) {
        const Texts groups{name(), name(), people[0].name, "Default group"};
        for (std::size_t i = 0; i < people.size(); ++i) {
            const std::size_t group = i == 0 ? 0 : random() % groups.size();
            people[i].group = groups[group];
            certain[i] = std::ranges::count(groups, in_moodle(groups[group]), in_moodle) == 1;
            if (group > 0 && numbers[group] % 2 == 0) {
                people[i].status = idle;
                continue;
            }
            marks[i] = std::to_string(group + 1);
            download[moodle_path(in_moodle(groups[group]) +
                                 (group == 3 ? "" : fmt::format("_{}", numbers[group])))] =
                marks[i];
        }
    }

    void hand_in_alone(const std::string& format, const std::vector<int>& other_numbers) {
        for (std::size_t i = 0; i < people.size(); ++i) {
            Enrolled& who = people[i];
            if (i > 0 && random() % 3 == 0) {
                who.status = idle;
                continue;
            }
            marks[i] = std::to_string(i + 1);
            const std::string login = fmt::format("u{}", who.number);
            const std::string attempt = "Lab_1_" + login + "_attempt_2027-01-14-16-42-07";
            const std::map<std::string, std::string> paths{
                {"moodle", moodle_path(fmt::format("{}_{}", in_moodle(who.name), who.number))},
                {"other-moodle",
                 moodle_path(fmt::format("{}_{}", in_moodle(who.name), other_numbers[i]))},
                {"canvas",
                 fmt::format("{}_{}_{}_twice.cu", in_canvas(who.name), who.number, 9000 + i)},
                {"folders", login + "/twice.cu"},
                {"blackboard", attempt + "_twice.cu"},
                {"gradescope", fmt::format("submission_{}/twice.cu", other_numbers[i])}};
            download[paths.at(format)] = marks[i];
            if (format == "blackboard")
                download[attempt + ".txt"] = fmt::format("Name: {} ({})\n", who.name, login);
            if (format == "gradescope") {
                download["submission_metadata.yml"] +=
                    fmt::format("submission_{}:\n  :submitters:\n  - :name: \"{}\"\n    :sid: {}\n",
                                other_numbers[i], who.name, login);
            }
            certain[i] = format != "other-moodle";
        }
    }
};

}  // namespace

TEST_CASE_FIXTURE(Cells, "for random names, groups and ids, no cell ever gets another's mark") {
    for (const auto& [format, into_gradebook] : {std::pair{"moodle", false},
                                                 {"moodle-groups", false},
                                                 {"canvas", true},
                                                 {"other-moodle", true},
                                                 {"folders", false},
                                                 {"folders", true},
                                                 {"blackboard", false},
                                                 {"gradescope", true}}) {
        for (unsigned seed = 0; seed < 200; ++seed) {
            const RandomClass given(seed, format);
            const std::string sheet =
                into_gradebook ? gradebook_of(given.people) : worksheet_of(given.people);
            const Texts cells = from(given.download, sheet);
            INFO(std::string(format), ", seed ", seed, ":\n", sheet, joined(cells, ","), "\n",
                 said());
            for (std::size_t row = 0; row < cells.size(); ++row) {
                REQUIRE((cells[row] == given.marks[row] ||
                         (cells[row].empty() && !given.certain[row])));
                if (cells[row] != given.marks[row]) REQUIRE(!roster.remarks.empty());
            }
            const FileCounts& files = roster.files;
            REQUIRE(files.graded + files.records == given.download.size());
        }
    }
}
