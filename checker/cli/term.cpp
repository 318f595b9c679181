// Several labs together.
#include <fmt/core.h>

#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "classroom/term/mistakes.hpp"
#include "classroom/term/totals.hpp"
#include "cli/classroom.hpp"
#include "cli/context.hpp"

namespace warpschool::cli {

int term(Context& /*context*/, const ClassroomOptions& options) {
    std::vector<classroom::Lab> labs;
    std::set<fs::path> folders;
    std::set<std::string> names;
    for (const std::string& folder : options.names) {
        // As when `marks/*` takes in the folder of an earlier run.
        std::error_code absent;
        if (fs::equivalent(folder, options.out, absent) &&
            !fs::exists(fs::path(folder) / "grades.json"))
            continue;
        classroom::Lab& lab = labs.emplace_back(classroom::load_lab(folder));
        if (!folders.insert(fs::canonical(folder)).second)
            throw Error(fmt::format("{} is named twice", folder));
        if (!names.insert(lab.name).second) lab.name = folder;
    }
    if (labs.empty()) throw Error("name the folders that `grade --out` wrote");
    const classroom::TermTotals totals = classroom::term_totals(labs);
    const fs::path out = options.out;
    if (fs::create_directories(out)) fs::permissions(out, fs::perms::owner_all);
    write_file(out / "totals.csv", totals.csv);
    write_file(out / "mistakes.html", classroom::mistakes_page(labs));
    say(fmt::format("{} over {}.\n", counted(totals.students, "student"),
                    counted(labs.size(), "lab")));
    say_some(totals.remarks, "totals.csv");
    say(printable(fmt::format(
        "{} has totals.csv, for the staff, and mistakes.html, for a lecture.\n", out.string())));
    return exit_passed;
}

}  // namespace warpschool::cli
