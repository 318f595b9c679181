#pragma once

// What `grade` wrote for one lab, read back from its grades.json.

#include <string>
#include <vector>

#include "classroom/marking/gradebook.hpp"

namespace warpschool::classroom {

struct Person {
    std::string id, name;
    /// Ids, logins and addresses that they keep from one lab to the next.
    std::vector<std::string> known_as;
};

/// The first thing that was wrong with an answer.
struct Mistake {
    std::string exercise, check, kind, cause, message;
    /// The answer as it was stored, and its lines that the feedback pointed at.
    fs::path file;
    std::vector<std::uint32_t> lines;
};

struct LabResult {
    /// One student, or all of a group that has one mark.
    std::vector<Person> people;
    Mark mark;
    /// Of those who share their work, the first has its mistakes and all of its authors.
    std::vector<Person> authors;
    std::vector<Mistake> mistakes;
};

struct Lab {
    std::string name, layout;
    double max_mark = 0;
    std::vector<LabResult> results;
};

/// Throws Error if the folder is not one that `grade` wrote.
Lab load_lab(const fs::path& folder);

}  // namespace warpschool::classroom
