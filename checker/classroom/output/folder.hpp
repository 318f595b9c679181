#pragma once

#include <array>

#include "base/files.hpp"

namespace warpschool::classroom {

/// What each run replaces at the top of the output folder.
inline constexpr std::array written_files{"changes.txt",    "class.html",         "grades.csv",
                                          "grades.json",    "junit.xml",          "upload.csv",
                                          "questions.html", "upload-feedback.zip"};

/// The folder that `grade` writes to, which only the instructor may read. It is held against a
/// second run while this lives.
class OutputFolder {
public:
    /// The parts of one job array share it. Any other run also removes what a killed one left half
    /// written. Throws Error if it is taken.
    OutputFolder(fs::path path, bool shared);

    [[nodiscard]] const fs::path& path() const { return path_; }
    [[nodiscard]] fs::path state() const { return path_ / ".state"; }
    fs::path operator/(const fs::path& name) const { return path_ / name; }
    /// Lets other runs in.
    void release() { lock_.close(); }

private:
    fs::path path_;
    Descriptor lock_;
};

}  // namespace warpschool::classroom
