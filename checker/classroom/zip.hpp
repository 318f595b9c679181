#pragma once

#include <cstddef>
#include <string>

#include "course/copy.hpp"

namespace warpschool::classroom {

using course::Files;

/// A zip archive, uncompressed and the same for the same files. It is written here because a
/// student, who has no libarchive, needs it.
std::string zipped(const Files& files);

/// The same, a file at a time. The archive is all that `entry` gives, and then the `ending`.
class ZipWriter {
public:
    std::string entry(const std::string& path, const std::string& contents);
    [[nodiscard]] std::string ending() const;
    [[nodiscard]] std::size_t count() const { return count_; }

private:
    std::string directory_;
    std::size_t count_ = 0, written_ = 0;
};

}  // namespace warpschool::classroom
