#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "classroom/bench/examiner.hpp"
#include "classroom/intake/intake.hpp"
#include "classroom/intake/people.hpp"
#include "classroom/marking/confine.hpp"
#include "classroom/marking/lateness.hpp"
#include "classroom/marking/slurm.hpp"
#include "classroom/output/folder.hpp"
#include "classroom/output/grades_json.hpp"
#include "classroom/systems/course_system.hpp"
#include "cli/classroom.hpp"
#include "cli/context.hpp"
#include "cli/overwriting.hpp"
#include "cli/write_marks.hpp"
#include "runner/process/workers.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::cli {
namespace {

using namespace classroom;
using runner::Walls;

void refuse_misuse(const ClassroomOptions& options) {
    if (options.no_sandbox && !options.sandbox.empty())
        throw Error("--sandbox and --no-sandbox contradict each other");
    if (options.sheet.empty() && !options.column.empty()) throw Error("--column needs --sheet");
    if (!options.slurm && !options.sbatch_options.empty() && options.parts == 0 && !options.merge)
        throw Error("--sbatch needs --slurm");
    if (options.slurm && (options.parts != 0 || options.merge))
        throw Error("--slurm chooses --parts and runs --merge by itself");
    if (options.part >= std::max<std::uint64_t>(options.parts, 1))
        throw Error("--part must be less than --parts");
    if (!fs::exists(options.input))
        throw Error(fmt::format("there is no file or folder {}", options.input));
    const fs::path within = fs::weakly_canonical(fs::absolute(options.out))
                                .lexically_relative(fs::canonical(options.input));
    if (*within.begin() != "..") throw Error("--out must lie outside the folder of submissions");
}

void protect_inputs(const course::Course& course, const ClassroomOptions& options) {
    Paths inputs = answers_in(course);
    inputs.insert(inputs.end(), {options.input, options.sheet, options.settings});
    refuse_to_overwrite("--gradescope", options.gradescope, inputs);
    for (const char* name : written_files)
        refuse_to_overwrite("--out", fs::path(options.out) / name, inputs);
}

/// One run of `grade`.
class ClassRun {
public:
    ClassRun(const course::Course& course, const ClassroomOptions& options)
        : course_(course),
          options_(options),
          settings_(load_settings(course, options.settings, options.names)) {
        for (const Task& task : settings_.tasks) {
            if (task.speed && device_ == Device::gpu)
                throw task.speed->entry.error("speed",
                                              "needs the simulated device, which models the time");
        }
        std::optional<Sheet> sheet;
        if (!options.sheet.empty()) sheet = load_sheet(options.sheet, options.column);
        roster_ = take_in(options.input, !options.gradescope.empty(), settings_, marker_.answers(),
                          sheet ? &*sheet : nullptr);
        if (sheet) upload_.emplace(std::move(*sheet), roster_);
        share_group_work(settings_, roster_);
        apply_exceptions(settings_, roster_);
        if (settings_.due)
            deadline_remarks_ = apply_deadline(*settings_.due, roster_, settings_.late);
        overrides_ = load_overrides(out_ / "overrides.toml", course, settings_, roster_);
    }

    void submit() {
        Batch batch{.command = {fs::read_symlink("/proc/self/exe")},
                    .answers = jobs_of(roster_).size(),
                    .gpu = device_ == Device::gpu,
                    .options = options_.sbatch_options,
                    .folder = fs::absolute(out_ / "slurm")};
        std::remove_copy(options_.words.begin(), options_.words.end(),
                         std::back_inserter(batch.command), "--slurm");
        out_.release();
        say(wrapped(printable(submit_to_slurm(batch)), 0, 100));
    }

    void grade() const {
        const runner::Sandbox sandbox = make_sandbox(walls(), device_, settings_);
        prove_sandbox(sandbox, secrets());
        write_results(true);
        const std::vector<AnswerJob> all = jobs_of(roster_);
        std::vector<AnswerJob> jobs;
        for (std::size_t i = options_.part; i < all.size();
             i += std::max<std::uint64_t>(options_.parts, 1))
            jobs.push_back(all[i]);
        say(fmt::format("{} ({}) and {}, under {}.\n", counted(roster_.students.size(), "student"),
                        roster_.system->name, counted(jobs.size(), "different answer"),
                        description_of(sandbox.walls)));
        Progress progress;
        const bool logged = isatty(STDERR_FILENO) == 0;
        const std::size_t graded =
            marker_.grade(jobs, sandbox, [&](std::size_t done, std::size_t total) {
                const std::string text = fmt::format("[{}/{}] Grading", done, total);
                progress.show(text);
                write_results(true);
                if (logged && done % (total / 10 + 1) == 0) say_on_stderr(text + "\n");
            });
        progress.clear();
        if (graded < jobs.size())
            say(fmt::format("Kept the marks of {} from an earlier run.\n",
                            counted(jobs.size() - graded, "answer")));
        if (!settings_.bench_questions) return;
        examiner_.prepare(jobs, sandbox, [&](std::size_t done, std::size_t total) {
            progress.show(fmt::format("[{}/{}] Making questions", done, total));
        });
    }

    /// Gradescope gives 0 to an autograder that it has to stop, whatever that has written. So a
    /// process of its own grades, and is ended with a tenth of the time to spare.
    void grade_in_time() {
        const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - started_;
        const double seconds = 0.9 * 60 * settings_.gradescope_minutes - spent.count();
        const auto work = [&](std::size_t) -> std::string {
            alarm(static_cast<unsigned>(std::max(1.0, std::floor(seconds))));
            try {
                grade();
            } catch (const std::exception& error) {
                return error.what();
            }
            return {};
        };
        runner::in_workers(1, 1, work, [&](std::size_t, const std::optional<std::string>& trouble) {
            if (trouble && !trouble->empty()) throw Error(*trouble);
            const std::chrono::duration<double> now = std::chrono::steady_clock::now() - started_;
            out_of_time_ = !trouble && now.count() + 1 >= spent.count() + seconds;
        });
    }

    int finish() {
        write_results(out_of_time_);
        return write_marks({course_, settings_, device_, out_, marker_, examiner_, roster_,
                            overrides_, upload_ ? &*upload_ : nullptr, deadline_remarks_});
    }

private:
    /// For Gradescope, with the answers that have no verdict yet as not graded.
    void write_results(bool out_of_time) const {
        if (options_.gradescope.empty()) return;
        const StudentMarks marks =
            marks_of(roster_.students.front(), settings_, marker_, overrides_);
        write_file(options_.gradescope, gradescope_json(marks, course_, out_of_time));
    }

    [[nodiscard]] Walls walls() const {
        if (options_.no_sandbox) return Walls::none;
        if (options_.sandbox == "user" && geteuid() != 0) throw Error("--sandbox user needs root");
        if (!options_.sandbox.empty())
            return options_.sandbox == "user" ? Walls::user : Walls::landlock;
        if (best_walls() != Walls::none) return best_walls();
        throw Error(
            "cannot confine submissions: this kernel has no Landlock (Linux 5.13 and later), and a "
            "separate user needs root. If you trust every submission, use --no-sandbox.");
    }

    [[nodiscard]] std::vector<fs::path> secrets() const {
        std::set<fs::path> paths{options_.input, out_.path(), out_.state(), settings_.file,
                                 options_.sheet};
        for (const Task& task : settings_.tasks) {
            paths.insert(task.hidden_checks);
            // The checker's own copy of the course may have the same solution.
            for (const fs::path& root : {course_.root, runner::toolchain().course_dir}) {
                const fs::path solution =
                    root / task.exercise->solution().lexically_relative(course_.root);
                std::error_code unreadable;
                if (fs::exists(solution, unreadable))
                    paths.insert({solution, root / "solutions", root / ".git"});
            }
        }
        paths.erase(fs::path());
        return {paths.begin(), paths.end()};
    }

    const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    const course::Course& course_;
    const ClassroomOptions& options_;
    const Settings settings_;
    const Device device_ = options_.named_device.value_or(Device::sim);
    OutputFolder out_{options_.out, options_.parts != 0};
    const Marker marker_{out_.state(), settings_, device_, !options_.no_sandbox};
    const Examiner examiner_{out_.state() / "questions", settings_, marker_};
    std::optional<Upload> upload_;
    Roster roster_;
    Overrides overrides_;
    std::vector<std::string> deadline_remarks_;
    bool out_of_time_ = false;
};

}  // namespace

int grade(Context& context, const ClassroomOptions& options) {
    refuse_misuse(options);
    protect_inputs(context.course(), options);
    ClassRun run(context.course(), options);
    if (options.slurm) {
        run.submit();
        return exit_passed;
    }
    if (!options.merge) options.gradescope.empty() ? run.grade() : run.grade_in_time();
    return options.parts != 0 ? exit_passed : run.finish();
}

}  // namespace warpschool::cli
