// The line behind a wrong value, on one answer that makes a different mistake for each check.
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "testing/small_course.hpp"

using namespace warpschool;

namespace {

constexpr std::string_view slipping_answer =
    R"(enum { none, value, guard, leave, swap, no_number, count };
__global__ void fill(float* out, int rows, int cols, int slip, float zero) {
    const int col = blockIdx.x * 8 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
    if (row >= rows || col >= cols) return;
    if (slip == leave && row == 3) return;
    float one = zero + 1;
    if (slip == no_number && col == 5) one = zero / zero;
    if (slip != guard || col != 9)
        out[row * cols + col] = slip == value && col == 10 ? one + 6 : one + 1;
}
void twos(float* out, int rows, int cols, int slip) {
    float* d_out;
    cudaMalloc(&d_out, rows * cols * sizeof(float));
    cudaMemset(d_out, 0, rows * cols * sizeof(float));
    const dim3 grid = slip == swap ? dim3(rows / 8, cols / 8) : dim3(cols / 8, rows / 8);
    fill<<<grid, dim3(8, 8)>>>(d_out, rows, cols, slip, 0);
    cudaMemcpy(out, d_out, rows * cols * (slip == count ? 1 : 4), cudaMemcpyDeviceToHost);
    cudaFree(d_out);
}
)";

constexpr std::string_view slipping_main = R"(#include "../../harness.h"
#include "../twice.cu"
int main() {
    std::vector<float> out(8 * 24);
    twos(out.data(), 8, 24, harness::input("slip", 0));
    harness::result("out", out);
    return harness::finish();
}
)";

constexpr std::string_view slipping_checks = R"(#include "grading/checks.hpp"
void check_slip(int slip) {
    const Run ran = run(Scenario().input("slip", slip));
    check_values("out", ran.values<float>("out"), std::vector<float>(8 * 24, 2));
}
TEST_CASE("none" * points(1)) { check_slip(0); }
TEST_CASE("a wrong value" * points(1)) { check_slip(1); }
TEST_CASE("a guard" * points(1)) { check_slip(2); }
TEST_CASE("an early return" * points(1)) { check_slip(3); }
TEST_CASE("a swapped grid" * points(1)) { check_slip(4); }
TEST_CASE("a NaN" * points(1)) { check_slip(5); }
TEST_CASE("a copy sized in elements" * points(1)) { check_slip(6); }
)";

}  // namespace

TEST_CASE_FIXTURE(testing::SmallCourse, "a wrong value is traced to its line and its cause") {
    write_file(exercise.answer(), slipping_answer);
    write_file(exercise.main(), slipping_main);
    write_file(exercise.checks(), slipping_checks);
    const runner::Finished checked = warpschool({"check", "--json", "marks.json"});
    INFO(checked.out, checked.err);
    const auto checks =
        nlohmann::json::parse(read_file(root / "marks.json"))["exercises"][0]["checks"];
    const auto check_told = [&](int slip, int line, const char* cause, const char* words) {
        const auto& check = checks.at(slip);
        INFO(check.dump());
        CHECK(check.at("locations").at(0).at("line") == line);
        CHECK(check.at("cause") == cause);
        CHECK(contains(check.at("message").get<std::string>(), words));
    };
    CHECK(checks.at(0).at("status") == "passed");
    check_told(1, 9, "", "last written by thread (2, 0) of block 1");
    CHECK(checks.at(1).at("origin").at("thread") == nlohmann::json{2, 0, 0});
    check_told(2, 8, "guard", "a condition kept it from the store");
    check_told(3, 5, "guard", "returned early");
    check_told(4, 16, "swapped-grid", "with 3 x 1 blocks every value is right");
    check_told(5, 7, "", "The NaN arose in thread (5, 0) of block 0");
    check_told(6, 17, "wrong-copy", "multiply by sizeof");
}

TEST_CASE("a marker is no right value unless a thread stored it, and constant loads are counted" *
          doctest::test_suite("full")) {
    const testing::SmallCourse course;
    // The element starts as its marker, which the checks also expect.
    write_file(course.exercise.checks(), R"(#include "grading/checks.hpp"
TEST_CASE("equal" * points(1)) {
    const Run ran = run(Scenario().input("values", std::vector<float>{1, 0, 3}));
    check_values("values", ran.values<float>("values"), {2, 0, 6}, {.unwritten = 0});
}
TEST_CASE("near" * points(1)) {
    const Run ran = run(Scenario().input("values", std::vector<float>{1, -0.1f}));
    check_values("values", ran.values<float>("values"), {2, -0.2f}, {.tolerance = 0.2, .unwritten = -0.1});
}
TEST_CASE("counted" * points(1)) {
    const Run ran = run(Scenario().input("values", std::vector<float>(64, 1)));
    const Counters all = ran.trace().operations.at(1).counters;
    CHECK(all.constant_load_requests == 2);
    CHECK(all.constant_load_addresses == 2 * 4);
}
)");
    const std::string right = "__constant__ float twos[4] = {2, 2, 2, 2};\n" +
                              replaced(course.solution, "*= 2", "*= twos[i % 4]");
    write_file(course.exercise.answer(), right);
    const runner::Finished passed = course.warpschool({"check"});
    CHECK_MESSAGE(passed.succeeded(), passed.out);
    write_file(course.exercise.answer(), replaced(right, "i < n", "i < n && values[i] > 0"));
    CHECK(course.warpschool({"check", "--json", "marks.json"}).exit_code == 1);
    const auto checks =
        nlohmann::json::parse(read_file(course.root / "marks.json"))["exercises"][0]["checks"];
    for (const int index : {0, 1})
        CHECK_MESSAGE(
            checks[index]["message"].get<std::string>().starts_with("values[1] was never written"),
            checks[index]["message"]);
}
