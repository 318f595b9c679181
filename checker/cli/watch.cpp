#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/keyboard.hpp"
#include "cli/learning.hpp"
#include "grading/own_headers.hpp"

namespace warpschool::cli {
namespace {

constexpr int glance_milliseconds = 100;
constexpr char end_of_input = 4;  // Ctrl-D.

/// The file is read, not watched: that sees a save by renaming, and works on WSL and NFS, where
/// the kernel is not told of changes.
std::string contents(const course::Exercise& exercise) {
    try {
        std::string text = runner::read_source(exercise.answer());
        const grading::IncludedHeaders headers =
            grading::included_headers(exercise, text, grading::headers_in(exercise.lesson_dir()));
        for (const auto& header : headers.own) text += header.second;
        return text;
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

class Watch {
public:
    explicit Watch(Context& context)
        : context_(context), terminal_(context.terminal(STDOUT_FILENO)) {}

    void follow(const course::Exercise* exercise) {
        while (exercise != nullptr) {
            const std::string graded = contents(*exercise);
            const grading::Marks marks = grade_answer(*exercise, {.confirm = true});
            if (marks.status == grading::Status::passed) {
                news_ += report::feedback(terminal_, marks);
                exercise = first_unsolved(context_.course(), {.skip_untouched = true});
                continue;
            }
            redraw(introduce(terminal_, *exercise, marks));
            tell_of_damage(context_.course());
            if (!await_save(*exercise, graded)) return;
        }
        redraw(finished_text(context_.course()));
    }

private:
    void redraw(const std::string& text) {
        say(is_terminal(STDOUT_FILENO) ? "\x1b[H\x1b[2J" : "\n");
        say(news_.empty() ? text : std::exchange(news_, "") + "\n" + text);
    }

    void prompt() const {
        say(fmt::format(
            "\nSave the file to grade it again.   {} hint   {} step   {} list   {} quit\n",
            terminal_.style.bold("[h]"), terminal_.style.bold("[s]"), terminal_.style.bold("[l]"),
            terminal_.style.bold("[q]")));
    }

    void step_through(const course::Exercise& exercise) const {
        StepOptions options;
        options.files = {exercise.name()};
        options.count = 8;
        options.html = context_.course().root / "steps.html";
        try {
            step(context_, options);
        } catch (const Error& error) {
            say(wrapped(error.what(), 0));
        }
    }

    /// Returns false if the learner quits first.
    bool await_save(const course::Exercise& exercise, const std::string& graded) {
        prompt();
        // A save has several steps, so wait until two glances agree.
        for (std::string before = graded;;) {
            const char key = keyboard_.key(glance_milliseconds).value_or('\0');
            if (key == 'q' || key == end_of_input) return false;
            if (key == 'h' || key == 'l') {
                say("\n");
                key == 'h' ? hint(context_, exercise.name()) : list(context_);
                prompt();
            }
            if (key == 's') {
                say("\n");
                step_through(exercise);
                prompt();
            }
            const std::string now = contents(exercise);
            if (now != graded && now == before) return true;
            before = now;
        }
    }

    Context& context_;
    report::Terminal terminal_;
    Keyboard keyboard_;
    /// What passed since the screen was last drawn.
    std::string news_;
};

}  // namespace

int watch(Context& context, const std::string& name) {
    context.require_own_folder("watch");
    Watch(context).follow(exercise_meant(context.course(), name, {.skip_untouched = true}));
    return exit_passed;
}

}  // namespace warpschool::cli
