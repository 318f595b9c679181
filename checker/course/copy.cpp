#include "course/copy.hpp"

#include <fmt/core.h>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "course/links.hpp"
#include "course/toml.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::course {
namespace {

std::string meson_string(const fs::path& path) {
    return "'" + replaced(replaced(path.string(), "\\", "\\\\"), "'", "\\'") + "'";
}

}  // namespace

void add_folder(Files& files, const fs::path& root, const fs::path& folder, bool with_subfolders) {
    if (!fs::is_directory(root / folder)) return;
    for (const fs::directory_entry& entry : fs::directory_iterator(root / folder)) {
        const std::string name = entry.path().filename();
        if (entry.is_symlink() || name.starts_with('.') || name.starts_with('#') ||
            name.ends_with('~') || name.ends_with(".orig") || name.ends_with(".bak"))
            continue;
        if (entry.is_regular_file()) files[folder / name] = read_file(entry);
        if (entry.is_directory() && with_subfolders) add_folder(files, root, folder / name, true);
    }
}

void drop_dead_links(Files& files, const fs::path& beside) {
    const auto exists = [&](const std::string& path) {
        const std::string folder = fs::path(path) / "";
        const auto within = files.lower_bound(folder);
        return files.contains(path) ||
               (within != files.end() && within->first.starts_with(folder)) ||
               (!beside.empty() && fs::exists(beside / path));
    };
    for (auto& [path, text] : files) {
        if (path.ends_with(".md")) text = without_dead_links(text, path, exists);
    }
}

Files starter_files(const fs::path& program) {
    const std::string command = program.empty() ? "warpschool" : program;
    const std::string meson_file = fmt::format(
        R"(# Written by `warpschool init`, so that `meson test` grades this workspace.
project('warpschool', meson_version: '>= 1.0')
warpschool = find_program({}, 'warpschool')
runtimes = []
cuda_include_dir = {}
subdir('lessons')
)",
        meson_string(command), meson_string(runner::toolchain().cuda_include_dir));
    // The lessons say `./warpschool`, as in a clone.
    return {{"meson.build", meson_file},
            {"warpschool", fmt::format("#!/bin/sh\nexec {} \"$@\"\n", shell_word(command))},
            {".gitattributes", "/warpschool text eol=lf\n"},
            {".gitignore", "/build/\n/report.html\n/steps.html\n/submission.zip\n"}};
}

// Forgetting one is safe: hints start again, and no file counts as Warpschool's own to replace.
Entries load_entries(const fs::path& path) {
    if (!fs::exists(path)) return {};
    try {
        const Table entries = Table::load(path).table("entries");
        Entries state;
        for (const std::string& key : entries.keys()) state[key] = entries.text(key);
        return state;
    } catch (const Error&) {
        fs::rename(path, path.string() + ".unreadable");
        return {};
    }
}

void save_entries(const fs::path& path, const Entries& entries) {
    std::string text = "format = 1\n\n[entries]\n";
    for (const auto& [key, value] : entries)
        text += fmt::format("{} = {}\n", toml_string(key), toml_string(value));
    write_file(path, text);
}

CopyUpdate update_copy(const fs::path& root, const Files& files, Entries& as_written) {
    CopyUpdate update;
    for (const auto& [name, text] : files) {
        const std::string wanted = sha256(text);
        const std::string present = fs::exists(root / name) ? sha256(read_file(root / name)) : "";
        if (present != wanted && (present.empty() || present == as_written[name])) {
            write_file(root / name, text);
            if (text.starts_with("#!")) fs::permissions(root / name, fs::perms{0755});
            ++update.written;
        } else if (present != wanted && as_written[name] != wanted) {
            update.kept.push_back(name);
        }
        as_written[name] = wanted;
    }
    return update;
}

}  // namespace warpschool::course
