#include "classroom/intake/choosing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/encoding.hpp"
#include "classroom/intake/file_names.hpp"

namespace warpschool::classroom {
namespace {

/// Two files that could each be meant.
struct Rivals {
    std::string first, second;
};

/// The header that an answer in `folder` means by `wanted`. A course system may have renamed it or
/// lost its folder, so failing that very path it is the nearest file of that name.
const Candidate* header_for(const std::vector<Candidate>& headers, const fs::path& folder,
                            const fs::path& wanted) {
    const Candidate *best = nullptr, *rival = nullptr;
    int best_fit = 0;
    for (const Candidate& header : headers) {
        if (!has_file_name(header.path, wanted.filename())) continue;
        const fs::path path = header.path, meant = folder / wanted;
        const int fit = path == meant ? 3 : path.parent_path() == meant.parent_path() ? 2 : 1;
        if (fit == best_fit && header.hash != best->hash) rival = &header;
        if (fit <= best_fit) continue;
        best = &header;
        best_fit = fit;
        rival = nullptr;
    }
    if (rival != nullptr) throw Rivals{best->path, rival->path};
    return best;
}

HandedIn with_headers(const Candidate& answer, const course::Exercise& exercise,
                      const Inventory& found, const Shelves& shelves) {
    HandedIn handed{.file = answer.path, .hash = answer.hash};
    if (found.headers.empty() || answer.likeness == 0) return handed;
    const std::string bytes = read_file(shelves.answers.file(exercise, answer.hash));
    grading::Headers own;
    const auto find = [&](const std::string& wanted) -> std::optional<std::string> {
        const Candidate* header =
            header_for(found.headers, fs::path(answer.path).parent_path(), wanted);
        if (header == nullptr) return std::nullopt;
        handed.headers.push_back(header->path);
        return as_plain_text(own[wanted] = read_file(shelves.headers / header->hash));
    };
    try {
        grading::included_headers(exercise, as_plain_text(bytes), find);
    } catch (const Rivals& rivals) {
        return {.problem = fmt::format(
                    "{} and {} differ, and either could be the header that {} includes.",
                    rivals.first, rivals.second, answer.path)};
    } catch (const Error&) {
        // There are too many. One more than the limit is stored, so it fails as it does in `check`.
        handed.headers.pop_back();
    }
    handed.hash = shelves.answers.keep(exercise, bytes, own);
    return handed;
}

}  // namespace

SubmittedWork choose_answers(const Inventory& found, const Shelves& shelves, FileCounts& counts) {
    SubmittedWork work{.strays = found.strays, .hidden = found.hidden};
    std::size_t unused = found.stray_count;
    const auto leave_out = [&](const Candidate& file, bool always_named) {
        ++unused;
        if (always_named || work.strays.size() < most_files_named) work.strays.push_back(file.path);
    };
    std::set<std::string> included;
    for (std::size_t task = 0; task < found.copies.size(); ++task) {
        HandedIn& handed = work.answers.emplace_back();
        const std::vector<Candidate>& copies = found.copies[task];
        if (copies.empty()) continue;
        const Candidate& best = *std::ranges::max_element(copies, {}, &Candidate::likeness);
        const auto rival = std::ranges::find_if(copies, [&](const Candidate& other) {
            return other.likeness == best.likeness && other.likeness > 0 && other.hash != best.hash;
        });
        if (rival == copies.end()) {
            handed = with_headers(best, *shelves.tasks[task].exercise, found, shelves);
            handed.is_skeleton = best.likeness == 0;
        } else {
            handed.problem = fmt::format("{} and {} differ, and either could be the answer.",
                                         best.path, rival->path);
        }
        included.insert(handed.headers.begin(), handed.headers.end());
        for (const Candidate& copy : copies) {
            if (!handed.problem.empty()) {
                ++counts.refused;
            } else if (&copy == &best) {
                ++counts.graded;
            } else if (copy.hash == best.hash || copy.likeness == 0) {
                ++counts.spare_copies;
            } else {
                leave_out(copy, true);
            }
        }
    }
    for (const Candidate& header : found.headers) {
        if (included.contains(header.path)) {
            ++counts.graded;
        } else {
            leave_out(header, false);
        }
    }
    if (unused > work.strays.size())
        work.strays.push_back(fmt::format("and {} more", unused - work.strays.size()));
    counts.not_used += unused;
    counts.hidden += found.hidden_count;
    return work;
}

}  // namespace warpschool::classroom
