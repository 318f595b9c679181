#include "classroom/intake.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "classroom/archive.hpp"
#include "classroom/download.hpp"
#include "record/codec.hpp"
#include "runner/source.hpp"
#include "runner/usage.hpp"
#include "runner/workers.hpp"

namespace warpschool::classroom {
namespace {

// For the archives of one submission together.
constexpr std::uint64_t most_bytes = 64 << 20;
constexpr std::size_t most_entries = 5000, most_folders_deep = 32, longest_path = 1024;
constexpr int most_archives_deep = 3;
/// For the process that reads one of them.
constexpr rlim_t most_seconds = 5, most_memory = 512 << 20;
/// Beyond this, stray files are only counted, and further copies of an answer not read.
constexpr std::size_t most_strays = 20, most_copies = 20;

/// Whether this is what a browser or an LMS adds to a name that it has seen before: ` (2)`, `-1`,
/// or a UUID.
bool is_copy_mark(std::string_view mark) {
    const auto only = [](std::string_view text, const char* allowed) {
        return !text.empty() && text.find_first_not_of(allowed) == std::string_view::npos;
    };
    constexpr std::size_t uuid_length = 36;
    mark = trimmed(mark);
    if (mark.starts_with('(') && mark.ends_with(')')) return only(mark, "()0123456789");
    if (!mark.starts_with('-')) return false;
    mark.remove_prefix(1);
    return only(mark, mark.size() == uuid_length ? "0123456789abcdef-" : "0123456789");
}

/// How surely a path is an exercise's answer: 0 if it is not, and more for
/// each folder that agrees with the course's.
int likeness(const std::string& path, const course::Exercise& exercise) {
    std::string name = lower_case(split(path, '/').back());
    if (name.ends_with(".cu.txt")) name.erase(name.rfind('.'));
    const std::string stem = lower_case(exercise.stem);
    if (!name.starts_with(stem) || !name.ends_with(".cu")) return 0;
    const std::string mark = name.substr(stem.size(), name.size() - stem.size() - 3);
    if (!mark.empty() && !is_copy_mark(mark)) return 0;
    const std::string rooted = "/" + path;
    const std::string folder = rooted.substr(0, rooted.rfind('/'));
    if (folder.ends_with("/lessons/" + exercise.lesson)) return 3;
    return folder.ends_with("/" + exercise.lesson) ? 2 : 1;
}

/// Whether a path has an exercise's name only because it is a lesson's example or provided file.
bool is_elsewhere_in_course(const std::string& path, const course::Exercise& exercise) {
    const std::size_t at = ("/" + path).rfind("/lessons/");
    return at != std::string::npos && fs::exists(exercise.root / path.substr(at)) &&
           exercise.root / path.substr(at) != exercise.answer();
}

struct Copy {
    /// Zero for an untouched skeleton, which gives way to any real work.
    int likeness = 0;
    Handed handed;
};

/// What has been found in a submission so far.
struct Found {
    /// For each task.
    std::vector<std::vector<Copy>> copies;
    std::vector<std::string> strays;
    std::uint64_t stray_count = 0, entries = 0, bytes = 0;
    std::string refusal;
};

void fields(auto& io, wire::Is<Copy> auto& v) {
    io(v.likeness, v.handed.file, v.handed.hash);
}
void fields(auto& io, wire::Is<Found> auto& v) {
    io(v.copies, v.strays, v.stray_count, v.entries, v.bytes, v.refusal);
}

void limit_this_process() {
    runner::set_limit(RLIMIT_CPU, most_seconds);
    runner::set_limit(RLIMIT_DATA, most_memory);
    runner::set_limit(RLIMIT_CORE, 0);
}

/// The files of one submission, as they arrive.
class Submission {
public:
    Submission(const Settings& settings, const Keep& keep)
        : tasks_(settings.tasks),
          keep_(keep),
          found_{.copies = std::vector<std::vector<Copy>>(tasks_.size())} {}

    void take(const Entry& entry, const std::string& path) {
        if (!found_.refusal.empty()) return;
        try {
            take(entry, path, 0, entry.path);
        } catch (const Refusal& refusal) {
            found_.refusal = refusal.why;
        }
    }

    void fill(Student& student) const {
        student.strays = found_.strays;
        if (found_.stray_count > most_strays)
            student.strays.push_back(fmt::format("and {} more", found_.stray_count - most_strays));
        for (const std::vector<Copy>& copies : found_.copies)
            student.answers.push_back(best_of(copies, student));
    }

private:
    struct Refusal {
        std::string why;
    };

    Handed best_of(std::vector<Copy> copies, Student& student) const {
        if (!found_.refusal.empty())
            return {.problem = "The submission was refused: " + found_.refusal + "."};
        if (copies.empty()) return {};
        std::stable_sort(copies.begin(), copies.end(),
                         [](const Copy& a, const Copy& b) { return a.likeness > b.likeness; });
        const Copy& best = copies.front();
        for (const Copy& other : copies) {
            if (other.handed.hash == best.handed.hash || other.likeness == 0) continue;
            if (other.likeness == best.likeness) {
                return {.problem = fmt::format("{} and {} differ, and either could be the answer.",
                                               best.handed.file, other.handed.file)};
            }
            student.strays.push_back(other.handed.file);
        }
        return best.handed;
    }

    /// `place` is the entry's path through every archive around it.
    void hold_to_rules(const Entry& entry, const std::string& place) {
        const std::vector<std::string_view> parts = split(entry.path, '/');
        if (parts.size() > most_folders_deep || entry.path.size() > longest_path)
            throw Refusal{"a path in an archive is too deep or too long"};
        if (entry.path.starts_with('/') || std::count(parts.begin(), parts.end(), "..") > 0 ||
            (parts[0].size() == 2 && parts[0][1] == ':'))
            throw Refusal{fmt::format("the path {} leads out of its archive", entry.path)};
        if (entry.kind == Entry::Kind::link_or_device)
            throw Refusal{fmt::format("{} is a link or a device", entry.path)};
        if (++found_.entries > most_entries)
            throw Refusal{fmt::format("it holds more than {} files", most_entries)};
        if (entry.kind == Entry::Kind::file &&
            !seen_.insert(std::hash<std::string>{}(place)).second)
            throw Refusal{fmt::format("{} is in its archive twice", entry.path)};
        spend(entry.size);
    }

    void spend(std::uint64_t bytes) {
        if (bytes > most_bytes - found_.bytes)
            throw Refusal{fmt::format("it unpacks to more than {} MB", most_bytes >> 20)};
        found_.bytes += bytes;
    }

    std::string contents(const Entry& entry, const std::string& path, std::size_t most) {
        try {
            std::string bytes = entry.read(most);
            // An archive may understate a size, and a folder states none.
            spend(bytes.size() - std::min<std::uint64_t>(entry.size, bytes.size()));
            return bytes;
        } catch (const Unreadable&) {
            throw Refusal{fmt::format("{} is damaged, encrypted or unreadable", path)};
        }
    }

    void take(const Entry& entry, const std::string& path, int depth, const std::string& place) {
        if (entry.in_archive) hold_to_rules(entry, place);
        if (entry.kind == Entry::Kind::unreadable) throw Refusal{"a folder in it cannot be read"};
        if (entry.kind == Entry::Kind::folder || is_litter(path)) return;
        const std::optional<std::size_t> task = task_for(path);
        if (!task && archive_ending(path) == 0) {
            if (++found_.stray_count <= most_strays) found_.strays.push_back(path);
        } else if (entry.kind != Entry::Kind::file) {
            throw Refusal{fmt::format("{} is a link or a device", path)};
        } else if (task) {
            take_answer(*task, path, contents(entry, path, runner::largest_source + 1));
        } else if (depth == 0) {
            take_archive_apart(path, contents(entry, path, most_bytes + 1), place);
        } else {
            take_archive(path, contents(entry, path, most_bytes + 1), depth + 1, place);
        }
    }

    /// An archive can keep libarchive busy without giving a byte, or crash it, so a process of its
    /// own reads it.
    void take_archive_apart(const std::string& path, const std::string& bytes,
                            const std::string& place) {
        const auto read = [&](std::size_t) {
            limit_this_process();
            try {
                take_archive(path, bytes, 1, place);
            } catch (const Refusal& refusal) {
                found_.refusal = refusal.why;
            } catch (const Error& error) {
                found_.refusal = error.what();
            }
            return wire::encoded(found_);
        };
        runner::in_workers(1, 1, read, [&](std::size_t, const std::optional<std::string>& result) {
            if (!result)
                throw Refusal{fmt::format("{} takes too much time or memory to read", path)};
            found_ = wire::decoded<Found>(*result);
        });
    }

    void take_archive(const std::string& path, const std::string& bytes, int depth,
                      const std::string& place) {
        if (depth > most_archives_deep)
            throw Refusal{fmt::format("it has archives more than {} deep", most_archives_deep)};
        try {
            walk_bytes(bytes, [&](const Entry& inner) {
                take(inner, path + "/" + inner.path, depth, place + "/" + inner.path);
            });
        } catch (const Unreadable& error) {
            throw Refusal{fmt::format("{} cannot be read: {}", path, error.what())};
        }
    }

    void take_answer(std::size_t index, const std::string& path, const std::string& bytes) {
        const Task& task = tasks_[index];
        if (found_.copies[index].size() == most_copies)
            throw Refusal{fmt::format("it holds {} too many times", task.exercise->file_name())};
        const bool untouched = trimmed(runner::as_plain_text(bytes)) ==
                               trimmed(runner::read_source(task.exercise->skeleton()));
        found_.copies[index].push_back(
            {untouched ? 0 : likeness(path, *task.exercise), {path, keep_(task, bytes)}});
    }

    /// Nothing if the path fits no task, or two equally well.
    [[nodiscard]] std::optional<std::size_t> task_for(const std::string& path) const {
        std::optional<std::size_t> found;
        int best = 0;
        for (std::size_t i = 0; i < tasks_.size(); ++i) {
            const int fit = likeness(path, *tasks_[i].exercise);
            if (fit == 0 || is_elsewhere_in_course(path, *tasks_[i].exercise)) continue;
            if (fit >= best) found = fit > best ? std::optional(i) : std::nullopt;
            best = std::max(best, fit);
        }
        return found;
    }

    const std::vector<Task>& tasks_;
    const Keep& keep_;
    Found found_;
    std::set<std::size_t> seen_;
};

/// Two submissions under one id cannot both go in a grade sheet, so the second gets another.
void add_student(Roster& roster, Student student, std::set<std::string>& ids) {
    const std::string id = student.id;
    for (int copy = 2; !ids.insert(student.id).second; ++copy)
        student.id = fmt::format("{} ({})", id, copy);
    roster.students.push_back(std::move(student));
}

Roster read_submissions(const fs::path& input, bool one_student, const Settings& settings,
                        const Keep& keep) {
    const Download download(input, one_student);
    Roster roster{.layout = download.layout()};
    std::map<std::string, std::pair<Origin, Submission>> submissions;
    const auto submission_from = [&](const Origin& origin) -> Submission& {
        return submissions.try_emplace(origin.key, origin, Submission(settings, keep))
            .first->second.second;
    };
    if (one_student) submission_from(download.origin_of("", true).value());
    walk(input, [&](const Entry& entry) {
        if (is_litter(entry.path) || download.is_wrapping(entry.path)) return;
        const bool folder = entry.kind == Entry::Kind::folder;
        if (const std::optional<Origin> origin = download.origin_of(entry.path, folder)) {
            submission_from(*origin).take(entry, origin->path);
        } else if (!folder) {
            roster.strays.push_back(entry.path);
        }
    });
    std::set<std::string> ids;
    for (const auto& [key, received] : submissions) {
        for (Student& student : download.authors(received.first, settings.due)) {
            received.second.fill(student);
            add_student(roster, std::move(student), ids);
        }
    }
    return roster;
}

}  // namespace

Roster take_in(const fs::path& input, bool one_student, const Settings& settings,
               const Keep& keep) {
    try {
        Roster roster = read_submissions(input, one_student, settings, keep);
        if (!roster.students.empty()) return roster;
    } catch (const Unreadable& error) {
        throw Error(fmt::format("cannot read {}: {}", input.string(), error.what()));
    }
    throw Error(fmt::format(
        "there are no submissions in {}. It should hold a folder for each student, or be a "
        "download from Moodle, Canvas, Blackboard or Gradescope.",
        input.string()));
}

}  // namespace warpschool::classroom
