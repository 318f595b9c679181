#include "course/workspace.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/descriptor.hpp"

namespace warpschool::course {
namespace {

constexpr const char* state_dir = ".warpschool";
constexpr const char* hints_file = "hints.toml";
constexpr const char* files_file = "files.toml";
constexpr const char* best_times_file = "best-times.toml";
/// Among the files that were written, this marks an instructor's course.
constexpr const char* own_course_key = "solutions/";

/// Keeps a second Warpschool out of the workspace's state while it is held.
Descriptor lock_state(const fs::path& root) {
    fs::create_directories(root / state_dir);
    return lock_folder(root / state_dir);
}

}  // namespace

std::size_t reveal_hint(const Exercise& exercise) {
    require_undamaged(exercise);
    const Descriptor lock = lock_state(exercise.root);
    const fs::path path = exercise.root / state_dir / hints_file;
    Entries state = load_entries(path);
    const std::size_t before = std::strtoul(state[exercise.name()].c_str(), nullptr, 10);
    const std::size_t seen = std::min(before, exercise.hints.size() - 1) + 1;
    state[exercise.name()] = std::to_string(seen);
    save_entries(path, state);
    return seen;
}

double best_time(const Exercise& exercise, const std::string& scenario, double microseconds) {
    try {
        const Descriptor lock = lock_state(exercise.root);
        const fs::path path = exercise.root / state_dir / best_times_file;
        Entries state = load_entries(path);
        std::string& entry = state[fmt::format("{}: {}", exercise.name(), scenario)];
        const double before = std::strtod(entry.c_str(), nullptr);
        if (before > 0 && before <= microseconds) return before;
        entry = fmt::format("{}", microseconds);
        save_entries(path, state);
    } catch (const std::runtime_error&) {
        return microseconds;
    }
    return microseconds;
}

std::optional<fs::path> reset(const Exercise& exercise) {
    const Descriptor lock = lock_state(exercise.root);
    const std::string skeleton = read_file(exercise.skeleton());
    std::optional<fs::path> copy;
    if (fs::exists(exercise.answer())) {
        const std::string answer = read_file(exercise.answer());
        if (answer == skeleton) return std::nullopt;
        for (int number = 1; !copy || fs::exists(*copy); ++number) {
            copy = exercise.root / state_dir / "replaced" /
                   fmt::format("{}-{}.cu", exercise.name(), number);
        }
        write_file(*copy, answer);
    }
    write_file(exercise.answer(), skeleton);
    return copy;
}

CopyUpdate update_workspace(const fs::path& root, const Files& files, bool is_own_course) {
    const Descriptor lock = lock_state(root);
    const fs::path ledger = root / state_dir / files_file;
    Entries as_written = load_entries(ledger);
    if (is_own_course) as_written[own_course_key] = "";
    CopyUpdate update = update_copy(root, files, as_written);
    save_entries(ledger, as_written);
    return update;
}

bool was_written(const fs::path& root, const std::string& file) {
    return load_entries(root / state_dir / files_file).contains(file);
}

bool is_own_course(const fs::path& root) {
    return was_written(root, own_course_key);
}

bool is_workspace(const fs::path& root) {
    return fs::exists(root / state_dir / files_file);
}

}  // namespace warpschool::course
