// The README and docs/: their links, their quoted outputs, and what they count.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "book/proofread.hpp"
#include "course/catalogue.hpp"
#include "testing/testing.hpp"

namespace warpschool::book {
namespace {

// A handout has a README of its own, and only some of the lessons.
const auto in_a_checkout = doctest::skip(!fs::exists(testing::source_dir() / "solutions"));

/// On one line, so that a phrase is found wherever the lines break.
std::string words_of(const char* page) {
    return replaced(replaced(read_file(testing::source_dir() / page), "\n  ", " "), "\n", " ");
}

}  // namespace

TEST_CASE("the manual's links lead somewhere, and the README's outputs are real" * in_a_checkout) {
    const fs::path root = testing::source_dir();
    std::vector<fs::path> pages(fs::directory_iterator(root / "docs"), {});
    std::erase_if(pages, [](const fs::path& page) { return page.extension() != ".md"; });
    pages.insert(pages.end(), {root / "README.md", root / "checker/conformance/README.md"});
    const Stale stale =
        std::getenv("WARPSCHOOL_RESTORE") != nullptr ? Stale::rewrite : Stale::report;
    for (const fs::path& page : pages) {
        const std::vector<std::string> faults = proofread(page, stale, Part::manual);
        CHECK_MESSAGE(faults.empty(), joined(faults, "\n"));
        const std::string link = fmt::format("(docs/{})", page.filename().string());
        if (page.parent_path() == root / "docs")
            CHECK_MESSAGE(contains(words_of("README.md"), link), link);
    }
}

TEST_CASE("the manual's counts are those of the course" * in_a_checkout) {
    const course::Course course = course::load_course(testing::source_dir());
    std::size_t wrong = 0, correct = 0;
    for (const course::Exercise* exercise : course.exercises()) {
        const std::vector<course::Answer> answers = course::known_answers(*exercise);
        // The first two are the solution and the skeleton.
        for (std::size_t i = 2; i < answers.size(); ++i) ++(answers[i].failure ? wrong : correct);
    }
    const auto kernels =
        std::count_if(fs::directory_iterator(course.root / "checker/conformance/kernels"), {},
                      [](const fs::path& file) { return file.extension() == ".cu"; });
    const std::size_t exercises = course.exercises().size();
    const std::string answers = fmt::format("{} wrong answers and {} correct ones", wrong, correct);
    for (const auto& [page, phrase] :
         {std::pair{"README.md",
                    fmt::format("{} lessons and {} exercises", course.lessons.size(), exercises)},
          {"README.md", answers},
          {"docs/marks.md", answers},
          {"docs/marks.md", fmt::format("Each of the {} exercises", exercises)},
          {"docs/simulator.md", fmt::format("the {} programs in `kernels/`", kernels)}})
        CHECK_MESSAGE(contains(words_of(page), phrase), page, " should say: ", phrase);
    for (const course::Lesson& lesson : course.lessons) {
        CHECK_MESSAGE(contains(words_of("README.md"), "(lessons/" + lesson.name + "/README.md)"),
                      lesson.name);
        CHECK_MESSAGE(contains(words_of("docs/syllabus.md"), "| " + lesson.name.substr(0, 2) + " "),
                      lesson.name);
    }
}

}  // namespace warpschool::book
