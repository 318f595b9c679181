#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "testing/browser.hpp"
#include "testing/small_course.hpp"

using namespace warpschool;
using Json = nlohmann::json;

namespace {

constexpr const char* mirror = R"(#include <cstdlib>
__global__ void mirror(float* data, bool waits) {
    __shared__ float tile[64];
    const int t = threadIdx.x;  // </script><img src=x>
    tile[t] = data[blockIdx.x * 64 + t];
    if (waits) __syncthreads();
    float other = tile[63 - t];
    if (t % 2 == 0) other = other / (t - 4);
    const float zero = other - other;
    union { int i; float f; } both{t};
    data[blockIdx.x * 64 + t] = zero + both.i;
}
__global__ void spin(int* out, int rounds) {
    int sum = 0;
    for (int i = 0; i < rounds; ++i) {
        sum += i ^ threadIdx.x;
    }
    out[threadIdx.x + (threadIdx.x == 3 ? 2000 : 0)] = sum;
}
int main(int argc, char** argv) {
    float host[192], *data;
    for (int i = 0; i < 192; ++i) host[i] = i;
    cudaMalloc(&data, sizeof host);
    cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
    mirror<<<3, 64>>>(data, true);
    mirror<<<3, 64>>>(data, argc != 2);
    if (argc == 3) spin<<<1, 32>>>((int*)data, atoi(argv[2]));
    cudaDeviceSynchronize();
    cudaFree(data);
})";

struct Stepping : testing::SmallCourse {
    Stepping() { write_file(root / "mirror.cu", mirror); }

    [[nodiscard]] runner::Finished step(std::vector<std::string> words) const {
        words.insert(words.begin(), {"step", "mirror.cu", "--json", "s.json", "--html", "s.html"});
        return warpschool(std::move(words));
    }
    [[nodiscard]] Json json() const { return Json::parse(read_file(root / "s.json")); }
    /// Runs a script in the page, which `say`s what it sees and may `press` keys.
    [[nodiscard]] std::string seen(const std::string& script, int colour_scheme = 1) const {
        const std::string tools = R"(<script>
const said = [], say = text => said.push(text), text = query => document.querySelector(query).textContent;
const press = (key, target = document.body) => target.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
const line = () => document.querySelector('.here').dataset.number;
const cells = name => [...[...document.querySelectorAll('#variables tr')].find(row => row.cells[0].textContent === name).cells].slice(1);
)";
        return testing::seen_in_browser(
            replaced(
                read_file(root / "s.html"), "</body>",
                tools + script + "\ndocument.body.dataset.seen = said.join('; ');</script></body>"),
            colour_scheme);
    }
};

std::string flat(const std::string& text) {
    std::string words;
    for (const std::string_view line : lines_of(text)) (words += trimmed(line)) += ' ';
    return words;
}

}  // namespace

TEST_CASE_FIXTURE(Stepping, "step gives each line's lanes and values") {
    const runner::Finished ran = step({"--block", "2", "--warp", "1", "--line", "4-8"});
    INFO(ran.out, ran.err);
    REQUIRE(ran.succeeded());
    CHECK(contains(ran.out, "mirror<<<3, 64>>>, launch 1, block 2: 2 warps"));
    CHECK(contains(ran.out, "reads data[160] [161] ... [191] = 160 161"));
    const Json all = json(), &steps = all["steps"];
    CHECK(all["kernel"] == "mirror");
    CHECK(all["block"] == Json{2, 0, 0});
    REQUIRE(steps.size() == 5);
    CHECK(steps[0]["file"] == "mirror.cu");
    CHECK(steps[0]["values"]["t"][31] == 63);
    CHECK(steps[1]["values"].empty());
    CHECK(steps[3]["values"]["other"][1] == 128 + 63 - 33);
    // The odd lanes ran the line too, and keep what they had.
    CHECK(steps[4]["lanes"].size() == 32);
    CHECK(steps[4]["values"]["other"][1] == 158);
    CHECK(steps[4]["values"]["other"][0].get<float>() == 159.0F / 28);
}

TEST_CASE_FIXTURE(Stepping, "step says what exists, when it is asked for something else") {
    const auto refusal = [&](std::vector<std::string> words) {
        const runner::Finished ran = step(std::move(words));
        CHECK(ran.exit_code == 2);
        return flat(ran.err);
    };
    CHECK(contains(refusal({"--kernel", "miror"}), "The program launches `mirror` (2 launches)."));
    CHECK(contains(refusal({"--launch", "3"}), "There is no launch 3."));
    CHECK(contains(refusal({"--block", "0,1"}), "Its blocks are 0 to 2."));
    CHECK(contains(refusal({"--block", "first"}), "--block takes X or X,Y"));
    CHECK(contains(refusal({"--line", "9-2"}), "--line takes numbers and ranges"));
    CHECK(contains(flat(step({"--line", "1"}).out), "The lines that ran are 2, 4, 5,"));
    CHECK(warpschool({"step", "mirror.cu", "--html", "mirror.cu"}).exit_code == 2);
    CHECK(read_file(root / "mirror.cu") == mirror);
}

TEST_CASE_FIXTURE(Stepping, "step opens at a race, with both sides and the missing barrier") {
    const std::string out = flat(step({"--", "race"}).out);
    INFO(out);
    CHECK(contains(out, "launch 2, block 0"));
    CHECK(contains(out, "writes it on line 5"));
    CHECK(contains(out, "reads it on line 7"));
    CHECK(contains(out, "`__syncthreads()` is missing after line 5"));
}

TEST_CASE_FIXTURE(Stepping,
                  "a long block keeps a window round its finding" * doctest::test_suite("full")) {
    const runner::Finished ran = step({"--warp", "0", "--line", "16-18", "--", "spin", "160000"});
    INFO(ran.out, ran.err);
    CHECK(contains(flat(ran.out), "too many steps to keep"));
    const Json all = json();
    CHECK(all["whole"] == false);
    const Json& last = all["steps"].back();
    CHECK(last["line"] == 18);
    CHECK(all["focus"] == Json{{"number", last["number"]}, {"lane", 3}});
    CHECK(fs::file_size(root / "s.html") < 20'000'000);
    // `rounds` was set long before the window.
    CHECK(seen("say(cells('rounds')[0].textContent); say(text('#doings .error'))") ==
          "160000; Goes astray at out[2003]");
}

TEST_CASE_FIXTURE(Stepping, "the page steps, and follows a value to where it was made" *
                                doctest::test_suite("full")) {
    REQUIRE(step({}).succeeded());
    const std::string walk = R"(
say(document.images.length + performance.getEntriesByType('resource').length);
say(getComputedStyle(document.body).backgroundColor);
press('b'); say(line());
press('ArrowLeft'); say(line()); say(document.querySelectorAll('#memory .write').length);
say(document.querySelectorAll('#array-1 .unwritten').length);
const field = document.getElementById('line');
field.value = 11; press('Enter', field);
for (let i = 0; i < 4; ++i) press(']');
say(cells('zero')[4].textContent); say(cells('both')[0].textContent);
press('n'); say(line());
press('Backspace'); say(line());
cells('other')[5].click(); say(line()); say(text('#thread'));
const load = [...document.querySelectorAll('#doings button')].find(one => one.textContent.startsWith('tile'));
say(load.textContent.split(' from')[0]); load.click(); say(line()); say(text('#thread'));
const table = document.getElementById('variables');
for (let i = 0; i < 9; ++i) press('ArrowUp', table);
press('Enter', table); say(line());)";
    const auto expected = [](const std::string& paper) {
        return "0; " + paper +
               "; 6; 5; 32; 32; nan; cannot be shown: its type is not understood; 8; 11; 7; Thread "
               "5: lane 5 of warp 0; "
               "tile[58] = 58; 5; Thread 58: lane 26 of warp 1; 2";
    };
    CHECK(seen(walk) == expected("rgb(255, 255, 255)"));
    CHECK(seen(walk, 0) == expected("rgb(13, 17, 23)"));

    REQUIRE(step({"--", "race"}).succeeded());
    CHECK(seen("say(line()); press('r'); say(line()); say(text('#code').includes('a barrier is "
               "missing'))") == "7; 5; true");
}

TEST_CASE_FIXTURE(testing::SmallCourse, "a failed check leads to its own thread and line") {
    CHECK_FALSE(contains(warpschool({"check", "twice"}).out, "step twice"));
    write_file(exercise.answer(), replaced(solution, "*= 2", "*= i == 70 ? 3 : 2"));
    CHECK(contains(warpschool({"check", "twice"}).out, "step twice"));
    const runner::Finished ran = warpschool({"step", "twice"});
    INFO(ran.out, ran.err);
    CHECK(contains(flat(ran.out), "The inputs are those of the check"));
    CHECK(contains(ran.out, "^ Look here, at lane 6, which is thread 70."));
}
