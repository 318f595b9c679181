#pragma once

// What every command needs: the course, the terminal, and the exit statuses.

#include <optional>
#include <string>
#include <string_view>

#include "course/course.hpp"
#include "report/terminal/feedback.hpp"

namespace warpschool::cli {

inline constexpr int exit_passed = 0;
inline constexpr int exit_failed = 1;
/// Not graded, not run, or misused.
inline constexpr int exit_trouble = 2;

class Context {
public:
    /// From --course. Otherwise it is the nearest course from the current folder upwards, or else
    /// the one that came with the checker.
    std::string course_dir;

    /// Read on first use. Throws Error if it has no lessons.
    const course::Course& course();
    const course::Course& course_even_if_empty();
    /// Whether there is neither a --course nor one round the current folder.
    [[nodiscard]] bool is_outside_a_course() const;
    /// For a command that changes the course. Throws Error outside one, so that the checker's own
    /// copy is never changed by accident.
    void require_own_folder(std::string_view command) const;
    /// For text on this descriptor: colour if it is a terminal and NO_COLOR is not set.
    report::Terminal terminal(int descriptor);

private:
    std::optional<course::Course> course_;
};

/// Whether it takes escape sequences.
bool is_terminal(int descriptor);

/// Writes at once, so that output keeps its order among processes.
void say(std::string_view text);
void say_on_stderr(std::string_view text);

/// A line on standard error that says what is being waited for, if that is a terminal.
class Progress {
public:
    Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { clear(); }

    void show(std::string_view text);
    void clear();

private:
    bool terminal_;
    bool shown_ = false;
};

}  // namespace warpschool::cli
