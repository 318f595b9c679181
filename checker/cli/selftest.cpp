// Builds the project's test programs and runs each of their cases in a process of its own.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <random>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "runner/process/command.hpp"
#include "runner/process/workers.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::cli {
namespace {

struct Case {
    std::string name;
    std::vector<std::string> command;

    /// The catalogues and the recorded programs, which take most of the time.
    [[nodiscard]] bool is_one_of_many() const {
        return name.ends_with("the catalogue holds") || name.ends_with("the ladders hold") ||
               (name.starts_with("conformance: ") && contains(name, "/"));
    }
};

constexpr std::string_view out_of_time = "out of time";

void run_build_tool(std::vector<std::string> arguments, bool shown) {
    const runner::Finished finished = runner::execute({.arguments = std::move(arguments),
                                                       .inherits_environment = true,
                                                       .inherits_streams = shown});
    if (!finished.succeeded())
        throw Error("the test programs do not build\n" + finished.out + finished.err);
}

void build_targets(const fs::path& build_dir, const std::vector<std::string>& targets) {
    std::vector<std::string> arguments{"ninja", "-j", std::to_string(runner::default_jobs()), "-C",
                                       build_dir};
    arguments.insert(arguments.end(), targets.begin(), targets.end());
    run_build_tool(arguments, true);
}

/// A second build folder, inside the first.
fs::path sanitized_build_dir() {
    fs::path folder = runner::toolchain().build_dir / "sanitized";
    if (!fs::exists(folder / "build.ninja")) {
        run_build_tool({"meson", "setup", folder, runner::toolchain().course_dir,
                        "-Db_sanitize=address,undefined", "-Db_lundef=false", "-Doptimization=0"},
                       false);
    }
    return folder;
}

/// Builds the programs in one of the lists that selftest/meson.build writes.
std::vector<fs::path> build_programs(const fs::path& build_dir, const std::string& list) {
    const std::string parts = read_file(runner::toolchain().build_dir / "checker/selftest" / list);
    std::vector<std::string> targets;
    std::vector<fs::path> programs;
    for (const std::string_view part : lines_of(parts)) {
        targets.push_back(fmt::format("checker/selftest/{}_tests", part));
        programs.push_back(build_dir / targets.back());
    }
    build_targets(build_dir, targets);
    return programs;
}

void add_cases(const fs::path& program, const SelftestOptions& options, std::vector<Case>& cases) {
    std::vector<std::string> command{program, "--order-by=file", "--no-intro", "--no-version",
                                     "--no-colors"};
    if (!options.full) command.emplace_back("--test-suite-exclude=full");
    runner::Command list{.arguments = command, .inherits_environment = true};
    list.arguments.emplace_back("--list-test-cases");
    const runner::Finished listed = runner::execute(list);
    if (!listed.succeeded())
        throw Error(fmt::format("{} cannot list its cases: {}", program.string(), listed.err));

    const std::string part = replaced(program.filename().string(), "_tests", "");
    int number = 0;
    for (const std::string_view line : lines_of(listed.out)) {
        if (line.starts_with("[doctest]") || line.starts_with("=====")) continue;
        Case found{.name = fmt::format("{}: {}", part, line), .command = command};
        ++number;
        found.command.insert(found.command.end(),
                             {fmt::format("--first={}", number), fmt::format("--last={}", number)});
        const auto wanted = [&](const std::string& filter) { return contains(found.name, filter); };
        if (options.filters.empty() ||
            std::any_of(options.filters.begin(), options.filters.end(), wanted)) {
            cases.push_back(std::move(found));
        }
    }
}

/// Gives what a failing case printed, and nothing for one that passes.
std::string run_case(const Case& test) {
    const runner::Finished finished =
        runner::execute({.arguments = test.command,
                         .environment = {"WARPSCHOOL_JOBS=1", "UBSAN_OPTIONS=halt_on_error=1"},
                         .inherits_environment = true,
                         .limits = {.wall_seconds = 1200}});
    // The status line shows that the case did not exit early. The count before it is no use: it
    // takes in the cases that --first passed over.
    if (finished.succeeded() && contains(finished.out, "Status: SUCCESS!")) return {};
    return fmt::format("{}{}exit status {}\n", finished.out, finished.err, finished.exit_code);
}

}  // namespace

int selftest(const SelftestOptions& options) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(options.minutes);
    const fs::path& build_dir = runner::toolchain().build_dir;
    if (build_dir.empty()) throw Error("the self-test runs only in a source checkout");
    build_targets(build_dir, {"all"});
    if (options.full) build_targets(build_dir, {"for_full_selftest"});
    const bool sanitized = options.full && options.filters.empty();
    std::vector<Case> cases;
    for (const auto& [folder, list] :
         {std::pair{sanitized ? sanitized_build_dir() : build_dir, "unit.txt"},
          {build_dir, "other.txt"}}) {
        for (const fs::path& program : build_programs(folder, list))
            add_cases(program, options, cases);
    }
    if (cases.empty()) throw Error("no test matches");

    if (options.minutes != 0) {
        // Mixed, so that a machine that runs out of time has tried some of each.
        const auto many = std::ranges::stable_partition(cases, std::not_fn(&Case::is_one_of_many));
        std::ranges::shuffle(many, std::mt19937(options.seed));
    }

    std::size_t failed = 0, not_run = 0;
    runner::in_workers(
        cases.size(), runner::default_jobs(),
        [&](std::size_t index) {
            const bool is_late =
                options.minutes != 0 && std::chrono::steady_clock::now() > deadline;
            return is_late ? std::string(out_of_time) : run_case(cases[index]);
        },
        [&](std::size_t index, const std::optional<std::string>& complaint) {
            if (complaint == out_of_time) {
                ++not_run;
                return say(fmt::format("[{}/{}] NOT RUN {}\n", index + 1, cases.size(),
                                       cases[index].name));
            }
            const bool passed = complaint && complaint->empty();
            failed += passed ? 0 : 1;
            say(fmt::format("[{}/{}] {} {}\n{}", index + 1, cases.size(),
                            passed ? "ok    " : "FAILED", cases[index].name,
                            complaint.value_or("")));
        });
    if (not_run > 0) say(fmt::format("{} not run, for want of time\n", not_run));
    say(fmt::format("{} passed, {} failed\n", cases.size() - failed - not_run, failed));
    return failed == 0 ? exit_passed : exit_failed;
}

}  // namespace warpschool::cli
