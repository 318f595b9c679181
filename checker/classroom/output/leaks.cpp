#include "classroom/output/leaks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "course/catalogue.hpp"

namespace warpschool::classroom {
namespace {

/// Work shorter than this, such as one index computation, turns up in any CUDA program.
constexpr std::size_t shortest_telling_work = 120;
/// A shorter one, such as a year, may stand in a lesson by chance.
constexpr std::size_t shortest_telling_seed = 16;

/// Without comments and layout, so that a copy is still known after it has been tidied.
std::string bare_code(std::string_view text) {
    std::string code;
    for (const std::string_view line : lines_of(text)) {
        for (const unsigned char c : line.substr(0, line.find("//"))) {
            if (c > ' ') code += static_cast<char>(c);
        }
    }
    return code;
}

/// A file that students must not have, and the pieces that together give it away.
struct Secret {
    fs::path path;
    std::vector<std::string> pieces;
    /// A lesson may build on an earlier exercise's work; nothing else has a reason to hold it.
    bool allowed_in_lessons = false;
};

std::vector<Secret> secrets_of(const course::Course& course, const Settings& settings) {
    Files kept_back;
    course::add_folder(kept_back, course.root, "solutions", true);
    // A record holds a GPU's times and no code, and a lesson may quote it.
    std::erase_if(kept_back, [](const auto& file) { return file.first.ends_with(".recorded"); });
    // Without a seed, settings hide nothing, and may be no more than any manifest's first line.
    if (!settings.secret.empty()) kept_back[settings.file] = read_file(settings.file);
    for (const Task& task : settings.tasks) {
        if (!task.hidden_checks.empty())
            kept_back[task.hidden_checks] = read_file(task.hidden_checks);
    }
    std::vector<Secret> secrets;
    if (const std::string seed = bare_code(settings.secret); seed.size() >= shortest_telling_seed)
        secrets.push_back({settings.file, {seed}});
    for (const auto& [path, text] : kept_back) {
        if (const std::string code = bare_code(text); !code.empty())
            secrets.push_back({path, {code}});
        if (!path.ends_with(".cu")) continue;
        Secret work{.path = path, .allowed_in_lessons = true};
        const std::vector<std::string> pieces = course::split_at_work(text);
        for (std::size_t i = 1; i < pieces.size(); i += 2)
            work.pieces.push_back(bare_code(pieces[i]));
        if (joined(work.pieces, "").size() >= shortest_telling_work) secrets.push_back(work);
    }
    return secrets;
}

}  // namespace

void refuse_leaks(const Files& files, const course::Course& course, const Settings& settings) {
    const std::vector<Secret> secrets = secrets_of(course, settings);
    for (const auto& [path, text] : files) {
        // A new exercise's solution starts as the template in this file.
        if (path == "checker/course/scaffold.cpp") continue;
        const std::string code = bare_code(text);
        const auto held = [&](const std::string& piece) { return contains(code, piece); };
        for (const Secret& secret : secrets) {
            if (secret.allowed_in_lessons && path.starts_with("lessons/")) continue;
            if (!std::all_of(secret.pieces.begin(), secret.pieces.end(), held)) continue;
            throw Error(
                fmt::format("{} would give away {}: it holds the same text, and students can read "
                            "it. Change one of them, and try again.",
                            path, secret.path.string()));
        }
    }
}

}  // namespace warpschool::classroom
