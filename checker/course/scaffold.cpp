#include "course/scaffold.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "runner/compile/source_file.hpp"

namespace warpschool::course {
namespace {

constexpr std::string_view answer_template = R"(// Double every element of an array on the device.
//
// Grade it:      ./warpschool check @STEM@
// On a real GPU: nvcc checks/@STEM@_main.cu -o @STEM@ && ./@STEM@
#include <cuda_runtime.h>

// Launched with at least n threads.
__global__ void twice(float* values, int n) {
    // BEGIN YOUR WORK
@WORK@
    // END YOUR WORK
}
)";

constexpr std::string_view skeleton_work =
    "    // TODO: double this thread's element, if it has one.";
constexpr std::string_view solution_work =
    R"(    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) values[i] *= 2;)";

constexpr std::string_view main_template = R"(#include "../../harness.h"

#ifndef ANSWER
#define ANSWER "../@STEM@.cu"
#endif
#include ANSWER

int main() {
    auto values = harness::inputs<float>("values", {1, 2, 3});
    const int n = static_cast<int>(values.size());
    float* d_values;
    cudaMalloc(&d_values, n * sizeof(float));
    cudaMemcpy(d_values, values.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    twice<<<(n + 127) / 128, 128>>>(d_values, n);
    cudaMemcpy(values.data(), d_values, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d_values);
    harness::result("values", values);
    return harness::finish();
}
)";

constexpr std::string_view checks_template = R"(#include "grading/checks.hpp"

TEST_CASE("every element is doubled" * points(1)) {
    std::vector<float> values = random_floats(1000);
    const Run doubled = run(Scenario().input("values", values));
    for (float& value : values) value *= 2;
    check_values("values", doubled.values<float>("values"), values);
}
)";

constexpr std::string_view catalogue_template = R"(format = 1
lines = "held"

[skeleton]
caught_by = "every element is doubled"
says = "values are wrong"

[[wrong]]
name = "no guard"
caught_by = "every element is doubled"
finding = "out-of-bounds"
edits = [{ replace = "if (i < n) ", with = "" }]

[[correct]]
name = "adds the element to itself"
edits = [{ replace = "*= 2", with = "+= values[i]" }]
)";

constexpr std::string_view entry_template = R"toml(
[[exercise]]
name = "@STEM@"
title = "Double an array"
points = 1
hints = [
    "Each thread takes one element.",
    "A thread's element is blockIdx.x * blockDim.x + threadIdx.x.",
    "Guard the doubling with if (i < n).",
]
)toml";

}  // namespace

std::vector<fs::path> add_exercise(const Course& course, const std::string& name) {
    const std::vector<std::string_view> parts = split(name, '/');
    Exercise exercise{.root = course.root,
                      .lesson = std::string(parts.front()),
                      .stem = std::string(parts.back())};
    if (parts.size() != 2 || !is_plain_name(exercise.lesson) || !is_plain_name(exercise.stem)) {
        throw Error("an exercise's name is LESSON/STEM, each of letters, digits, _ and -");
    }
    const bool is_whole_name =
        std::ranges::count(course.lessons, exercise.lesson, &Lesson::name) > 0;
    for (const Lesson& lesson : course.lessons) {
        if (!is_whole_name && lesson.name.starts_with(exercise.lesson + "-"))
            exercise.lesson = lesson.name;
        if (lesson.name == exercise.lesson) require_undamaged(lesson);
    }

    const std::string skeleton = replaced(answer_template, "@WORK@", skeleton_work);
    std::map<fs::path, std::string> files{
        {exercise.answer(), skeleton},
        {exercise.skeleton(), skeleton},
        {exercise.solution(), replaced(answer_template, "@WORK@", solution_work)},
        {exercise.main(), std::string(main_template)},
        {exercise.checks(), std::string(checks_template)},
        {exercise.catalogue(), std::string(catalogue_template)},
    };
    for (const auto& entry : files) {
        if (fs::exists(entry.first))
            throw Error(fmt::format("{} is there already", entry.first.string()));
    }
    const fs::path manifest = exercise.lesson_dir() / "lesson.toml";
    files[manifest] = fs::exists(manifest)
                          ? runner::read_source(manifest)
                          : fmt::format("format = 1\ntitle = \"{}\"\n", exercise.lesson);
    files[manifest] += entry_template;

    std::vector<fs::path> written;
    for (const auto& [path, text] : files) {
        write_file(path, replaced(text, "@STEM@", exercise.stem));
        written.push_back(path);
    }
    // Meson lists the lessons again when this changes.
    std::error_code ignored;
    fs::last_write_time(course.root / "lessons/meson.build", fs::file_time_type::clock::now(),
                        ignored);
    return written;
}

}  // namespace warpschool::course
