#include "classroom/intake/intake.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

#include <random>
#include <utility>

#include "base/text.hpp"
#include "classroom/marking/lateness.hpp"
#include "classroom/systems/course_system.hpp"
#include "classroom/test_class.hpp"

using namespace warpschool;
using namespace classroom;

namespace {

/// In place of its hash, each answer has its text and then those of its headers.
struct Intake : TestCourse {
    Settings settings = load_settings(course, {}, {});

    [[nodiscard]] Roster of(const fs::path& input) const {
        const AnswerStore store(scratch / "answers");
        Roster roster = take_in(input, false, settings, store);
        if (settings.due) apply_deadline(*settings.due, roster);
        for (Student& student : roster.students) {
            for (std::size_t task = 0; task < student.answers.size(); ++task) {
                std::string& hash = student.answers[task].hash;
                if (hash.empty()) continue;
                const course::Exercise& exercise = *settings.tasks[task].exercise;
                const fs::path file = store.file(exercise, hash);
                hash = read_file(file);
                const auto included = grading::included_headers(
                    exercise, hash, grading::headers_in(file.parent_path()));
                for (const auto& [path, text] : included.own) hash += path + "=" + text;
            }
        }
        return roster;
    }
    [[nodiscard]] Roster of_zip(const Files& files) const {
        write_file(scratch / "in.zip", zipped(files));
        return of(scratch / "in.zip");
    }
    [[nodiscard]] Student one(const Files& files) const {
        Files download{{"zed/twice.cu", "bystander"}};
        for (const auto& [name, contents] : files) download["amy/" + name] = contents;
        const Roster roster = of_zip(download);
        CHECK(roster.students.at(1).answers[0].hash == "bystander");
        return roster.students[0];
    }
    void check_refused(const Files& files, const std::string& why) const {
        const HandedIn handed = one(files).answers[0];
        CHECK_MESSAGE(contains(handed.problem, why), handed.problem, " lacks ", why);
        CHECK(handed.hash.empty());
    }
};

struct Member {
    std::string path;
    mode_t type = S_IFREG;
    std::size_t zeros = 1;
};

std::string tar_gz(const std::vector<Member>& members) {
    std::string bytes(1 << 20, '\0');
    std::size_t used = 0;
    archive* writer = archive_write_new();
    archive_write_set_format_pax(writer);
    archive_write_add_filter_gzip(writer);
    archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
    for (const Member& member : members) {
        archive_entry* header = archive_entry_new();
        archive_entry_set_pathname(header, member.path.c_str());
        archive_entry_set_filetype(header, member.type);
        archive_entry_set_size(header, static_cast<la_int64_t>(member.zeros));
        if (member.type == S_IFLNK) archive_entry_set_symlink(header, "decoy");
        archive_write_header(writer, header);
        archive_entry_free(header);
    }
    archive_write_free(writer);
    return bytes.substr(0, used);
}

std::string gzipped(const std::string& plain) {
    std::string bytes(plain.size() + (1 << 16), '\0');
    std::size_t used = 0;
    archive* writer = archive_write_new();
    archive_write_set_format_raw(writer);
    archive_write_add_filter_gzip(writer);
    archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
    archive_entry* header = archive_entry_new();
    archive_entry_set_filetype(header, S_IFREG);
    archive_write_header(writer, header);
    archive_write_data(writer, plain.data(), plain.size());
    archive_entry_free(header);
    archive_write_free(writer);
    return bytes.substr(0, used);
}

}  // namespace

TEST_CASE_FIXTURE(Intake,
                  "each system's download is read, zipped, unzipped or in a further folder") {
    settings.due.emplace(test_due_date);
    const std::vector<Submitter> submitters{
        {11, "Zo\u00eb O'Neil", {{"twice.cu", "a"}, {"notes.pdf", "x"}}},
        {12,
         "\u738b \u82b3",
         {{"work.zip", zipped({{"lessons/00-start/twice.cu", "b"}, {"again.cu", "c"}})}},
         true}};
    for (const std::string& format : download_formats) {
        INFO(format);
        const Files download = download_in(format, submitters);
        Files wrapped{{"__MACOSX/._lab", "x"}};
        for (const auto& [path, contents] : download) wrapped["Lab 2/" + path] = contents;
        write_folder(scratch / format, download);
        for (const Roster& roster : {of_zip(download), of_zip(wrapped), of(scratch / format)}) {
            REQUIRE(roster.students.size() == 2);
            const Student &zoe = roster.students[0], &fang = roster.students[1];
            CHECK(zoe.id == id_in(format, submitters[0]));
            if (format != "folders" && format != "canvas")
                CHECK(zoe.name + fang.name == submitters[0].name + submitters[1].name);
            CHECK(zoe.answers[0].hash + zoe.answers[1].hash == "a");
            CHECK(fang.answers[0].hash + fang.answers[1].hash == "bc");
            CHECK(zoe.strays == std::vector<std::string>{"notes.pdf"});
            CHECK(!zoe.late);
            CHECK(fang.late == (format != "folders" && !format.starts_with("moodle")));
            CHECK(roster.strays.empty());
        }
    }
}

TEST_CASE_FIXTURE(Intake, "Canvas's anonymous, repeated and typed submissions") {
    const Roster roster =
        of_zip({{"LATE_anon_k3Xp9_9917345_twice-1.cu", "a"},
                {"de_la_cruz_48211_9919120_twice-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f.cu", "b"},
                {"lind_48307_text.html", "c"},
                {"mal_48400_1_Amy_7_assignsubmission_file_twice.cu", "d"},
                {"index.html", ""}});
    REQUIRE(roster.system == &canvas);
    CHECK(roster.students.at(0).name == "de_la_cruz");
    CHECK(roster.students[0].answers[0].hash == "b");
    CHECK(roster.students.at(1).strays == std::vector<std::string>{"text.html"});
    CHECK(roster.students.back().id == "k3Xp9");
    CHECK(roster.students.back().late);
    CHECK(roster.students.back().answers[0].hash == "a");
}

TEST_CASE_FIXTURE(Intake,
                  "Blackboard's last attempt counts, under the name that its receipt gives") {
    const std::string first = "Lab_a_b_attempt_2027-01-13-10-00-00",
                      last = "Lab_a_b_attempt_2027-01-14-10-00-00";
    const Roster roster = of_zip(
        {{first + "_twice.cu", "old"},
         {last + "_x1.cu", "new"},
         {last + ".txt", "Name: Amy (a_b)\nFiles:\n\tOriginal filename: twice.cu\n\tFilename: " +
                             last + "_x1.cu\n"}});
    REQUIRE(roster.students.size() == 1);
    CHECK(roster.students[0].id == "a_b");
    CHECK(roster.students[0].answers[0].hash == "new");
    CHECK(roster.strays == std::vector{first + "_twice.cu"});
}

TEST_CASE_FIXTURE(Intake, "each of a Gradescope group gets its marks") {
    settings.due.emplace("2027-01-14 12:00 -05:00");
    const Roster roster =
        of_zip({{"submission_1/twice.cu", "a"},
                {"submission_2/twice.cu", "b"},
                {"submission_metadata.yml",
                 "---\nsubmission_1:\n  :submitters:\n  - :name: Amy\n    :sid: '007'\n  - :name: "
                 "Bo\n    :sid:\n    :email: bo@example.edu\n"
                 "  :created_at: 2027-01-14 17:01:00.000000000 Z\nsubmission_2:\n  :submitters:\n  "
                 ":created_at: 2027-01-14 09:00:59 -08:00\n"}});
    std::string summary;
    for (const Student& student : roster.students)
        summary += student.id + "=" + student.answers[0].hash + (student.late ? " late;" : ";");
    CHECK(summary == "007=a late;bo@example.edu=a late;submission_2=b;");
}

TEST_CASE_FIXTURE(Intake, "a misnamed answer is taken only where it can be nothing else") {
    for (const char* name : {"Twice.CU", "twice.cu.txt", "twice (2).cu", "src\\twice.cu"})
        CHECK(one({{name, "a"}}).answers[0].hash == "a");
    for (const char* name : {"twice2.cu", "twice-old.cu", "twice.cpp", "twice_main.cu"}) {
        const Student amy = one({{name, "a"}, {"meson.build", ""}});
        CHECK(amy.answers[0].hash.empty());
        CHECK(amy.strays.size() == 2);
    }
    CHECK(one({{"lessons/00-start/twice.cu", "a"}, {"old/twice.cu", "b"}}).answers[0].hash == "a");
    CHECK(one({{"lessons/00-start/twice.cu", skeleton}, {"twice.cu", "b"}}).answers[0].hash == "b");
    CHECK(one({{"twice.cu", "a"}, {"twice-1.cu", "a"}, {".warpschool/twice.cu", "b"}})
              .answers[0]
              .hash == "a");
    check_refused({{"twice.cu", "a"}, {"twice-1.cu", "b"}}, "either could be the answer");
}

TEST_CASE_FIXTURE(Intake, "guard 13: a dangerous archive is refused for its student alone") {
    for (const char* path : {"../twice.cu", "/twice.cu", "a\\..\\..\\b", "C:\\twice.cu"})
        check_refused({{"a.zip", zipped({{path, "x"}})}, {"twice.cu", "a"}}, "leads out");
    check_refused({{"../zed/twice.cu", "x"}}, "leads out");
    check_refused({{"a.tgz", tar_gz({{"twice.cu", S_IFLNK}})}}, "link");
    check_refused({{"a.tgz", tar_gz({{"pipe", S_IFIFO}})}}, "device");
    check_refused({{"a.tgz", tar_gz({{"twice.cu"}, {"twice.cu"}})}}, "twice");
    check_refused({{"a.tgz", tar_gz({{"big", S_IFREG, 65 << 20}})}}, "64 MB");
    check_refused({{replaced(std::string(40, '/'), "/", "a/") + "twice.cu", "x"}}, "too deep");
    check_refused({{"a.zip", "not an archive"}}, "cannot be read");
    Files many;
    for (int i = 0; i <= 5000; ++i) many[std::to_string(i)];
    check_refused({{"a.zip", zipped(many)}}, "5000 files");
    Files nest{{"twice.cu", "a"}};
    for (int depth = 0; depth < 3; ++depth) nest = {{"a.zip", zipped(nest)}};
    CHECK(one(nest).answers[0].hash == "a");
    check_refused({{"a.zip", zipped(nest)}}, "3 deep");
}

TEST_CASE_FIXTURE(Intake, "a link or a pipe in a student's folder is never opened") {
    write_folder(scratch / "in", {{"amy/notes", ""}, {"bo/notes", ""}, {"zed/twice.cu", "z"}});
    fs::create_symlink("../zed/twice.cu", scratch / "in/amy/twice.cu");
    mkfifo((scratch / "in/bo/twice.cu").c_str(), 0600);
    const Roster roster = of(scratch / "in");
    for (const int student : {0, 1})
        CHECK(contains(roster.students.at(student).answers[0].problem, "link or a device"));
}

TEST_CASE_FIXTURE(Intake, "no damage to one student's archive reaches another") {
    const std::string whole = zipped({{"lessons/00-start/twice.cu", "answer"}, {"notes", "x"}});
    std::mt19937 random(7);
    for (int round = 0; round < 200; ++round) {
        std::string damaged = whole;
        damaged[random() % damaged.size()] = static_cast<char>(random());
        const std::string taken = one({{"a.zip", damaged}}).answers[0].hash;
        CHECK_MESSAGE((taken.empty() || taken == "answer"), "round ", round, ": ", taken);
    }
}

TEST_CASE_FIXTURE(Intake, "guard 13: an archive that unpacks for minutes to nothing is refused" *
                              doctest::test_suite("full")) {
    std::string bomb;
    for (int layer = 0; layer < 3; ++layer) {
        const std::string member = gzipped(std::exchange(bomb, ""));
        for (int copy = 0; copy < 600; ++copy) bomb += member;
    }
    check_refused({{"a.tgz", bomb}}, "too much time or memory");
}

TEST_CASE_FIXTURE(Intake, "a lone student's lessons are not taken for a class") {
    const Roster roster =
        of_zip({{"amy/lessons/00-start/twice.cu", "a"}, {"amy/lessons/01-next/again.cu", "b"}});
    REQUIRE(roster.students.size() == 1);
    CHECK(roster.students[0].id == "amy");
    CHECK(roster.students[0].answers[0].hash + roster.students[0].answers[1].hash == "ab");
}

TEST_CASE_FIXTURE(Intake, "a student whose name starts with a dot is in the class") {
    const std::vector<Submitter> submitters{{11, ". Wrenna", {{"twice.cu", "a"}}},
                                            {12, ".. Bo", {{"twice.cu", "b"}}}};
    std::vector<Files> downloads{{{".wrenna/twice.cu", "a"}, {"bo/twice.cu", "b"}},
                                 {{".NET_a_attempt_2027-01-13-10-00-00_twice.cu", "a"},
                                  {".NET_b_attempt_2027-01-13-10-00-00_twice.cu", "b"}}};
    for (const std::string& format : download_formats)
        downloads.push_back(download_in(format, submitters));
    for (Files& download : downloads) {
        INFO(download.begin()->first);
        download.insert({{".git/twice.cu", "x"}, {".github/ci.yml", "x"}, {".gitignore", "x"}});
        const TempDir unpacked;
        write_folder(unpacked.path(), download);
        for (const Roster& roster : {of_zip(download), of(unpacked.path())}) {
            REQUIRE(roster.students.size() == 2);
            CHECK(roster.students[0].answers[0].hash + roster.students[1].answers[0].hash == "ab");
            CHECK(roster.strays == std::vector<std::string>{".github/ci.yml"});
        }
    }
    CHECK(one({{".old/twice.cu", "a"}, {".clang-format", ""}}).strays ==
          std::vector<std::string>{".old/twice.cu"});
}

TEST_CASE_FIXTURE(Intake, "every file of a download is counted once") {
    const std::string attempt = "Lab_amy_attempt_2027-01-14-10-00-00";
    const Roster roster =
        of_zip({{"Lab_amy_attempt_2027-01-13-10-00-00_again.cu", "earlier"},
                {attempt + ".txt", "Name: Amy (amy)\n"},
                {attempt + "_twice.cu", "#include \"a.h\"\n"},
                {attempt + "_all.zip",
                 zipped({{"a.h", ""}, {"b.h", ""}, {"twice.cu", skeleton}, {".git/HEAD", ""}})},
                {"Lab_bo_attempt_2027-01-14-10-00-00_all.zip", "damaged"},
                {"__MACOSX/._x", ""},
                {"index.html", ""}});
    CHECK(
        summary_of(roster.files) ==
        "The download has 10 files: 2 taken as answers or their headers, 1 not used, 1 repeated or "
        "untouched, 1 refused, 2 in no student's latest submission, 1 read as receipts or "
        "metadata, 2 hidden.");
    CHECK(contains(roster.students.at(0).notes.at(0), "An earlier one has other files"));
    CHECK(roster.hidden.size() == 2);
}

TEST_CASE_FIXTURE(Intake, "an answer's own headers come with it, from each system") {
    const std::string answer =
        "#include \"../cuda_check.h\"\n#  include \"tuning.cuh\" // see notes.h\n";
    const Files files{{"twice.cu", answer},
                      {"Tuning-1.cuh", "#define MORE \"util/more.h\"\n#include MORE\n"},
                      {"more.h", "1\n"},
                      {"notes.h", ""},
                      {"cuda_check.h", "changed"}};
    for (const std::string& format : download_formats) {
        INFO(format);
        const Student amy =
            of_zip(download_in(format, {{11, "Amy", files}, {12, "Bo", {{"more.h", "2"}}}}))
                .students.at(0);
        CHECK(amy.answers[0].hash ==
              answer + "tuning.cuh=" + files.at("Tuning-1.cuh") + "util/more.h=1\n");
        CHECK(amy.strays == std::vector<std::string>{"cuda_check.h", "notes.h"});
    }
    const std::string including = "#include \"a.h\"\n";
    CHECK(one({{"x/twice.cu", including}, {"x/a.h", "1\n"}, {"a.h", "2\n"}}).answers[0].hash ==
          including + "a.h=1\n");
    check_refused({{"twice.cu", including}, {"x/a.h", "1"}, {"y/a.h", "2"}},
                  "either could be the header");
}

TEST_CASE_FIXTURE(Intake, "Blackboard's logins and times are the receipts'") {
    const auto attempt = [](const std::string& login, const std::string& date) {
        const std::string stem = "First_attempt_lab_" + login + "_attempt_2027-01-14-22-00-00";
        return Files{{stem + "_twice.cu", "a"},
                     {stem + ".txt",
                      "Name: N (" + login + ")\nAssignment: A\nDate Submitted: " + date + "\n"}};
    };
    Files download = attempt("cs_a", "Thursday, January 14, 2027 10:00:00 PM EST");
    download.merge(attempt("cs_b", "Donnerstag, 14. Januar 2027 22:00 Uhr PST"));
    download.merge(attempt("cs_c", "Thursday, 14 January 2027 22:00:00 o'clock GMT"));
    download["First_attempt_lab_cs_d_attempt_2027-01-15-05-00-00_twice.cu"] = "a";
    settings.due.emplace("2027-01-15T04:59:00Z");
    std::string summary;
    for (const Student& student : of_zip(download).students)
        summary += student.id + (student.late ? " late;" : ";");
    CHECK(summary == "cs_a;cs_b late;cs_c;cs_d late;");
}

TEST_CASE_FIXTURE(Intake, "Gradescope's metadata is read as YAML, and nobody in it is lost") {
    const Roster roster =
        of_zip({{"submission_1/twice.cu", "a"},
                {"submission_3/twice.cu", "c"},
                {"submission_metadata.yml",
                 "submission_1:\n  :submitters:\n  - &amy\n    :name: \"Zo\\xEB\n      Lark\"\n"
                 "    :sid: '7'\nsubmission_2:\n  :submitters:\n  - *amy\n"}});
    REQUIRE(roster.students.size() == 3);
    CHECK(roster.students[0].name == "Zo\u00eb Lark");
    CHECK(roster.students[1].notes ==
          std::vector<std::string>{"Another submission has the id 7 too."});
    CHECK(contains(roster.students[2].notes.at(0), "does not say whose"));
    CHECK(contains(roster.remarks.at(0), "submission_2 is listed"));
    CHECK_THROWS_WITH(
        (void)of_zip({{"submission_1/twice.cu", "a"}, {"submission_metadata.yml", "a: ["}}),
        doctest::Contains("submission_metadata.yml is damaged"));
}
