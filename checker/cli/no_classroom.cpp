// The instructor's commands, in a learner's build.
#include "base/error.hpp"
#include "cli/classroom.hpp"

namespace warpschool::cli {

int grade(Context& /*context*/, const ClassroomOptions& /*options*/) {
    throw Error(
        "this build lacks the commands for instructors. Start them through ./warpschool in a "
        "checkout; or install the libraries that docs/installing.md lists for them, and configure "
        "with -Dclassroom=enabled.");
}

int handout(Context& context, const ClassroomOptions& options) {
    return grade(context, options);
}

int term(Context& context, const ClassroomOptions& options) {
    return grade(context, options);
}

int gradescope(Context& context, const ClassroomOptions& options) {
    return grade(context, options);
}

}  // namespace warpschool::cli
