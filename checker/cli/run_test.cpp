// `run`, on programs of several files and with each of its options.
#include "base/text.hpp"
#include "testing/small_course.hpp"

using namespace warpschool;
using testing::SmallCourse;

namespace {

const doctest::test_suite full("full");

}  // namespace

TEST_CASE_FIXTURE(SmallCourse, "run takes several files, headers, macros, arguments and input") {
    write_file(root / "my headers/scale.h", "constexpr int scale = 3;\n");
    write_file(root / "src/local.h", "int on_device(int value);\n");
    write_file(root / "src/k\u00e9rnel $(x).cu", R"(#include "scale.h"
static __global__ void times(int* value) { *value *= scale; }
int on_device(int value) {
    int* shared;
    cudaMallocManaged(&shared, sizeof(int));
    *shared = value;
    times<<<1, 1>>>(shared);
    cudaDeviceSynchronize();
    return *shared;
}
)");
    write_file(root / "src/main.cpp", R"(#include <cstdio>
#include "local.h"
int main(int, char** argv) {
    int value = 0;
    if (scanf("%d", &value) == 1) printf("%s %d\n", argv[1], on_device(value) + EXTRA);
}
)");
    runner::Command command =
        testing::product_command({"run", "-I", "my headers", "src/main.cpp",
                                  "src/k\u00e9rnel $(x).cu", "-DEXTRA=100", "--", "--json"},
                                 root);
    command.input = {"7\n"};
    const runner::Finished ran = runner::execute(command);
    CHECK(ran.out == "--json 121\n");
    CHECK(ran.exit_code == 1);
    testing::check_stored("checker/cli/testdata/run-leak.txt", ran.err);

    write_file(root / "my headers/scale.h", "constexpr int scale = 4;\n");
    CHECK(runner::execute(command).out == "--json 128\n");
}

TEST_CASE_FIXTURE(SmallCourse, "run links device code from files that -x cu makes CUDA" * full) {
    write_file(root / "a.cpp", "__device__ int seven() { return 7; }\n");
    write_file(root / "b.cpp", R"(#include <cstdio>
__device__ int seven();
__global__ void say() { printf("%d\n", seven()); }
int main() {
    say<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
)");
    const runner::Finished ran = runner::execute(
        testing::product_command({"run", "-x", "cu", "-rdc=true", "a.cpp", "b.cpp"}, root));
    CHECK(ran.out == "7\n");
}

TEST_CASE_FIXTURE(SmallCourse, "run takes nvcc's own flags, and libraries" * full) {
    write_file(root / "first.h", "constexpr int offset = 1;\n");
    write_file(root / "library.cu", R"(static __global__ void put(int* to) { *to = 7; }
void put_seven(int* to) { put<<<1, 1>>>(to); }
)");
    write_file(root / "main.cu", R"(#include <algorithm>
#include <cstdio>
void put_seven(int* to);
static __global__ void put(int* to) {
#if __CUDA_ARCH__ == 860 && defined CUDA_API_PER_THREAD_DEFAULT_STREAM
    to[1] = std::max(2, 1) + offset;
#endif
}
__managed__ int values[2];
consteval int zero() { return 0; }
int main() {
    put_seven(values);
    put<<<1, 1>>>(values);
    cudaDeviceSynchronize();
    printf("%d %d\n", values[zero()], values[1]);
}
)");
    const std::string run =
        "warpschool run -gencode arch=compute_75,code=sm_75 --gpu-architecture sm_86 -std c++20 "
        "-O3 "
        "main.cu -g -lineinfo --use_fast_math -Xcompiler -Wall,-O2 -Xptxas -v -maxrregcount=32 "
        "--expt-relaxed-constexpr --default-stream per-thread -include first.h -o app -L. -lseven";
    REQUIRE(shell("warpschool exec nvcc -lib library.cu -o libseven.a").succeeded());
    const runner::Finished ran = shell(run);
    CHECK_MESSAGE(ran.out == "7 3\n", ran.err);
    CHECK((ran.succeeded() && contains(ran.err, "for 'sm_86'")));

    write_file(root / "library.cu", replaced(read_file(root / "library.cu"), "7", "8"));
    REQUIRE(shell("warpschool exec nvcc -lib library.cu -o libseven.a").succeeded());
    CHECK(shell(run).out == "8 3\n");
}

TEST_CASE_FIXTURE(SmallCourse, "run --debug keeps a mistake that the optimiser erases" * full) {
    write_file(root / "erased.cu", R"(template <class F> __global__ void call(F f) { f(); }
int main() {
    int* p;
    cudaMalloc(&p, sizeof(int));
    call<<<1, 1>>>([=] __device__ { int unused = p[1]; });
    cudaFree(p);
}
)");
    CHECK(warpschool({"run", "erased.cu"}).exit_code == 0);
    CHECK(contains(warpschool({"run", "erased.cu", "--debug"}).err, "out-of-bounds"));
}

TEST_CASE_FIXTURE(SmallCourse, "run --rdc links the device code of several files" * full) {
    write_file(root / "shared.h", R"(extern __device__ int scale;
template <class T> __device__ T calls;
__device__ int scaled(int value);
)");
    write_file(root / "library.cu", R"(#include "shared.h"
__device__ int scale = 3;
static __device__ int own = 100;
__device__ int scaled(int value) { return ++calls<int>, value * scale + own++; }
)");
    write_file(root / "main.cu", R"(#include <cstdio>
#include "shared.h"
static __device__ int own[1] = {20};
__device__ int (*chosen)(int) = scaled;
static __global__ void show(int index) {
    const int first = scaled(scale), second = chosen(own[0]);
    printf("%d %d %d\n", first, second, calls<int>);
    own[index] = 0;
}
int main() {
    const int five = 5;
    cudaMemcpyToSymbol(scale, &five, sizeof five);
    show<<<1, 1>>>(1);
    cudaDeviceSynchronize();
}
)");
    CHECK(contains(warpschool({"run", "main.cu", "library.cu"}).err, "-rdc=true"));
    const runner::Finished ran = warpschool({"run", "main.cu", "library.cu", "--rdc"});
    CHECK(ran.out == "125 201 2\n");
    testing::check_stored("checker/cli/testdata/run-rdc.txt", ran.err);
    CHECK(warpschool({"run", "library.cu", "main.cu", "--rdc", "--debug"}).out == ran.out);
}

TEST_CASE_FIXTURE(SmallCourse, "a kernel's counters take in the grids that it launches" * full) {
    write_file(root / "nested.cu", R"(__device__ int total;
__global__ void child() { atomicAdd(&total, 1); }
__global__ void parent() { child<<<2, 40>>>(), child<<<1, 3, 0, cudaStreamTailLaunch>>>(); }
int main() { parent<<<1, 1>>>(), cudaDeviceSynchronize(); }
)");
    const runner::Finished ran = warpschool({"run", "nested.cu", "--rdc", "--counters"});
    CHECK(ran.exit_code == 0);
    CHECK(contains(ran.err, "global atomics                  83\n"));
    CHECK(contains(ran.err, "grids that it launched           2\n"));
}

TEST_CASE_FIXTURE(SmallCourse, "run --openmp lets each thread of a team use the device" * full) {
    write_file(root / "team.cu", R"(#include <omp.h>
#include <cstdio>
__global__ void put(int* to, int value) { *to = value; }
int main() {
    int *d_values, values[4];
    cudaMalloc(&d_values, sizeof values);
#pragma omp parallel num_threads(4)
    put<<<1, 1>>>(d_values + omp_get_thread_num(), omp_get_num_threads() + omp_get_thread_num());
    cudaMemcpy(values, d_values, sizeof values, cudaMemcpyDeviceToHost);
    cudaFree(d_values);
    for (int value : values) printf("%d", value);
}
)");
    CHECK(contains(warpschool({"run", "team.cu"}).err, "--openmp"));
    const runner::Finished ran = warpschool({"run", "team.cu", "--openmp"});
    CHECK(ran.out == "4567");
    CHECK_MESSAGE(ran.succeeded(), ran.err);
}
