#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "classroom/late_settings.hpp"
#include "course/course.hpp"
#include "course/toml.hpp"

namespace warpschool::classroom {

/// Marks for a modelled time: all of them at `full_at` microseconds or less, none at `zero_at`.
struct SpeedScale {
    double weight = 0, full_at = 0, zero_at = 0;
    /// The exercise's entry, for messages.
    course::Table entry;
};

/// An exercise as it was set for a class.
struct Task {
    const course::Exercise* exercise = nullptr;
    /// The most that it can earn, with its speed.
    double weight = 0;
    fs::path hidden_checks;
    std::optional<SpeedScale> speed;
    /// Whether it is left out of the maximum.
    bool is_bonus = false;

    /// The mark for passing every check.
    [[nodiscard]] double checks_weight() const { return weight - (speed ? speed->weight : 0); }
};

struct Group {
    std::string name;
    /// Ids, logins or addresses.
    std::vector<std::string> members;
    course::Table entry;
};

/// What the instructor's TOML file says.
struct Settings {
    /// Empty if there is none.
    fs::path file;
    std::string secret;
    std::optional<Deadline> due;
    std::optional<LatePolicy> late;
    /// [[extension]] and [[handed_in]], which have been read once and found right.
    std::vector<course::Table> extensions, times;
    std::vector<Group> groups;
    /// What else `grade` is to write.
    bool feedback_comments = false, feedback_archive = false, bench_questions = false,
         similarity_folder = false;
    int compile_seconds = 60;
    int compile_megabytes = 1024;
    /// Zero for the limit that `check` has.
    int run_megabytes = 0;
    /// After how long Gradescope stops the autograder.
    double gradescope_minutes = 10;
    std::vector<Task> tasks;

    /// Neither seed gives away the secret, or the other.
    [[nodiscard]] std::uint64_t seed() const;
    [[nodiscard]] std::uint64_t hidden_seed() const;
    [[nodiscard]] double max_mark() const;
};

/// The tasks are the exercises named, or else those that `file` lists, or else all. `file` may be
/// empty. Throws Error, naming the line and key of a mistake.
Settings load_settings(const course::Course& course, const fs::path& file,
                       const std::vector<std::string>& names);

/// The exercise that a key names. Throws Error, naming the line, unless there is exactly one.
const course::Exercise& named_exercise(const course::Course& course, const course::Table& entry,
                                       std::string_view key);

/// The text of a file that gives these settings, as far as they bear on one answer.
std::string settings_text(const Settings& settings);

}  // namespace warpschool::classroom
