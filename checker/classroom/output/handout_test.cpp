#include "classroom/output/handout.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "classroom/test_class.hpp"
#include "course/scaffold.hpp"

using namespace warpschool;
using namespace classroom;

TEST_CASE_FIXTURE(TestCourse,
                  "a handout has the chosen skeletons and nothing of the instructor's") {
    course::add_exercise(course, "00-start/thrice");
    write_folder(course.root,
                 {{"lessons/00-start/twice.cu", solution},
                  {"lessons/00-start/twice.cu~", solution},
                  {"lessons/00-start/README.md", "Read me."},
                  {"lessons/00-start/checks/extra.cpp", "TEST_CASE(\"decoy\") {}"},
                  {"lessons/00-start/checks/for_hidden.hpp", "#include \"deeper.hpp\""},
                  {"lessons/00-start/checks/deeper.hpp", "decoy"},
                  {"lessons/00-start/twice", "\177ELF"},
                  {"lessons/00-start/grading.toml", "decoy seed"},
                  {"solutions/00-start/lab-sheet.md", scratch.path()},
                  {".git/HEAD", "decoy"}});
    CHECK(contains(warpschool(0, {"handout", "copy/", "twice"}).out, "1 exercise"));
    std::vector<std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(scratch / "copy/lessons/00-start")) {
        if (entry.is_regular_file()) files.push_back(entry.path().filename());
    }
    std::sort(files.begin(), files.end());
    CHECK(joined(files, " ") ==
          "README.md lesson.toml twice.cpp twice.cu twice.skeleton twice_main.cu");
    CHECK(read_file(scratch / "copy/lessons/00-start/twice.cu") == skeleton);
    for (const char* path : {"solutions", ".git", "build", "lessons/01-next"})
        CHECK(!fs::exists(scratch / "copy" / path));
    CHECK(access((scratch / "copy/warpschool").c_str(), X_OK) == 0);
    CHECK(contains(warpschool(2, {"handout", "course"}).err, "there already"));
}

TEST_CASE_FIXTURE(TestCourse, "a handout that would give a solution away is not written") {
    solution = replaced(solution, "*= 2", "*= " + std::to_string(getpid()));
    write_file(course.exercise("twice").solution(), solution);
    write_file(course.root / "lessons/01-next/examples/mine.cu",
               "// Mine.\n" + replaced(solution, "    ", "\t"));
    CHECK(contains(warpschool(2, {"handout", "copy"}).err,
                   "examples/mine.cu would give away solutions/"));
    CHECK(!fs::exists(scratch / "copy"));
}

TEST_CASE_FIXTURE(TestCourse, "settings are kept from students only if they hold a seed") {
    for (const bool seeded : {false, true}) {
        const std::string settings =
            seeded ? "format = 1\nseed = '" + scratch.path().string() + "'\n" : "format = 1\n";
        write_file(scratch / "grading.toml", settings);
        write_file(course.root / "lessons/00-start/notes.txt",
                   seeded ? scratch.path().string() : settings);
        fs::remove_all(scratch / "copy");
        const auto run =
            warpschool(seeded ? 2 : 0, {"handout", "copy", "--settings", "grading.toml"});
        CHECK(contains(run.err, "notes.txt would give away") == seeded);
        CHECK(fs::exists(scratch / "copy") != seeded);
    }
}

TEST_CASE("the whole course can be handed out, and Meson can set the copy up") {
    const TempDir scratch;
    const runner::Finished written = testing::run_product({"handout", scratch / "copy"});
    REQUIRE_MESSAGE(written.succeeded(), written.err);
    const runner::Finished set_up =
        runner::execute({.arguments = {"meson", "setup", "build", "-Dclassroom=disabled"},
                         .inherits_environment = true,
                         .directory = scratch / "copy"});
    REQUIRE_MESSAGE(set_up.succeeded(), set_up.out);
    CHECK(!contains(read_file(scratch / "copy/build/build.ninja"), "libarchive"));
    const runner::Finished checked = testing::run_product({"check"}, scratch / "copy");
    CHECK(checked.exit_code == 1);
    CHECK(contains(checked.out, "not started"));
}

TEST_CASE_FIXTURE(TestCourse, "submit packs the exercises that were started") {
    CHECK(contains(warpschool(2, {"submit"}).err, "nothing to hand in"));
    write_file(course.exercise("twice").answer(), solution);
    warpschool(0, {"submit"});
    CHECK(read_file(scratch / "submission.zip") ==
          zipped({{"lessons/00-start/twice.cu", solution}}));
}

TEST_CASE_FIXTURE(TestCourse,
                  "submit packs an answer's own headers, and names a changed one of the course's") {
    write_file(course.root / "lessons/shared.h", "// As handed out.\n");
    warpschool(0, {"handout", "copy", "twice"});
    course.root = scratch / "copy";
    const Files work{
        {"lessons/00-start/twice.cu", "#include \"../shared.h\"\n#include \"a.cuh\"\n" + solution},
        {"lessons/00-start/a.cuh", "#include \"util/b.hpp\"\n"},
        {"lessons/00-start/util/b.hpp", "#include \"../a.cuh\"\n"}};
    write_folder(course.root, work);
    write_folder(course.root, {{"lessons/00-start/unused.h", ""},
                               {"lessons/shared.h", "// As handed out.\r\n"}});
    CHECK(!contains(warpschool(0, {"submit"}).out, "Warning"));
    CHECK(read_file(scratch / "submission.zip") == zipped(work));
    write_file(course.root / "lessons/shared.h", "// Mine.\n");
    testing::check_stored("checker/classroom/testdata/submit.txt", warpschool(0, {"submit"}).out);
}

TEST_CASE_FIXTURE(TestCourse, "a mistake in the settings is named with its line") {
    for (const auto& [text, complaint] :
         {std::pair{"sead = 'x'", ":2: `sead` is not a key here; did you mean `seed`?"},
          {"due = '14/01/2027'", ":2: `due` must look like"},
          {"[[exercise]]\nname = 'twize'", ":3: `name` must name one exercise"},
          {"[[exercise]]\nname = 'twice'\nweight = -1", ":4: `weight` must be a number"},
          {"[[exercise]]\nname = 'twice'\nhidden = 'gone.cpp'", ":4: `hidden` names no file"}}) {
        write_file(scratch / "grading.toml", std::string("format = 1\n") + text);
        CHECK_THROWS_WITH(load_settings(course, scratch / "grading.toml", {}),
                          doctest::Contains(complaint));
    }
}

TEST_CASE_FIXTURE(TestCourse, "an update drops what is stale, and loses nothing that was edited") {
    write_folder(course.root,
                 {{"lessons/00-start/old.txt", "Old."}, {"lessons/00-start/README.md", "One."}});
    warpschool(0, {"handout", "copy", "twice"});
    fs::remove(course.root / "lessons/00-start/old.txt");
    write_file(course.root / "lessons/00-start/README.md", "Two.");
    write_folder(scratch / "copy",
                 {{"lessons/00-start/README.md", "Mine."}, {"lessons/00-start/twice.cu", "Work."}});
    CHECK(contains(warpschool(0, {"handout", "copy", "again"}).out,
                   "Kept your lessons/00-start/README.md"));
    CHECK(!fs::exists(scratch / "copy/lessons/00-start/old.txt"));
    CHECK(course::load_course(scratch / "copy").exercises().size() == 2);

    // The first release kept no list of what it wrote.
    fs::remove(scratch / "copy/.handout.toml");
    warpschool(0, {"handout", "copy", "again"});
    CHECK(read_file(scratch / "copy/lessons/00-start/README.md") == "Two.");
    CHECK(read_file(scratch / "copy/.warpschool/replaced/lessons/00-start/README.md") == "Mine.");
    CHECK(read_file(scratch / "copy/lessons/00-start/twice.cu") == "Work.");

    fs::rename(course.root / "lessons/01-next", course.root / "lessons/02-next");
    CHECK(
        contains(warpschool(2, {"handout", "copy", "twice"}).err, "01-next/again was handed out"));
}
