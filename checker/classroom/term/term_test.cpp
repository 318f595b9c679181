// An instructor's term, through the product's commands alone.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "classroom/intake/archive.hpp"
#include "classroom/intake/spreadsheet.hpp"
#include "classroom/term/totals.hpp"
#include "classroom/test_class.hpp"

using namespace warpschool;
using namespace classroom;

namespace {

using Texts = std::vector<std::string>;
const auto slow = doctest::test_suite("full");

Files unzipped(const std::string& bytes) {
    Files files;
    walk_bytes(bytes, [&](const ArchiveEntry& entry) { files[entry.path] = entry.read(1 << 24); });
    return files;
}

Texts column_of(const std::string& csv, std::size_t column) {
    const Spreadsheet sheet(csv);
    Texts cells;
    for (std::size_t row = 1; row + 1 < sheet.rows().size(); ++row)
        cells.push_back(sheet.text(row, column));
    return cells;
}

/// A handout holds this file, and so would give its texts away as they stand.
std::string with_seed(std::string_view settings) {
    return replaced(settings, "SEED", "week");
}

struct Instructor {
    TempDir scratch;
    fs::path course = scratch / "my course";

    std::string run(int status, const Texts& arguments, const fs::path& folder = {}) const {
        runner::Command command =
            testing::product_command(arguments, folder.empty() ? course : folder);
        command.environment = {"CUDA_VISIBLE_DEVICES="};
        const runner::Finished finished = runner::execute(command);
        REQUIRE_MESSAGE(finished.exit_code == status, finished.out, finished.err);
        return finished.out + finished.err;
    }
    void shell(const std::string& line) const {
        const runner::Finished finished = runner::execute(
            {.arguments = {"sh", "-ec",
                           "git() { command git -c user.name=a -c user.email=a@b \"$@\"; }; " +
                               line},
             .inherits_environment = true,
             .directory = scratch.path()});
        REQUIRE_MESSAGE(finished.succeeded(), finished.out, finished.err);
    }
    [[nodiscard]] std::string read(const std::string& path) const {
        return read_file(scratch / path);
    }
    std::string grade(const std::string& week, const Files& download,
                      const std::string& sheet) const {
        write_file(scratch / (week + ".zip"), zipped(download));
        write_file(scratch / "sheet.csv", sheet);
        return run(0, {"grade", "../" + week + ".zip", "--out", "../marks/" + week, "--settings",
                       week + ".toml", "--sheet", "../sheet.csv"});
    }
};

constexpr const char* hidden_check = R"(#include "grading/checks.hpp"
TEST_CASE("a long array" * points(1)) {
    std::vector<float> values = random_floats(SIZE);
    const Run doubled = run(Scenario().input("values", values));
    for (float& value : values) value *= 2;
    check_values("values", doubled.values<float>("values"), values);
}
)";

constexpr const char* week_1 = R"(format = 1
seed = "SEED 1"
due = "2027-01-14 23:59"
feedback_comments = true
feedback_archive = true
similarity_folder = true
[late]
percent_per_day = 10
[[extension]]
student = "cs@u.example"
days = 3
reason = "Agreed in person."
[[exercise]]
name = "first"
weight = 10
hidden = "solutions/first_hidden.cpp"
)";

constexpr const char* worksheet =
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified "
    "(submission),Feedback comments\n"
    "Participant 11,Ana Quill,aq@u.example,Submitted,,10,\"Thursday, 14 January 2027, 9:00 "
    "AM\",\"Neat, Ana.\"\n"
    "Participant 12,Ben Roe,br@u.example,Submitted,,10,\"Saturday, 16 January 2027, 9:00 AM\",\n"
    "Participant 13,Cy Sato,cs@u.example,Submitted,,10,\"Saturday, 16 January 2027, 9:00 AM\",\n"
    "Participant 14,Di Toure,dt@u.example,No submission,,10,-,\n";

constexpr const char* week_2 = R"(format = 1
seed = "SEED 2"
feedback_archive = true
bench_questions = true
[[group]]
name = "Red"
members = [1, 2]
[[exercise]]
name = "second"
weight = 20
)";

constexpr const char* gradebook =
    "Student,ID,SIS Login ID,Section,Week 2 (7)\nPoints Possible,,,,20\n\"Quill, "
    "Ana\",1,aq@u.example,A,\n"
    "\"Roe, Ben\",2,br@u.example,A,\n\"Sato, Cy\",3,cs@u.example,A,\n\"Toure, "
    "Di\",4,dt@u.example,A,\n";

constexpr const char* through_shared_memory = R"(__global__ void twice(float* values, int n) {
    __shared__ float tile[128];
    const int i = blockIdx.x * 128 + threadIdx.x;
    if (i < n) tile[127 - threadIdx.x] = values[i];
    __syncthreads();
    if (blockIdx.x * 128 + 127 - threadIdx.x < n) values[blockIdx.x * 128 + 127 - threadIdx.x] = 2 * tile[threadIdx.x];
}
)";

}  // namespace

TEST_CASE_FIXTURE(Instructor, "a private course goes through two weeks" * slow) {
    run(0, {"init", "--empty", course}, scratch.path());
    run(0, {"new", "01-one/first"});
    const std::string solution = read_file(course / "solutions/01-one/first.cu");
    const std::string unguarded = replaced(solution, "if (i < n) ", "");
    write_folder(course, {{"solutions/first_hidden.cpp", replaced(hidden_check, "SIZE", "2077")},
                          {"one.toml", with_seed(week_1)},
                          {"two.toml", with_seed(week_2)}});
    CHECK(contains(run(0, {"verify", "--settings", "one.toml"}), "with 1 hidden check"));
    shell("git init -q handout");
    run(0, {"handout", "../handout", "--settings", "one.toml"});
    shell("cd handout; git add .; git commit -qm one; cd ..; git clone -q handout ana");
    write_file(scratch / "ana/lessons/01-one/first.cu", solution);

    // Week 1, on Moodle. Ben is late and has Ana's answer. Cy has an extension and no guard.
    const std::string said =
        grade("one",
              {{"Ana Quill_11_assignsubmission_file/first.cu", solution},
               {"Ben Roe_12_assignsubmission_file/first.cu", "// By Ben.\n" + solution},
               {"Cy Sato_13_assignsubmission_file/first.cu",
                replaced(unguarded, "*= 2;", "*= 2;  // Sato's line")}},
              worksheet);
    testing::check_stored("checker/classroom/testdata/week_one.csv", read("marks/one/upload.csv"));
    CHECK(column_of(read("marks/one/upload.csv"), 4) == Texts{"10", "8", "0", ""});
    CHECK(column_of(read("marks/one/grades.csv"), 9) == Texts{"0", "2", "0", ""});
    CHECK(contains(said, "1 set of answers"));
    const Files returned = unzipped(read("marks/one/upload-feedback.zip"));
    CHECK(returned.size() == 3);
    CHECK(
        contains(returned.at("Ben Roe_12_assignsubmission_file_feedback.html"), "a penalty of 2"));
    CHECK(read("marks/one/similarity/01-one/first/submissions/11/first.cu") == solution);

    // A regrade, on the sheet as it was uploaded.
    write_file(scratch / "marks/one/overrides.toml",
               "format = 1\n[[override]]\nstudent = 13\nexercise = 'first'\nmark = 4\nreason = "
               "'Nearly.'\n");
    write_file(course / "one.toml",
               with_seed(week_1) + std::string("[[extension]]\nstudent = 12\ndays = 1\n"));
    const std::string again = grade("one", unzipped(read("one.zip")), read("marks/one/upload.csv"));
    CHECK(contains(again, "Kept the marks of 3 answers"));
    CHECK(read("marks/one/changes.txt") ==
          "12, late penalty: 2 to 1\n13, 01-one/first: 0 to 4, from an override\n");
    CHECK(column_of(read("marks/one/upload.csv"), 7).at(0) ==
          "Neat, Ana. [Warpschool: 10 of 10. first: 10 of 10.]");

    // Week 2. Ana pulls the new lesson over her unfinished work, although its skeleton has changed.
    run(0, {"new", "02-two/second"});
    write_file(course / "lessons/01-one/checks/first.skeleton",
               "// Newer.\n" + read("handout/lessons/01-one/first.cu"));
    CHECK(contains(run(0, {"handout", "../handout", "--settings", "two.toml"}),
                   "The skeleton of 01-one/first has changed"));
    shell("cd handout; git add .; git commit -qm two; cd ../ana; git pull -q");
    CHECK(read("ana/lessons/01-one/first.cu") == solution);
    CHECK(contains(read("ana/README.md"), "[second](lessons/02-two/second.cu)"));
    CHECK(contains(run(1, {"check"}, scratch / "ana"), "1 of 2 exercises passed"));
    CHECK(!fs::exists(scratch / "ana/solutions"));

    // On Canvas, Ben hands in for Ana too.
    write_file(scratch / "marks/two/overrides.toml",
               "format = 1\n[[override]]\nstudent = 2\nexercise = 'second'\nmark = 15\nreason = "
               "'Was absent.'\n"
               "[[bonus]]\nstudent = 1\nmark = 1.5\nreason = 'Found a typo.'\n");
    grade("two",
          {{"red_2_91_submission.zip", zipped({{"second.cu", through_shared_memory}})},
           {"satocy_3_92_second.cu", unguarded}},
          gradebook);
    CHECK(column_of(read("marks/two/upload.csv"), 4) == Texts{"20", "21.5", "15", "0", ""});
    const Files attached = unzipped(read("marks/two/upload-feedback.zip"));
    const std::string for_group =
        unzipped(attached.at("red_2_91_submission.zip")).at("feedback.html");
    CHECK(contains(for_group, "Red: 20 of 20"));
    CHECK(!contains(for_group, "absent"));
    CHECK(contains(attached.at("satocy_3_92_second.cu"), "out-of-bounds"));
    const std::string questions = read("marks/two/questions.html");
    for (const char* words :
         {"Take block 1 of <code>twice&lt;&lt;&lt;8, 128&gt;&gt;&gt;</code>, with n = 1000.",
          "What is <code>i</code> in thread",
          "32-byte sectors does its load from <code>values</code> touch?",
          "4. It has 32 lanes of 4 bytes", "without the barrier on line 5?"})
        CHECK_MESSAGE(contains(questions, words), words, questions);
    const std::size_t thread = std::stoul(questions.substr(questions.find("in thread ") + 10));
    CHECK(contains(questions, fmt::format(">{}.</p>", 128 + thread)));
    CHECK(!contains(read("marks/two/feedback/2.html"), "What is"));

    run(0, {"term", "../marks/one", "../marks/two", "--out", "../marks/term"});
    CHECK(column_of(read("marks/term/totals.csv"), 5) == Texts{"31.5", "24", "4", "0"});
    const std::string lecture = read("marks/term/mistakes.html");
    CHECK(contains(lecture, "2 answers: 1 in one, 1 in two."));
    CHECK(contains(lecture, "values[i] *= 2;"));
    CHECK(!contains(lecture, "Sato"));
}

TEST_CASE_FIXTURE(Instructor,
                  "a time earns marks on a scale, and a place, only with right results" * slow) {
    run(0, {"init", "--empty", course, "09"}, scratch.path());
    const std::string solution = read_file(course / "solutions/09-why-is-it-slow/fuse.cu");
    const std::string skeleton = read_file(course / "lessons/09-why-is-it-slow/fuse.cu");
    write_file(course / "fast.toml",
               "format = 1\n[[exercise]]\nname = 'fuse'\nweight = 0\nspeed = { weight = 10, "
               "full_at_us = 33, zero_at_us = 1033 }\n");
    write_folder(scratch / "in",
                 {{"fast/fuse.cu", solution},
                  {"slow/fuse.cu", skeleton + "// Unchanged.\n"},
                  {"wrong/fuse.cu", "#define expf(x) (x)\n#define tanhf(x) (x)\n" + solution}});
    CHECK(contains(run(1, {"verify", "--quick", "--settings", "fast.toml"}),
                   "gives marks for no work"));
    run(0, {"grade", "../in", "--out", "../out", "--settings", "fast.toml"});
    const nlohmann::json students = nlohmann::json::parse(read("out/grades.json"))["students"];
    const double microseconds =
        1e6 * students[1]["exercises"][0]["timing"]["seconds"].get<double>();
    CHECK(students[0]["points"] == 10);
    CHECK(microseconds > 110);
    CHECK(students[1]["points"].get<double>() ==
          doctest::Approx((1033 - microseconds) / 100).epsilon(0.001));
    CHECK(students[2]["points"] == 0);
    CHECK(contains(read("out/class.html"), fmt::format("<td>2</td><td>{:.1f}</td>", microseconds)));
    CHECK(!contains(read("out/class.html"), "<td>3</td><td>"));
}

TEST_CASE_FIXTURE(Instructor,
                  "a course takes chosen lessons, and neither it nor its handout has a dead link") {
    run(0, {"init", "--empty", course}, scratch.path());
    CHECK(contains(run(2, {"check"}), "no lessons yet"));
    run(0, {"init", "--empty", course, "06"}, scratch.path());
    CHECK(fs::exists(course / "solutions/06-atomics-and-warps/scan.cu"));
    CHECK(!fs::exists(course / "lessons/05-shared-memory"));
    CHECK(contains(run(2, {"init", course}, scratch.path()), "add --empty"));
    write_file(course / "handout.md", "# GPU Computing\n");
    run(0, {"handout", "../handout", "histogram", "--settings", "grading.toml"});
    CHECK(read("handout/README.md").starts_with("# GPU Computing\n"));
    std::size_t links = 0;
    for (const fs::path& page : fs::recursive_directory_iterator(scratch.path())) {
        if (page.extension() != ".md") continue;
        const std::string text = read_file(page);
        for (std::size_t at = text.find("]("); at != std::string::npos;
             at = text.find("](", at + 1)) {
            const std::string target = text.substr(at + 2, text.find_first_of("#)", at) - at - 2);
            if (contains(target, ":") || !contains(target, ".")) continue;
            ++links;
            CHECK_MESSAGE(fs::exists(page.parent_path() / target), page.string(), ": ", target);
        }
    }
    CHECK(links > 100);
}

TEST_CASE_FIXTURE(Instructor, "outside a course, no command changes the checker's own") {
    for (const Texts& command : {Texts{"new", "99-x/y"},
                                 {"reset", "chunks"},
                                 {"hint", "chunks"},
                                 {"report"},
                                 {"watch"},
                                 {"verify", "--adopt", "chunks"},
                                 {"verify", "--measure", "fuse"}})
        CHECK(contains(run(2, command, scratch.path()), "this folder is not in one"));
}

TEST_CASE("a student is followed from lab to lab, and namesakes are never merged") {
    const auto lab = [](const char* layout, const std::vector<Person>& people) {
        Lab made{"lab", layout, 10};
        for (const Person& person : people)
            made.results.push_back(
                {{person}, {Standing::graded, static_cast<double>(made.results.size() + 1)}});
        return made;
    };
    const auto totals = [](const std::vector<Lab>& labs) {
        return column_of(term_totals(labs).csv, 3 + labs.size());
    };
    // Moodle numbers the participants anew in each assignment.
    CHECK(totals({lab("Moodle", {{"1", "Ana Q"}, {"2", "Ben R"}}),
                  lab("Moodle", {{"2", "Ana Q"}, {"1", "Ben R"}})}) == Texts{"2", "4"});
    CHECK(totals({lab("Canvas", {{"1", "Q, Ana", {"1"}}, {"2", "Q, Ana", {"2"}}}),
                  lab("Canvas", {{"2", "qana", {"2"}}})}) == Texts{"1", "3"});
    CHECK(totals({lab("Canvas", {{"1", "Q, Ana"}}), lab("Moodle", {{"7", "Ana Q"}})}) ==
          Texts{"2"});
    CHECK(totals({lab("Moodle", {{"1", "Ana Q", {"a@x"}}}),
                  lab("Moodle", {{"1", "Ana Q", {"a@y"}}})}) == Texts{"1", "1"});
    const std::vector twins(2, lab("Moodle", {{"1", "Ana Q"}, {"2", "Ana Q"}}));
    CHECK(totals(twins) == Texts{"1", "2", "1", "2"});
    CHECK(term_totals(twins).remarks.size() == 4);
    CHECK(totals({lab("Canvas",
                      {{"1", "Wu, Dan", {"dan", "1", "Physics"}}, {"2", "Al", {"2", "Physics"}}}),
                  lab("Blackboard", {{"x", "X", {"Physics"}}, {"dan", "Daniel Wu", {"dan"}}}),
                  lab("Moodle", {{"9", "D W", {"Dan@u.example"}}})}) == Texts{"4", "2", "1"});
    CHECK(contains(term_totals({lab("Canvas", {{"1", "=1+1"}})}).csv, "'=1+1"));
}

TEST_CASE_FIXTURE(Instructor,
                  "marks that format 1 wrote can be added up, and graded again" * slow) {
    const fs::path old = testing::source_dir() / "checker/cli/testdata/format-1";
    fs::copy(old / "course", course, fs::copy_options::recursive);
    fs::copy(old / "class", scratch.path(), fs::copy_options::recursive);
    fs::rename(scratch / "marks/state", scratch / "marks/.state");
    run(0, {"term", "../marks", "--out", "../term"});
    CHECK(column_of(read("term/totals.csv"), 4) == Texts{"10", "2.5", "0"});
    CHECK(contains(read("term/mistakes.html"), "1. out-of-bounds"));

    const std::string marks = read("marks/grades.csv"), overrides = read("marks/overrides.toml");
    run(0, {"grade", "../in", "--out", "../marks", "--settings", "../grading.toml"});
    for (const std::size_t column : {0, 2, 4, 6})
        CHECK(column_of(read("marks/grades.csv"), column) == column_of(marks, column));
    CHECK(lines_of(read("marks/grades.csv")).front() == lines_of(marks).front());
    CHECK(read("marks/overrides.toml") == overrides);
    CHECK(read("marks/changes.txt").empty());
}
