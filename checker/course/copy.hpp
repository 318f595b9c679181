#pragma once

// Copies of a course: a learner's workspace, an instructor's own course, and a handout.

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace warpschool::course {

/// Contents by relative path. One that starts with `#!` is a program.
using Files = std::map<std::string, std::string>;

/// Leaves out links, and what editors and version control keep beside a file.
void add_folder(Files& files, const fs::path& root, const fs::path& folder, bool with_subfolders);

/// Turns each link in the Markdown files that would lead nowhere into plain words. It may also lead
/// to what is in the folder `beside` already, if one is given.
void drop_dead_links(Files& files, const fs::path& beside = {});

/// What a copy without the checker's source needs to run `./warpschool` and `meson test`. They
/// start `program`, or else the `warpschool` on the PATH.
Files starter_files(const fs::path& program);

/// A stored table of texts. One that cannot be read is set aside, and gives no entries.
using Entries = std::map<std::string, std::string>;
Entries load_entries(const fs::path& path);
void save_entries(const fs::path& path, const Entries& entries);

struct CopyUpdate {
    std::size_t written = 0;
    /// Files that have a new version, left alone because someone changed them in the copy.
    std::vector<std::string> kept;
};

/// Writes the files below `root`. One that is there already is replaced only if its hash is the one
/// in `as_written`, which is brought up to date.
CopyUpdate update_copy(const fs::path& root, const Files& files, Entries& as_written);

}  // namespace warpschool::course
