#pragma once

// One way to read folders and archives. Nothing is ever unpacked under a name that they give.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/files.hpp"

namespace warpschool::classroom {

/// The fault of what is being read, and not of this machine.
struct Unreadable : Error {
    using Error::Error;
};

struct Entry {
    enum class Kind : std::uint8_t { file, folder, link_or_device, unreadable };

    /// As the archive gives it, made UTF-8 and with `/` between its parts.
    std::string path;
    Kind kind = Kind::file;
    bool in_archive = false;
    /// As the archive claims.
    std::uint64_t size = 0;
    /// Up to that many bytes, once, during the visit. Throws Unreadable.
    std::function<std::string(std::size_t)> read;
};

using Visit = std::function<void(const Entry&)>;

/// Visits what a folder or an archive holds, following no link. Throws Unreadable.
void walk(const fs::path& path, const Visit& visit);
void walk_bytes(std::string_view bytes, const Visit& visit);

/// The length of an ending such as `.zip` or `.tar.gz`, or 0 if the name is not an archive's.
std::size_t archive_ending(std::string_view name);

}  // namespace warpschool::classroom
