#pragma once

#include "classroom/settings.hpp"
#include "classroom/zip.hpp"

namespace warpschool::classroom {

/// The students' copy: the checker, and these tasks as they were before anyone touched them. Throws
/// Error, naming the file, if a solution or a hidden check would be in it.
Files handout_files(const course::Course& course, const Settings& settings);

struct HandoutUpdate {
    bool is_update = false;
    std::size_t exercises = 0;
    course::CopyUpdate files;
    /// Exercises whose skeleton has changed, although their file was left as it is.
    std::vector<std::string> new_skeletons;
};

/// Writes that to a new folder, or adds it to an earlier handout, once it has been read back as a
/// course. An exercise's file that was handed out before is never changed.
HandoutUpdate write_handout(const course::Course& course, const Settings& settings,
                            const fs::path& folder);

}  // namespace warpschool::classroom
