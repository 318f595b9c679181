#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"
#include "record/finding.hpp"
#include "runner/compile/target.hpp"

namespace warpschool::course {

/// The heading that teaches each kind of finding and each cause, by their names. An empty one says
/// that the course does not teach it.
using Headings = std::map<std::string, std::string, std::less<>>;

struct Exercise {
    /// The folder that holds `lessons/`.
    fs::path root;
    std::string lesson, stem, title;
    int points = 0;
    std::vector<std::string> hints;
    /// Whether grading looks for races between the answer's host threads and callbacks.
    bool finds_host_races = false;
    /// Its lesson's. If there is one, only the exercise's name and files are known.
    std::string problem;
    /// These come before its lesson's.
    Headings explains;
    /// How it is built, as with nvcc's -arch, -rdc=true and -l.
    runner::Target target;
    bool links_device_code = false;
    std::vector<std::string> libraries;

    /// Those three as flags. Empty for the defaults.
    [[nodiscard]] std::string nvcc_flags() const;
    /// Whether an answer is the skeleton, but for space at its ends.
    [[nodiscard]] bool is_untouched(std::string_view answer) const;
    [[nodiscard]] std::string name() const { return lesson + "/" + stem; }
    [[nodiscard]] std::string file_name() const { return stem + ".cu"; }
    [[nodiscard]] fs::path lesson_dir() const { return root / "lessons" / lesson; }
    /// The file that the learner edits.
    [[nodiscard]] fs::path answer() const { return lesson_dir() / file_name(); }
    /// That file as it was handed out.
    [[nodiscard]] fs::path skeleton() const {
        return lesson_dir() / "checks" / (stem + ".skeleton");
    }
    [[nodiscard]] fs::path main() const { return lesson_dir() / "checks" / (stem + "_main.cu"); }
    [[nodiscard]] fs::path checks() const { return lesson_dir() / "checks" / (stem + ".cpp"); }
    [[nodiscard]] fs::path solution() const { return root / "solutions" / lesson / file_name(); }
    [[nodiscard]] fs::path catalogue() const {
        return root / "solutions" / lesson / "answers" / (stem + ".toml");
    }
    [[nodiscard]] fs::path card_times() const { return catalogue().replace_extension(".measured"); }
};

struct Lesson {
    std::string name, title;
    Headings explains;
    std::vector<Exercise> exercises;
    /// Why its manifest cannot be used, with the file, line and key; or else empty.
    std::string problem;
};

/// A heading in a lesson's text.
struct Reading {
    std::string lesson, section;
};

struct Course {
    fs::path root;
    std::vector<Lesson> lessons;

    [[nodiscard]] std::vector<const Exercise*> exercises() const;
    /// The exercises that these names stand for, in course order; all of them if there is no name.
    /// A name is a lesson, an exercise, its file, or enough of one: `03`, `chunks`. Throws Error,
    /// with a suggestion, for one that is unknown or ambiguous.
    [[nodiscard]] std::vector<const Exercise*> select(const std::vector<std::string>& names) const;
    /// Like select, for a name that must stand for one exercise.
    [[nodiscard]] const Exercise& exercise(const std::string& name) const;
    /// Where to read about a kind of finding or a cause: where the exercise of this name or its
    /// lesson says, or else in the first lesson that teaches it.
    [[nodiscard]] std::optional<Reading> reading_on(FindingKind kind,
                                                    const std::string& exercise = {}) const;
    [[nodiscard]] std::optional<Reading> reading_on(CauseKind cause,
                                                    const std::string& exercise = {}) const;
    /// By its cause if the course mentions that, and otherwise by its kind.
    [[nodiscard]] std::optional<Reading> reading_on(const Finding& finding,
                                                    const std::string& exercise = {}) const;
};

/// Reads the manifests under `root`. A mistake in one becomes that lesson's `problem`. Throws Error
/// if it is no course. One that has no lessons yet is known by its `lessons/harness.h`.
Course load_course(const fs::path& root);

/// Throws the `problem` of a lesson or an exercise, if it has one.
void require_undamaged(const auto& part) {
    if (!part.problem.empty()) throw Error(part.problem);
}

/// The nearest folder, from `start` upwards, that holds a course.
std::optional<fs::path> find_course_root(const fs::path& start);

/// Whether a stem or a lesson's name is made only of what is safe in a path and a command.
bool is_plain_name(const std::string& name);

}  // namespace warpschool::course
