// Holds the simulated device to what real GPUs printed. README.md, beside this, has the rules.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/text.hpp"
#include "testing/product.hpp"

using namespace warpschool;

namespace {

struct Outcome {
    runner::Finished finished;
    nlohmann::json report;
};

/// The parts of a program's `// label: ...` line.
std::vector<std::string> stated(const fs::path& source, const std::string& label, char separator) {
    const std::string text = read_file(source), start = "// " + label + ": ";
    for (const std::string_view line : lines_of(text)) {
        if (!line.starts_with(start)) continue;
        const auto parts = split(line.substr(start.size()), separator);
        return {parts.begin(), parts.end()};
    }
    return {};
}

Outcome run_program(const fs::path& source, bool debug) {
    const TempDir folder;
    std::vector<std::string> arguments{"run", source.filename(), "--json", folder / "report.json"};
    for (const std::string& flag : stated(source, "flags", ' ')) arguments.push_back(flag);
    for (const std::string& card : stated(source, "card", ' '))
        arguments.insert(arguments.end(), {"--card", card});
    if (debug) arguments.emplace_back("--debug");
    Outcome outcome{testing::run_product(arguments, source.parent_path())};
    REQUIRE_MESSAGE(fs::exists(folder / "report.json"), outcome.finished.err);
    outcome.report = nlohmann::json::parse(read_file(folder / "report.json"));
    return outcome;
}

/// The kind on a faulty program's first line, `// fault: KIND - ...`.
std::string fault_of(const fs::path& source) {
    return stated(source, "fault", ' ').at(0);
}

void check_fault_is_found(const fs::path& source) {
    const Outcome outcome = run_program(source, false);
    const std::string text = read_file(source);
    const std::vector<std::string_view> lines = lines_of(text);
    bool found = false, has_error = false;
    std::string said;
    for (const auto& finding : outcome.report["findings"]) {
        if (finding["kind"] != fault_of(source)) continue;
        has_error |= finding["severity"] == "error";
        said += lower_case(finding["message"].get<std::string>());
        for (const auto& place : finding["locations"]) {
            found |= place["file"] == source.filename().string() &&
                     contains(lines.at(place["line"].get<std::size_t>() - 1), "<- here");
        }
    }
    CHECK_MESSAGE(found, "no ", fault_of(source), " at a marked line:", outcome.finished.err);
    if (has_error) CHECK_FALSE(outcome.finished.succeeded());
    const std::vector<std::string> causes = stated(source, "says", '|');
    const auto is_said = [&](const std::string& cause) { return contains(said, cause); };
    CHECK_MESSAGE((causes.empty() || std::ranges::any_of(causes, is_said)), said);
}

/// A correct twin may get a few kinds of note, but none for the mistake that it mends.
bool may_get_note(const fs::path& source, const std::string& kind) {
    const fs::path twin = replaced(source.string(), ".good.", ".bad.");
    if (std::ranges::count(stated(source, "notes", ' '), kind) != 0) return true;
    if (twin == source) return kind == "compile-warning";
    if (kind == "uninitialized-read") return true;
    return (kind == "compile-warning" || kind == "thread-race") &&
           (!fs::exists(twin) || fault_of(twin) != kind);
}

void check_record_is_matched(const fs::path& source, bool debug) {
    const Outcome outcome = run_program(source, debug);
    INFO(outcome.finished.err);
    CHECK(outcome.finished.out == read_file(fs::path(source).replace_extension(".expected")));
    CHECK(outcome.report["exit_code"] == 0);
    if (source.parent_path().filename() == "runtime") return;

    const std::vector<std::string> provoked = stated(source, "provokes", ' ');
    for (const auto& finding : outcome.report["findings"]) {
        if (std::ranges::count(provoked, finding["kind"].get<std::string>()) != 0) continue;
        CHECK((finding["severity"] == "note" && may_get_note(source, finding["kind"])));
    }
}

const bool cases_added = [] {
    // The quick self-test takes every 16th program, and leaves out the slowest to compile.
    // Those take longer still with --debug, so they are never run that way.
    constexpr int stride = 16;
    int number = 0;
    for (const std::string kind :
         {"kernels", "mistakes", "programs", "runtime", "modern", "modern/mistakes"}) {
        const fs::path folder = testing::source_dir() / "checker/conformance" / kind;
        if (!fs::exists(folder)) continue;
        for (const fs::path& source : std::set<fs::path>(fs::directory_iterator(folder), {})) {
            if (source.extension() != ".cu") continue;
            const std::string name = kind + "/" + source.stem().string();
            const bool slow =
                contains(name, "cub-") || contains(name, "thrust") || contains(name, "group-sync");
            // A small installation of the toolkit may lack the libraries' headers, or the
            // profiler's.
            const bool full_only = ++number % stride != 0 || slow ||
                                   contains(read_file(source), "<cublas") ||
                                   contains(name, "curand") || contains(name, "nvtx") ||
                                   contains(read_file(source), "cuda_profiler_api.h");
            if (name.ends_with(".bad")) {
                testing::add_case(
                    name, [=] { check_fault_is_found(source); }, full_only);
                continue;
            }
            testing::add_case(
                name, [=] { check_record_is_matched(source, false); }, full_only);
            if (kind == "kernels" && !slow) {
                testing::add_case(
                    name + " --debug", [=] { check_record_is_matched(source, true); }, true);
            }
        }
    }
    return true;
}();

}  // namespace
