// A test case for each page of the course. With WARPSCHOOL_RESTORE=1 in the environment, outputs
// and figures that have gone stale are rewritten in place.

#include <cstdlib>

#include "base/text.hpp"
#include "book/proofread.hpp"
#include "testing/testing.hpp"

namespace warpschool::book {
namespace {

void check_page(const fs::path& page, Part part) {
    const bool restore = std::getenv("WARPSCHOOL_RESTORE") != nullptr;
    const auto faults = proofread(page, restore ? Stale::rewrite : Stale::report, part);
    CHECK_MESSAGE(faults.empty(), joined(faults, "\n"));
}

bool add_pages_under(const fs::path& folder) {
    const fs::path root = testing::source_dir();
    // A handout has no solutions, and may lack the lessons that its pages link to.
    if (!fs::exists(root / folder)) return false;
    for (const auto& entry : fs::recursive_directory_iterator(root / folder)) {
        const fs::path& page = entry.path();
        if (page.extension() != ".md") continue;
        const std::string name = page.lexically_relative(root);
        // A lesson's page runs its examples, so the quick self-test stops after the core lessons.
        const bool full_only =
            page.filename() == "README.md" && page.parent_path().filename().string() >= "05";
        testing::add_case(
            name, [page] { check_page(page, Part::text); }, full_only);
        if (has_ladders(page))
            testing::add_case(
                page.parent_path().filename().string() + ": the ladders hold",
                [page] { check_page(page, Part::ladders); }, true);
    }
    return true;
}

[[maybe_unused]] const bool added = add_pages_under("solutions") && add_pages_under("lessons");

}  // namespace
}  // namespace warpschool::book
