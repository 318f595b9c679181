// The course's own exercises: each gives the right marks, whatever the learner has done to it.
#include <utility>

#include "base/text.hpp"
#include "course/catalogue.hpp"
#include "course/course.hpp"
#include "testing/product.hpp"

using namespace warpschool;

namespace {

void check_solution_and_skeleton(const course::Exercise& exercise) {
    const runner::Finished verified = testing::run_product({"verify", "--quick", exercise.name()});
    CHECK_MESSAGE(verified.succeeded(), verified.out, verified.err);
}

void check_catalogue(const course::Exercise& exercise) {
    int wrong = 0;
    int correct = 0;
    const std::vector<course::Answer> answers = course::known_answers(exercise);
    for (std::size_t i = 2; i < answers.size(); ++i) ++(answers[i].failure ? wrong : correct);
    const bool is_timed = contains(read_file(exercise.checks()), "on_speed()");
    CHECK(wrong >= (is_timed ? 5 : 3));
    CHECK(correct >= (is_timed ? 2 : 1));
    const runner::Finished verified = testing::run_product({"verify", exercise.name()});
    CHECK_MESSAGE(verified.succeeded(), verified.out, verified.err);
    CHECK_MESSAGE(!contains(verified.out, " -  "), "An answer has no time from a card:\n",
                  verified.out);
}

const bool cases_added = [] {
    const course::Course course = course::load_course(testing::source_dir());
    // The quick self-test takes the first exercise of each lesson before those on speed.
    fs::path lesson;
    for (const course::Exercise* exercise : course.exercises()) {
        if (!fs::exists(exercise->solution())) continue;  // A students' copy has none.
        const fs::path previous = std::exchange(lesson, exercise->solution().parent_path());
        const bool full_only = lesson == previous || lesson.filename().string() >= "09";
        testing::add_case(
            exercise->name() + ": the solution passes and the skeleton earns nothing",
            [exercise = *exercise] { check_solution_and_skeleton(exercise); }, full_only);
    }
    for (const course::Exercise* exercise : course.exercises()) {
        if (!fs::exists(exercise->solution())) continue;
        testing::add_case(
            exercise->name() + ": the catalogue holds",
            [exercise = *exercise] { check_catalogue(exercise); }, true);
    }
    return true;
}();

}  // namespace
