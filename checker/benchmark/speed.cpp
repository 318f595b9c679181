// The figures in docs/performance.md, each beside what it is compared with. An argument picks one
// part: simulator, cores, memory, scaling, build, or verdict with the lessons to time.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "course/course.hpp"
#include "record/codec.hpp"
#include "runner/process/resource_usage.hpp"
#include "runner/process/workers.hpp"
#include "runner/toolchain.hpp"
#include "testing/product.hpp"

namespace warpschool {
namespace {

using Words = std::vector<std::string>;

struct Cost {
    double seconds = 0, cpu_seconds = 0;
    /// Of the largest process.
    double megabytes = 0;
};

void fields(auto& io, wire::Is<Cost> auto& v) {
    io(v.seconds, v.cpu_seconds, v.megabytes);
}

Cost cost_here(const runner::Command& command) {
    const auto start = std::chrono::steady_clock::now();
    const runner::Finished finished = runner::execute(command);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (!finished.succeeded()) {
        fmt::print(stderr, "{}{}", finished.out, finished.err);
        throw Error("failed");
    }
    const runner::ResourceUsage used = runner::usage_of_ended_children();
    return {elapsed.count(), used.cpu_seconds, static_cast<double>(used.memory_bytes) / (1 << 20)};
}

/// Measured in a worker, whose children are this command's processes and no others.
Cost cost_of(Words arguments, const fs::path& directory) {
    const runner::Command command{
        .arguments = std::move(arguments), .inherits_environment = true, .directory = directory};
    Cost cost;
    runner::in_workers(
        1, 1, [&](std::size_t) { return wire::encoded(cost_here(command)); },
        [&](std::size_t, const std::optional<std::string>& bytes) {
            if (!bytes) throw Error(joined(command.arguments, " ") + " failed");
            cost = wire::decoded<Cost>(*bytes);
        });
    return cost;
}

Cost cost_of_product(Words arguments, const fs::path& directory) {
    return cost_of(testing::product_command(std::move(arguments)).arguments, directory);
}

fs::path programs() {
    return testing::source_dir() / "checker/benchmark/programs";
}

/// The fastest of three runs, the first of which may have to compile.
Cost simulate(const char* file, const char* what, int size, int launches = 1, int cores = 1) {
    Words arguments = testing::product_command(
                          {"run", file, "--", what, std::to_string(size), std::to_string(launches)})
                          .arguments;
    arguments.insert(arguments.begin(), {"env", fmt::format("WARPSCHOOL_JOBS={}", cores)});
    return std::min({cost_of(arguments, programs()), cost_of(arguments, programs()),
                     cost_of(arguments, programs())},
                    [](const Cost& a, const Cost& b) { return a.seconds < b.seconds; });
}

/// One launch without the rest of its program: what a second one adds.
Cost launch_of(const char* kernel, int size, int cores = 1) {
    const Cost once = simulate("kernels.cu", kernel, size, 1, cores),
               thrice = simulate("kernels.cu", kernel, size, 3, cores);
    return {(thrice.seconds - once.seconds) / 2, (thrice.cpu_seconds - once.cpu_seconds) / 2};
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values.at(values.size() / 2);
}

void simulator() {
    if (runner::find_program("oclgrind-kernel").empty()) throw Error("this part needs Oclgrind");
    struct Kernel {
        const char* name;
        int size;
        /// How many times the work of its .sim file that is.
        double scale;
    };
    std::map<std::string, double> theirs;
    for (const auto& [name, size, scale] : {Kernel{"add", 1 << 24, 16},
                                            {"matmul", 128, 1},
                                            {"matmul", 512, 64},
                                            {"gray", 2048, 16},
                                            {"histogram", 1 << 24, 32}}) {
        if (!theirs.contains(name)) {
            theirs[name] = cost_of({"oclgrind-kernel", "--num-threads", "1", "--data-races",
                                    std::string(name) + ".sim"},
                                   programs())
                               .cpu_seconds;
        }
        const double whole = simulate("kernels.cu", name, size).cpu_seconds,
                     alone = launch_of(name, size).cpu_seconds;
        fmt::print(
            "{} {}: the program {:.2f} CPU s, {:.0f} times Oclgrind's speed; the launch alone "
            "{:.3f} s, {:.0f} times\n",
            name, size, whole, scale * theirs[name] / whole, alone, scale * theirs[name] / alone);
    }
    const double tensor = launch_of("tensor", 512).cpu_seconds;
    fmt::print("tensor 512: the launch alone {:.3f} s, {:.1f} times the speed of matmul 512\n",
               tensor, launch_of("matmul", 512).cpu_seconds / tensor);
}

void cores() {
    for (const auto& [name, size] : {std::pair{"add", 1 << 24}, {"matmul", 512}}) {
        const double one = launch_of(name, size).seconds;
        for (std::size_t count = 2; count <= runner::default_jobs(); count *= 2) {
            fmt::print("{} {}: the launch on {} cores, {:.2f} times as fast as on one\n", name,
                       size, count, one / launch_of(name, size, static_cast<int>(count)).seconds);
        }
    }
}

void memory() {
    struct Kernel {
        const char* name;
        int size;
        double megabytes;
    };
    for (const auto& [name, size, megabytes] : {Kernel{"add", 1 << 24, 256},
                                                {"gray", 2880, 31.6},
                                                {"transpose", 4096, 128},
                                                {"scatter", 1 << 22, 32}}) {
        const double peak = simulate("kernels.cu", name, size, 1, 2).megabytes;
        fmt::print("{} {}: {:.0f} MB at most, {:.1f} times its {:.0f} MB of arrays\n", name, size,
                   peak, peak / megabytes, megabytes);
    }
}

void scaling() {
    const auto compare = [](const char* label, const char* file, const char* what, int size) {
        const double small = simulate(file, what, size).cpu_seconds;
        const double large = simulate(file, what, 10 * size).cpu_seconds;
        fmt::print("{} {}: {:.2f} CPU s; ten times as many: {:.1f} times as long\n", size, label,
                   small, large / small);
    };
    compare("threads", "kernels.cu", "add", 1 << 21);
    for (const char* what : {"launches", "streams", "allocations"})
        compare(what, "scaling.cu", what, 3000);
}

void verdict(const Words& names) {
    const TempDir root;
    testing::copy_fresh_course(root.path());
    const course::Course course = course::load_course(root.path());
    const runner::Toolchain& tools = runner::toolchain();
    std::vector<double> ours;
    std::vector<double> ratios;
    double megabytes = 0;
    for (const course::Exercise* exercise : course.select(names)) {
        const Words check{"check", exercise->name(), "--device", "sim"};
        const std::string solution = read_file(exercise->solution());
        write_file(exercise->answer(), solution);
        cost_of_product(check, root.path());  // An exercise's checks are compiled once.
        write_file(exercise->answer(),
                   fmt::format("{}// Edited in {}\n", solution, root.path().string()));
        const Cost graded = cost_of_product(check, root.path());
        Words compiling{tools.nvcc, "-ccbin", tools.host_compiler, exercise->main(), "-o", "plain"};
        const std::string flags = exercise->nvcc_flags();
        for (const std::string_view flag : split(flags, ' ')) {
            if (!flag.empty()) compiling.emplace_back(flag);
        }
        const Cost plain = cost_of(compiling, root.path());
        fmt::print("{:<48}{:.2f} s, nvcc {:.2f} s\n", exercise->name(), graded.seconds,
                   plain.seconds);
        ours.push_back(graded.seconds);
        ratios.push_back(graded.seconds / plain.seconds);
        megabytes = std::max(megabytes, graded.megabytes);
    }
    fmt::print(
        "edit to verdict: median {:.2f} s, {:.2f} times plain nvcc; slowest {:.2f} s; largest "
        "process {:.0f} MB\n",
        median(ours), median(ratios), *std::max_element(ours.begin(), ours.end()), megabytes);
    Words again{"check", "--device", "sim"};
    again.insert(again.end(), names.begin(), names.end());
    fmt::print("all of them, with nothing changed: {:.2f} s\n",
               cost_of_product(again, root.path()).seconds);
}

void first_build() {
    const TempDir folder;
    setenv("CCACHE_DISABLE", "1", 1);
    const Cost setup = cost_of({"meson", "setup", ".", testing::source_dir()}, folder.path());
    const Cost build = cost_of({"ninja"}, folder.path());
    fmt::print("the first build: {:.0f} s, {:.0f} CPU seconds\n", setup.seconds + build.seconds,
               setup.cpu_seconds + build.cpu_seconds);
}

}  // namespace
}  // namespace warpschool

int main(int argc, char** argv) {
    using namespace warpschool;
    try {
        for (const auto& [name, part] : {std::pair{"simulator", &simulator},
                                         {"cores", &cores},
                                         {"memory", &memory},
                                         {"scaling", &scaling},

                                         {"build", &first_build}}) {
            if (argc == 1 || std::string_view(argv[1]) == name) part();
        }
        if (argc == 1 || std::string_view(argv[1]) == "verdict")
            verdict({argv + std::min(argc, 2), argv + argc});
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
