#include "base/text.hpp"
#include "course/course.hpp"
#include "testing/product.hpp"

using namespace warpschool;

namespace {

runner::Finished run_in(const fs::path& folder, std::vector<std::string> arguments) {
    return runner::execute(
        {.arguments = std::move(arguments), .inherits_environment = true, .directory = folder});
}

struct Installation {
    TempDir scratch;
    fs::path workspace = scratch / "my work";
    std::string program;
    course::Exercise first;

    Installation() {
        const runner::Finished installed =
            run_in(testing::build_dir(),
                   {"meson", "install", "--no-rebuild", "--quiet", "--destdir", scratch / "root"});
        REQUIRE_MESSAGE(installed.succeeded(), installed.out, installed.err);
        for (const fs::path& file : fs::recursive_directory_iterator(scratch / "root")) {
            if (file.string().ends_with("/bin/warpschool")) program = file;
        }
        REQUIRE(run_in("/", {program, "init", workspace}).succeeded());
        first = *course::load_course(workspace).exercises().front();
    }
};

}  // namespace

TEST_CASE_FIXTURE(Installation,
                  "an installed copy grades a workspace, by itself and through meson test") {
    REQUIRE(run_in(workspace, {"meson", "setup", "build"}).succeeded());
    const std::vector<std::string> meson_test{"meson", "test", "-C", "build", first.name()};
    const runner::Finished fresh = run_in(workspace, meson_test);
    CHECK_FALSE(fresh.succeeded());
    CHECK(contains(fresh.out, first.name() + "   not started"));

    course::Exercise reference = first;
    reference.root = testing::source_dir();
    if (!fs::exists(reference.solution())) return;  // A students' copy has none.
    write_file(first.answer(), read_file(reference.solution()));
    const runner::Finished solved = run_in(workspace, meson_test);
    CHECK_MESSAGE(solved.succeeded(), solved.out);
    CHECK(
        run_in(first.lesson_dir(), {workspace / "warpschool", "solution", first.stem}).succeeded());
}

TEST_CASE_FIXTURE(Installation, "an installed copy builds and runs a program of the user's" *
                                    doctest::test_suite("full")) {
    write_file(scratch / "one.cu", R"(__global__ void k(int* p) { *p = 1; }
int main() { k<<<1, 1>>>(nullptr); cudaDeviceSynchronize(); }
)");
    const runner::Finished ran = run_in(
        scratch.path(), {program, "exec", "sh", "-c", "/no/such/bin/nvcc one.cu -o one && ./one"});
    CHECK(ran.exit_code == 1);
    CHECK_MESSAGE(contains(ran.err, "one.cu:1"), ran.err);

    write_file(scratch / "two.cu",
               "__device__ int out[32];\n__global__ void k() { out[threadIdx.x] = 7; }\n"
               "int main() { k<<<1, 32>>>(); cudaDeviceSynchronize(); }\n");
    CHECK(contains(run_in(scratch.path(), {program, "profile", "two.cu"}).out, "us modelled"));
    CHECK(contains(run_in(scratch.path(), {program, "step", "two.cu", "--html", "steps.html"}).out,
                   "writes out[0]"));
}

TEST_CASE_FIXTURE(Installation, "a damaged manifest fails its lesson, and does not stop Meson") {
    write_file(first.lesson_dir() / "lesson.toml", std::string("name = \xff\0\n", 10));
    const runner::Finished set_up = run_in(workspace, {"meson", "setup", "build"});
    REQUIRE_MESSAGE(set_up.succeeded(), set_up.out);
    const runner::Finished tested =
        run_in(workspace, {"meson", "test", "-C", "build", "--suite", first.lesson});
    CHECK_FALSE(tested.succeeded());
    CHECK_MESSAGE(contains(tested.out, first.name() + "   not graded"), tested.out);
}

TEST_CASE_FIXTURE(Installation,
                  "clangd understands a lesson's file" * doctest::test_suite("full")) {
    REQUIRE(run_in(workspace, {"meson", "setup", "build"}).succeeded());
    const std::vector<std::string> clangd{"clangd", "--check=" + first.answer().string(),
                                          "--check-lines=1"};
    const std::string kernel =
        "__global__ void k(int* p) { atomicAdd(p, threadIdx.x); __syncthreads(); }\n";
    write_file(first.answer(), read_file(first.skeleton()) + kernel +
                                   "void f(int* p) { cudaMalloc(&p, 4); k<<<1, 1>>>(p); }\n");
    const runner::Finished sound = run_in(workspace, clangd);
    CHECK_MESSAGE(sound.succeeded(), sound.err);
    write_file(first.answer(), replaced(kernel, "threadIdx", "threadidx"));
    CHECK(contains(run_in(workspace, clangd).err, "did you mean 'threadIdx'"));
}
