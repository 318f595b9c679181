#include "testing/testing.hpp"

#include <cstdlib>
#include <map>

#include "folders.hpp"

namespace warpschool::testing {
namespace {

std::map<std::string, std::function<void()>>& added_cases() {
    static std::map<std::string, std::function<void()>> cases;
    return cases;
}

void run_added_case() {
    added_cases().at(doctest::getContextOptions()->currentTest->m_name)();
}

}  // namespace

fs::path source_dir() {
    return configured_source_dir;
}
fs::path build_dir() {
    return configured_build_dir;
}

void check_stored(const fs::path& path, std::string_view text) {
    if (std::getenv("WARPSCHOOL_RESTORE") != nullptr) write_file(source_dir() / path, text);
    const std::string stored = read_file(source_dir() / path);
    CHECK_MESSAGE((text == stored), path.string(), " holds:\n", stored, "\nbut the text is now:\n",
                  std::string(text));
}

void add_case(const std::string& name, std::function<void()> body, bool full_only) {
    const auto added = added_cases().emplace(name, std::move(body)).first;
    doctest::detail::TestSuite suite{};
    suite.m_test_suite = full_only ? "full" : "";
    // doctest keeps one case for each file and line, so give each its own.
    const auto line = static_cast<unsigned>(added_cases().size());
    doctest::detail::regTest(doctest::detail::TestCase(run_added_case, "data", line, suite) *
                             added->first.c_str());
}

}  // namespace warpschool::testing
