#include "course/course.hpp"

#include <doctest/doctest.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "course/catalogue.hpp"
#include "course/links.hpp"
#include "course/scaffold.hpp"
#include "course/toml.hpp"

using namespace warpschool;
using namespace warpschool::course;

namespace {

struct SmallCourse {
    TempDir root;

    SmallCourse() {
        for (const char* name :
             {"00-start/add", "00-start/add_more", "03-sums/chunks", "03-sums/check"}) {
            add_exercise({.root = root.path()}, name);
        }
    }

    /// The stems that a name selects, or the complaint about it.
    [[nodiscard]] std::string select(const std::string& name) const {
        try {
            const Course course = load_course(root.path());
            std::vector<std::string> stems;
            for (const Exercise* exercise : course.select({name})) {
                require_undamaged(*exercise);
                stems.push_back(exercise->stem);
            }
            return joined(stems, " ");
        } catch (const Error& error) {
            return replaced(error.what(), "lessons/", "");
        }
    }

    [[nodiscard]] std::string with_manifest_edit(const char* from, const char* to) const {
        const fs::path manifest = root / "lessons/00-start/lesson.toml";
        const std::string before = read_file(manifest);
        write_file(manifest, replaced(before, from, to));
        std::string outcome = select("00");
        write_file(manifest, before);
        return outcome;
    }
};

}  // namespace

TEST_CASE_FIXTURE(SmallCourse, "names can be shortened") {
    CHECK(select("03") == "chunks check");
    CHECK(select("3") == "chunks check");
    CHECK(select("sums") == "chunks check");
    CHECK(select("add") == "add");
    CHECK(select("chu") == "chunks");
    CHECK(select("03/chunks") == "chunks");
    CHECK(select("./lessons/03-sums/chunks.cu") == "chunks");
    CHECK(select("lessons/00-start/") == "add add_more");
    CHECK(select("ch") == "`ch` could be 03-sums/check or 03-sums/chunks");
    CHECK(select("chnuks") ==
          "there is no lesson or exercise called `chnuks`. Did you mean `chunks`?");
}

TEST_CASE_FIXTURE(SmallCourse, "a mistake in a manifest names the file, line and key") {
    CHECK(with_manifest_edit("points = 1", "pionts = 1") ==
          "00-start/lesson.toml:7: `pionts` is not a key here; did you mean `points`?");
    CHECK(with_manifest_edit("points = 1", "points = \"1\"") ==
          "00-start/lesson.toml:7: `points` must be a whole number from 1 to 1000");
    CHECK(with_manifest_edit("name = \"add\"\n", "") ==
          "00-start/lesson.toml:4: `name` is missing, and must be text in quotes");
    CHECK(with_manifest_edit("add_more", "add") ==
          "00-start/lesson.toml:15: `name` repeats an earlier exercise's");
    CHECK(contains(with_manifest_edit("format = 1", "format = 2"),
                   "lesson.toml:1: `format` is newer"));
    CHECK(contains(with_manifest_edit("points = 1", "points 1"), "00-start/lesson.toml:7: "));
    CHECK(with_manifest_edit("\n", "\r\n") == "add add_more");
}

TEST_CASE_FIXTURE(SmallCourse, "whatever a manifest holds, the other lessons open") {
    const fs::path manifest = root / "lessons/00-start/lesson.toml";
    const std::string whole = read_file(manifest);
    for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() - 9),
                                       "<<<<<<< HEAD\n" + whole, std::string("\xff\0\1", 3)}) {
        write_file(manifest, damaged);
        CHECK(select("03") == "chunks check");
        CHECK(contains(select("add"), "lesson.toml"));
    }
    fs::copy(root / "lessons/03-sums", root / "lessons/03-sums copy", fs::copy_options::recursive);
    CHECK(select("chunks") == "chunks");
    CHECK_FALSE(load_course(root.path()).lessons.at(2).problem.empty());
}

TEST_CASE_FIXTURE(SmallCourse, "a catalogue's edits must each fit the solution once") {
    const Course course = load_course(root.path());
    const Exercise& exercise = course.exercise("chunks");
    CHECK_FALSE(contains(known_answers(exercise).at(2).source, "i < n"));

    const std::string catalogue = read_file(exercise.catalogue());
    write_file(exercise.catalogue(), replaced(catalogue, "replace = \"*= 2\"", "work = 1"));
    CHECK(contains(known_answers(exercise).at(3).source, "WORK\n+= values[i]\n    // END"));
    for (const char* unfit : {"absent", "values"}) {
        write_file(exercise.catalogue(), replaced(catalogue, "*= 2", unfit));
        CHECK_THROWS_AS(known_answers(exercise), Error);
    }
}

TEST_CASE("any text is read back as it was written, as a key and as a value") {
    const TempDir folder;
    for (const std::string text : {"plain", "Zo\u00eb's", "a\"b'\\", "\t\r\n\x01", ""}) {
        write_file(folder / "state.toml",
                   "format = 1\n" + toml_string(text) + " = " + toml_string(text));
        CHECK(Table::load(folder / "state.toml").text(text) == text);
    }
}

TEST_CASE_FIXTURE(SmallCourse, "a new exercise replaces nothing and stays inside the course") {
    const Course course = load_course(root.path());
    const Exercise& chunks = course.exercise("chunks");
    write_file(chunks.answer(), "my work");
    const std::string manifest = read_file(chunks.lesson_dir() / "lesson.toml");
    CHECK_THROWS_AS(add_exercise(course, "03/chunks"), Error);
    CHECK(read_file(chunks.answer()) == "my work");
    CHECK(read_file(chunks.lesson_dir() / "lesson.toml") == manifest);
    CHECK_THROWS_AS(add_exercise(course, "../escape"), Error);
    CHECK_FALSE(fs::exists(root / "escape.cu"));
    CHECK_THROWS_AS(add_exercise(course, "lonely"), Error);
}

TEST_CASE_FIXTURE(SmallCourse, "an exercise has from one to five hints") {
    const fs::path manifest = root / "lessons/00-start/lesson.toml";
    for (std::size_t count = 0; count <= 6; ++count) {
        write_file(manifest,
                   "format = 1\ntitle = ''\n[[exercise]]\nname = 'add'\ntitle = ''\npoints = "
                   "1\nhints = [" +
                       joined(std::vector<std::string>(count, "'a'"), ",") + "]\n");
        CHECK(contains(load_course(root.path()).lessons.at(0).problem,
                       ":7: `hints` must hold from 1 to 5") == (count == 0 || count == 6));
    }
}

TEST_CASE("a link that leads nowhere becomes its words, and code is left alone") {
    const auto cleaned = [](std::string_view text) {
        return without_dead_links(text, "a/page.md",
                                  [](const std::string& path) { return path == "b/here.md"; });
    };
    CHECK(cleaned("See [`x[i]`\nthere](gone.md#top), ![a [b]](c.png).") ==
          "See `x[i]`\nthere, a [b].");
    for (const char* text : {"[a](../b/here.md#top) [b](#top) [c](https://x.example/y)",
                             "`f[i](x)` ] [", "```\n[&](int i) { `\n```\n"})
        CHECK(cleaned(text) == text);
}
