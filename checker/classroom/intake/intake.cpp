#include "classroom/intake/intake.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "classroom/intake/download.hpp"
#include "classroom/intake/submission.hpp"

namespace warpschool::classroom {
namespace {

constexpr std::size_t most_hidden_named = 200;

/// Sorts a download's files into submissions, and those into a roster.
class Sorter {
public:
    Sorter(const Download& download, const Settings& settings, const AnswerStore& store)
        : download_(download), shelves_{settings.tasks, store, loose_headers_.path()} {}

    Submission& submission_from(const Origin& origin) {
        return received_.try_emplace(origin.key, Received{origin, Submission(shelves_)})
            .first->second.submission;
    }

    void take(const ArchiveEntry& entry) {
        const bool folder = entry.kind == ArchiveEntry::Kind::folder;
        if (entry.path.empty()) return;
        if (is_litter(entry.path + (folder ? "/" : ""))) return pass_over(entry);
        const std::optional<Origin> origin = download_.origin_of(entry.path, folder);
        const bool replaced = origin && download_.is_replaced(*origin);
        if (!folder && download_.is_record(entry.path)) {
            ++roster_.files.records;
            if (origin && !replaced) submission_from(*origin);
        } else if (origin && !replaced) {
            submission_from(*origin).take(entry, origin->path);
            if (!folder) received_.at(origin->key).note_upload(entry.path);
        } else if (!folder && !origin && is_hidden(entry.path.substr(entry.path.rfind('/') + 1))) {
            pass_over(entry);
        } else if (!folder) {
            ++roster_.files.nobodys;
            roster_.strays.push_back(entry.path);
            if (replaced) retried_.insert(origin->key);
        }
    }

    Roster finish() {
        for (const auto& [key, record] : download_.records()) {
            if (received_.contains(key) || record.authors.empty()) continue;
            submission_from({.key = key});
            roster_.remarks.push_back(
                fmt::format("{} is listed, but the download has none of its files.", key));
        }
        for (const auto& [key, received] : received_) add_authors(received);
        return std::move(roster_);
    }

private:
    struct Received {
        Origin origin;
        Submission submission;
        std::string upload;

        /// Keeps the first that can carry feedback back, or else the first of all.
        void note_upload(const std::string& path) {
            const auto is_fit = [](const std::string& name) {
                return lower_case(name).ends_with(".cu") || lower_case(name).ends_with(".zip");
            };
            if (upload.empty() || (is_fit(path) && !is_fit(upload))) upload = path;
        }
    };

    /// A tool's folder is not entered unless it is in an archive, so it may count as one file.
    void pass_over(const ArchiveEntry& entry) {
        if (entry.kind == ArchiveEntry::Kind::folder && entry.in_archive) return;
        ++roster_.files.hidden;
        if (roster_.hidden.size() < most_hidden_named) roster_.hidden.push_back(entry.path);
    }

    void add_authors(const Received& received) {
        const std::string& key = received.origin.key;
        const std::size_t not_used = roster_.files.not_used;
        const SubmittedWork work = received.submission.finish(roster_.files);
        for (const std::string& path : work.hidden) {
            if (roster_.hidden.size() < most_hidden_named) roster_.hidden.push_back(path);
        }
        const bool has_work = std::ranges::any_of(work.answers, &HandedIn::exists);
        if (roster_.system == &own_folders && is_hidden(key) && !has_work) {
            // A folder such as .github is no student's.
            for (const std::string& path : work.strays) roster_.strays.push_back(key + "/" + path);
            roster_.files.nobodys += std::exchange(roster_.files.not_used, not_used) - not_used;
            return;
        }
        for (Student& student : download_.authors(received.origin)) {
            const std::string id =
                student.written_id.empty() ? student.written_name : student.written_id;
            student.id = unused_id(id, ids_);
            if (student.name.empty())
                student.name = student.written_name.empty() ? id : student.written_name;
            if (student.id != id)
                student.notes.push_back(fmt::format("Another submission has the id {} too.", id));
            if (retried_.contains(key) &&
                std::ranges::any_of(work.answers,
                                    [](const HandedIn& answer) { return answer.hash.empty(); }))
                student.notes.emplace_back(
                    "Only the last attempt is graded. An earlier one has other files.");
            student.submission = key.empty() ? student.id : key;
            student.upload = received.upload;
            student.answers = work.answers;
            student.strays = work.strays;
            roster_.students.push_back(std::move(student));
        }
    }

    const Download& download_;
    TempDir loose_headers_;
    Shelves shelves_;
    Roster roster_{.system = &download_.system()};
    std::map<std::string, Received> received_;
    /// The keys of submissions that had an earlier attempt.
    std::set<std::string> retried_;
    std::set<std::string> ids_;
};

}  // namespace

Roster take_in(const fs::path& input, bool is_one_students, const Settings& settings,
               const AnswerStore& store, const Sheet* sheet) {
    try {
        const Download download(input, is_one_students, sheet);
        Sorter sorter(download, settings, store);
        if (is_one_students) sorter.submission_from(download.origin_of("", true).value());
        walk(input, [&](const ArchiveEntry& entry) { sorter.take(entry); });
        Roster roster = sorter.finish();
        if (!roster.students.empty()) return roster;
    } catch (const Unreadable& error) {
        throw Error(fmt::format("cannot read {}: {}", input.string(), error.what()));
    }
    throw Error(fmt::format(
        "there are no submissions in {}. It should hold a folder for each student, or be a "
        "download from Moodle, Canvas, Blackboard or Gradescope.",
        input.string()));
}

std::string unused_id(const std::string& id, std::set<std::string>& ids) {
    std::string unused = id;
    for (int copy = 2; !ids.insert(unused).second; ++copy)
        unused = fmt::format("{} ({})", id, copy);
    return unused;
}

std::string summary_of(const FileCounts& files) {
    std::vector<std::string> parts;
    std::size_t total = 0;
    for (const auto& [count, fate] : {std::pair{files.graded, "taken as answers or their headers"},
                                      {files.not_used, "not used"},
                                      {files.spare_copies, "repeated or untouched"},
                                      {files.refused, "refused"},
                                      {files.nobodys, "in no student's latest submission"},
                                      {files.records, "read as receipts or metadata"},
                                      {files.hidden, "hidden"}}) {
        total += count;
        if (count > 0) parts.push_back(fmt::format("{} {}", count, fate));
    }
    return fmt::format("The download has {}{}{}.", counted(total, "file"), total > 0 ? ": " : "",
                       joined(parts, ", "));
}

}  // namespace warpschool::classroom
