// `profile`, and checks that grade speed, as their users meet them.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "testing/browser.hpp"
#include "testing/small_course.hpp"

using namespace warpschool;

namespace {

/// mirror.cu in a folder of its own, which therefore has no earlier profile.
struct Mirror : testing::SmallCourse {
    const std::string source = read_file(testing::source_dir() / "checker/cli/testdata/mirror.cu");

    Mirror() { write_file(root / "mirror.cu", source); }

    [[nodiscard]] nlohmann::json json() const {
        return nlohmann::json::parse(read_file(root / "p.json"));
    }
};

/// The words, whichever way they were wrapped.
std::string unwrapped(std::string text) {
    text = replaced(text, "\n", " ");
    while (contains(text, "  ")) text = replaced(text, "  ", " ");
    return text;
}

constexpr const char* page_reader = R"(<script>
const all = selector => [...document.querySelectorAll(selector)];
const box = selector => document.querySelector(selector).getBoundingClientRect();
const shade = line => getComputedStyle(line).backgroundColor;
const hottest = all('#kernel-1 .line').find(line => /100%/.test(line.getAttribute('style')));
const chart = box('.roofline');
document.body.dataset.seen = [
  `title ${document.title}`, `images ${document.images.length}`,
  `loads ${performance.getEntriesByType('resource').length}`,
  `paper ${getComputedStyle(document.body).backgroundColor}`,
  `hottest ${hottest.dataset.number} ${shade(hottest) !== shade(all('.line')[0])}`,
  `points ${all('.point circle').map(point => point.getBoundingClientRect())
      .filter(at => at.left > chart.left && at.bottom < chart.bottom).length}`,
  `links ${all('a').every(link => document.querySelector(link.getAttribute('href')))}`,
  `sectors ${all('.sectors .used').length}`,
  `bank ${new Set(all('.banks .used').map(word => word.x.baseVal.value)).size} of ${all('.banks .used').length}`,
  `fits ${document.documentElement.scrollWidth <= innerWidth}`,
].join('; ');
</script></body>)";

constexpr std::string_view graded_main = R"(#include "../../harness.h"
#ifndef ANSWER
#define ANSWER "../twice.cu"
#endif
#include ANSWER
__global__ void make(float4* values) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = make_float4(i % 1000 + 1, 1, 2, 3);
}
int main() {
    const int n = harness::input("n", 1024);
    std::vector<float> values(n);
    float* d_values;
    cudaMalloc(&d_values, n * sizeof(float));
    make<<<n / 1024, 256>>>(reinterpret_cast<float4*>(d_values));
    twice(d_values, n);
    cudaMemcpy(values.data(), d_values, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d_values);
    harness::result("values", values);
    return harness::finish();
}
)";

constexpr std::string_view graded_checks = R"(#include "grading/speed.hpp"
TEST_CASE("it is fast" * points(1)) {
    const Run doubled = run(Scenario().input("n", 1 << 24).profiled());
    REQUIRE(speed_of(doubled).profile->sampled());
    check_computed_values<float>(doubled, "values", [](std::size_t i) { return 2.f * (i % 4 == 0 ? i / 4 % 1000 + 1 : i % 4); });
    check_time(doubled, 80);
}
)";

/// The words in capitals are to be replaced.
constexpr std::string_view graded_answer = R"(__global__ void scale(float* values, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) values[i] *= FACTOR;
}
void twice(float* values, int n) { scale<<<COUNT / THREADS, THREADS>>>(values, n); }
)";

}  // namespace

TEST_CASE_FIXTURE(Mirror, "profile says why each kernel is slow, and what an edit did") {
    const runner::Finished first =
        warpschool({"profile", "mirror.cu", "--json", "p.json", "--html", "p.html", "--", "4096"});
    CHECK(first.exit_code == 0);
    CHECK(first.err.empty());
    CHECK_FALSE(contains(first.out, "direct took"));
    CHECK_FALSE(contains(read_file(root / "p.html"), "<img"));
    CHECK(contains(read_file(root / "p.html"), "&lt;/pre&gt;&lt;img"));

    const nlohmann::json profile = json(), tiled = profile.at("launches").at(1);
    CHECK(profile.at("format") == 1);
    CHECK(profile.at("device") == "sim");
    CHECK(profile.at("model") == "H100");
    CHECK(tiled.at("kernel") == "tiled");
    CHECK(tiled.at("bound") == "shared-memory");
    CHECK(tiled.at("sampled") == true);
    CHECK(tiled.at("occupancy") == 1.0);
    CHECK(tiled.at("seconds").get<double>() * 1e6 ==
          doctest::Approx(333.0 / 4).epsilon(0.15));  // timings/ladders
    CHECK(tiled.at("lines").at(0).at("file") == "mirror.cu");
    CHECK(tiled.at("lines").at(0).at("line") == 15);
    CHECK(tiled.at("lines").at(0).at("share") > 0.7);
    CHECK(contains(tiled.at("lines").at(0).at("why").get<std::string>(),
                   "32 passes where 1 would do"));

    write_file(root / "mirror.cu", replaced(source, "tile[32][32]", "tile[32][33]"));
    const runner::Finished second = warpschool({"profile", "mirror.cu", "--", "4096"});
    testing::check_stored("checker/cli/testdata/profile.txt",
                          first.out + "\n---- with the tile padded ----\n\n" + second.out);
}

TEST_CASE_FIXTURE(Mirror, "profile runs a small program whole, and warns where a sample misleads") {
    const runner::Finished small =
        warpschool({"profile", "mirror.cu", "--json", "p.json", "--", "512"});
    CHECK(json().at("launches").at(0).at("sampled") == false);
    CHECK_FALSE(contains(small.out, "withheld"));
    // Its events read the same model, here and under `run`, with the timeline's cost of a launch.
    const std::string timed(lines_of(small.out).at(0));
    const double modelled = json().at("launches").at(0).at("seconds").get<double>() * 1e6;
    CHECK(std::stod(timed.substr(std::string_view("direct took").size())) - modelled ==
          doctest::Approx(4).epsilon(0.6));
    CHECK(warpschool({"run", "mirror.cu", "--", "512"}).out == timed + "\n");

    const runner::Finished large =
        warpschool({"profile", "mirror.cu", "--json", "p.json", "--", "8192", "count"});
    CHECK(large.exit_code == 0);
    CHECK_FALSE(contains(large.out, "last time"));
    CHECK(contains(unwrapped(large.out),
                   "Warning: At mirror.cu:19, `count_positive` reads data that blocks left out"));
    CHECK(contains(unwrapped(large.out), "The program ended with status 3."));
    CHECK(json().at("launches").at(2).at("depends_on_missing_data") == true);

    const runner::Finished refused = warpschool({"profile", "mirror.cu", "--html", "mirror.cu"});
    CHECK(refused.exit_code == 2);
    CHECK(read_file(root / "mirror.cu") == source);
    CHECK(contains(warpschool({"profile", "mirror.cu", "--device", "gpu"}).err,
                   "Leave out --device gpu"));
}

TEST_CASE_FIXTURE(Mirror, "the profile's page works offline, in light and dark" *
                              doctest::test_suite("full")) {
    REQUIRE(warpschool({"profile", "mirror.cu", "--html", "p.html", "--", "4096"}).succeeded());
    const std::string page = replaced(read_file(root / "p.html"), "</body>", page_reader);
    const auto expected = [](const std::string& paper) {
        return "title Profile of mirror.cu; images 0; loads 0; paper " + paper +
               "; hottest 7 true; points 2; links true; sectors 32; bank 1 of 32; fits true";
    };
    CHECK(testing::seen_in_browser(page, 1) == expected("rgb(255, 255, 255)"));
    CHECK(testing::seen_in_browser(page, 0) == expected("rgb(13, 17, 23)"));
}

TEST_CASE_FIXTURE(testing::SmallCourse,
                  "a check grades speed on a sample, and profile shows the same run" *
                      doctest::test_suite("full")) {
    write_file(exercise.main(), graded_main);
    write_file(exercise.checks(), graded_checks);
    const auto checked = [&](const char* threads, const char* count, const char* factor) {
        write_file(exercise.answer(),
                   replaced(replaced(replaced(graded_answer, "THREADS", threads), "COUNT", count),
                            "FACTOR", factor));
        return warpschool({"check", "twice"});
    };
    CHECK(contains(unwrapped(checked("256", "n", "2").out), "needs `target = \"sm_90\"`"));
    const fs::path manifest = root / "lessons/00-start/lesson.toml";
    write_file(manifest,
               replaced(read_file(manifest), "points = 1", "points = 1\ntarget = \"sm_90\""));
    CHECK(checked("256", "n", "2").exit_code == 0);
    CHECK(contains(unwrapped(checked("256", "n", "(i < 4096 ? 2 : 3)").out), "values are wrong"));
    const std::string skipping = checked("256", "n / 4 * 3", "2").out;
    CHECK_MESSAGE(contains(unwrapped(skipping), "at most 75% of `values` is written"), skipping);
    const runner::Finished slow = checked("32", "n", "2");
    INFO(slow.out);
    CHECK(slow.exit_code == 1);
    CHECK(contains(unwrapped(slow.out),
                   "and the target is 80 us. The limit in `scale` is starting blocks."));
    CHECK(contains(slow.out, "twice.cu:3"));

    const runner::Finished shown = warpschool({"profile", "twice"});
    CHECK(contains(shown.out, "320 us modelled"));
    CHECK(contains(unwrapped(shown.out),
                   "us, against a target of 80 us. The exercise does not pass yet"));
    CHECK_FALSE(contains(shown.out, "make<<<"));
}

TEST_CASE_FIXTURE(testing::SmallCourse,
                  "a time counts once the results are right, and the learner's best is kept" *
                      doctest::test_suite("full")) {
    write_file(exercise.main(), graded_main);
    write_file(exercise.checks(), R"(#include "grading/speed.hpp"
TEST_CASE("it runs" * points(0)) { run(Scenario().input("n", 1024)); }
TEST_CASE("it is right" * points(0)) {
    CHECK(run(Scenario().input("n", 1024)).values<float>("values").at(1) == 2);
}
TEST_CASE("it is fast" * points(1) * on_speed()) {
    check_time(run(Scenario().input("n", 1 << 20).profiled()), 10);
}
)");
    const fs::path manifest = root / "lessons/00-start/lesson.toml";
    write_file(manifest,
               replaced(read_file(manifest), "points = 1", "points = 1\ntarget = \"sm_90\""));
    const auto answer = [](const char* threads, const char* factor) {
        return replaced(replaced(replaced(graded_answer, "THREADS", threads), "COUNT", "n"),
                        "FACTOR", factor);
    };
    const auto checked = [&](const char* threads, const char* factor) {
        write_file(exercise.answer(), answer(threads, factor));
        return unwrapped(warpschool({"check", "twice", "--json", "marks.json"}).out);
    };
    const auto timing = [&] {
        return nlohmann::json::parse(read_file(root / "marks.json"))["exercises"][0]["timing"];
    };

    CHECK(contains(checked("256", "3"), "Tried once \"it is right\" passes"));
    CHECK(timing().is_null());

    write_file(root / "other.cu", answer("256", "2"));
    CHECK_FALSE(contains(warpschool({"check", "twice", "--file", "other.cu"}).out, "best"));
    CHECK(contains(checked("32", "2"), "against a target of 10 us. That is your best so far."));
    CHECK(timing()["seconds"] > timing()["target_seconds"]);
    CHECK(contains(checked("256", "2"), "That is your best so far."));
    const std::string best =
        fmt::format("Your best so far is {:.1f} us.", timing()["seconds"].get<double>() * 1e6);
    CHECK(contains(checked("32", "2"), best));
    REQUIRE(warpschool({"report"}).succeeded());
    CHECK(contains(read_file(root / "report.html"), best));
}

TEST_CASE_FIXTURE(testing::SmallCourse,
                  "cuBLAS's work counts towards a time, and a profile names it" *
                      doctest::test_suite("full")) {
    write_file(exercise.main(), graded_main);
    write_file(exercise.checks(), R"(#include "grading/speed.hpp"
TEST_CASE("it is fast" * points(1)) {
    const Run doubled = run(Scenario().input("n", 1 << 20).profiled());
    check_enough_is_stored(doubled, "values", sizeof(float) << 20);
    check_time(doubled, 20);
}
)");
    const fs::path manifest = root / "lessons/00-start/lesson.toml";
    write_file(manifest, replaced(read_file(manifest), "points = 1",
                                  "points = 1\ntarget = \"sm_90\"\nlibraries = [\"cublas\"]"));
    const auto checked = [&](const char* calls) {
        write_file(exercise.answer(), replaced(R"(#include <cublas_v2.h>
void twice(float* values, int n) {
    cublasHandle_t blas;
    cublasCreate(&blas);
    const float two = 2, one = 1;
    for (int call = 0; call < CALLS; ++call) cublasSscal(blas, n, call == 0 ? &two : &one, values, 1);
    cublasDestroy(blas);
}
)",
                                               "CALLS", calls));
        return warpschool({"check", "twice"});
    };
    const runner::Finished once = checked("1");
    CHECK_MESSAGE(once.exit_code == 0, once.out);
    CHECK(contains(unwrapped(warpschool({"profile", "twice"}).out),
                   "A library's own work has no profile: cublasSscal."));
    CHECK(contains(unwrapped(checked("16").out), "and the target is 20 us."));
}
