#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "classroom/class_page.hpp"
#include "classroom/confine.hpp"
#include "classroom/download.hpp"
#include "classroom/grades_json.hpp"
#include "classroom/intake.hpp"
#include "classroom/reports.hpp"
#include "classroom/sheet.hpp"
#include "classroom/slurm.hpp"
#include "cli/classroom.hpp"
#include "cli/context.hpp"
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

/// Makes the folders that only the instructor may read, and holds them against a second run.
Descriptor claim(const fs::path& out, const fs::path& state, bool shared) {
    for (const fs::path& folder : {out, state}) {
        if (fs::create_directories(folder)) fs::permissions(folder, fs::perms::owner_all);
    }
    Descriptor lock(open((state / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (flock(lock.get(), (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw Error(fmt::format("another `grade` is writing to {}", out.string()));
    return lock;
}

void say_some(const std::vector<std::string>& lines, std::string_view rest_are_in) {
    constexpr std::size_t most = 10;
    for (std::size_t i = 0; i < std::min(lines.size(), most); ++i)
        say(wrapped(printable(lines[i]), 2, 100));
    if (lines.size() > most)
        say(fmt::format("  And {} more, in {}.\n", lines.size() - most, rest_are_in));
}

/// Work that was not graded, or that may be missing only because of its name.
bool needs_a_look(const Row& row) {
    return std::any_of(row.outcomes.begin(), row.outcomes.end(), [&](const auto& outcome) {
        return outcome.mark.standing == Standing::not_graded ||
               (outcome.mark.standing == Standing::missing && !row.student->strays.empty());
    });
}

/// One run of `grade`.
class ClassRun {
public:
    ClassRun(const course::Course& course, const ClassroomOptions& options)
        : course_(course),
          options_(options),
          settings_(load_settings(course, options.settings, options.names)) {
        if (!options.sheet.empty()) sheet_.emplace(options.sheet, options.column);
        roster_ = take_in(
            options.input, !options.gradescope.empty(), settings_,
            [&](const Task& task, const std::string& bytes) { return marker_.keep(task, bytes); });
        if (sheet_) sheet_->match(roster_);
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
        lock_.close();
        say(wrapped(printable(submit_to_slurm(batch)), 0, 100));
    }

    void grade() const {
        const runner::Sandbox sandbox = make_sandbox(walls(), device_, settings_);
        prove_sandbox(sandbox, secrets());
        const std::vector<Job> all = jobs_of(roster_);
        std::vector<Job> jobs;
        for (std::size_t i = options_.part; i < all.size();
             i += std::max<std::uint64_t>(options_.parts, 1))
            jobs.push_back(all[i]);
        say(fmt::format("{} ({}) and {}, under {}.\n", counted(roster_.students.size(), "student"),
                        name_of(roster_.layout), counted(jobs.size(), "different answer"),
                        description_of(sandbox.walls)));
        Progress progress;
        const bool logged = isatty(STDERR_FILENO) == 0;
        const std::size_t graded =
            marker_.grade(jobs, sandbox, [&](std::size_t done, std::size_t total) {
                const std::string text = fmt::format("[{}/{}] Grading", done, total);
                progress.show(text);
                if (logged && done % (total / 10 + 1) == 0) say_on_stderr(text + "\n");
            });
        progress.clear();
        if (graded < jobs.size())
            say(fmt::format("Kept the marks of {} from an earlier run.\n",
                            counted(jobs.size() - graded, "answer")));
    }

    int write_marks() {
        Reports reports(out_, course_, settings_, roster_, device_);
        ClassPage page(settings_);
        History history(state_ / "marks");
        std::map<Standing, std::size_t> counts;
        std::vector<std::string> notes;
        for (const Student& student : roster_.students) {
            const Row row = row_of(student, settings_, marker_, overrides_);
            reports.add(row);
            page.add(row);
            history.note(row);
            if (sheet_) sheet_->fill(row, settings_.max_mark());
            if (!options_.gradescope.empty())
                write_file(options_.gradescope, gradescope_json(row, course_));
            ++counts[row.total.standing];
            if (needs_a_look(row))
                notes.push_back(fmt::format("{}: {}. {}", student.id, row.total.text(),
                                            joined(notes_on(row), " ")));
        }
        reports.finish();
        std::vector<std::string> remarks = sheet_ ? sheet_->remarks() : std::vector<std::string>{};
        for (const std::string& stray : roster_.strays)
            remarks.push_back(stray + " is in no student's latest submission.");
        write_file(out_ / "class.html", page.html(remarks));
        // An earlier run's sheet would hold earlier marks.
        fs::remove(out_ / "upload.csv");
        if (sheet_) write_file(out_ / "upload.csv", sheet_->bytes());

        say(fmt::format("{} graded, {} missing, {} not graded.\n", counts[Standing::graded],
                        counts[Standing::missing], counts[Standing::not_graded]));
        say_some(notes, "grades.csv");
        say_some(remarks, "class.html");
        report_changes(history);
        say(printable(fmt::format("The marks are in {}: start with class.html.\n", out_.string())));
        if (sheet_)
            say(printable(fmt::format("upload.csv is your sheet with \"{}\" filled in.\n",
                                      sheet_->heading())));
        return counts[Standing::not_graded] == 0 ? exit_passed : exit_trouble;
    }

private:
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
        std::set<fs::path> paths{options_.input, out_, state_, settings_.file, options_.sheet};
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

    void report_changes(History& history) const {
        for (const std::string& id : history.gone()) fs::remove(out_ / feedback_path(id));
        const std::vector<std::string> changes = history.finish();
        write_file(out_ / "changes.txt", changes.empty() ? "" : joined(changes, "\n") + "\n");
        if (changes.empty()) return;
        say(fmt::format("{} since the last run:\n", counted(changes.size(), "change")));
        say_some(changes, "changes.txt");
    }

    const course::Course& course_;
    const ClassroomOptions& options_;
    const Settings settings_;
    const Device device_ = options_.named_device.value_or(Device::sim);
    const fs::path out_ = options_.out, state_ = out_ / ".state";
    Descriptor lock_ = claim(out_, state_, options_.parts != 0);
    const Marker marker_{state_, settings_, device_, !options_.no_sandbox};
    std::optional<Sheet> sheet_;
    Roster roster_;
    Overrides overrides_;
};

}  // namespace

int grade(Context& context, const ClassroomOptions& options) {
    refuse_misuse(options);
    ClassRun run(context.course(), options);
    if (options.slurm) {
        run.submit();
        return exit_passed;
    }
    if (!options.merge) run.grade();
    return options.parts != 0 ? exit_passed : run.write_marks();
}

}  // namespace warpschool::cli
