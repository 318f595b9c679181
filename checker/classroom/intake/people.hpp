#pragma once

// Whom the instructor means by an id in the settings or the overrides, and who shares whose work.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "classroom/roster.hpp"
#include "classroom/settings.hpp"

namespace warpschool::classroom {

class People {
public:
    explicit People(Roster& roster);

    /// Whether the name stands for all of a group.
    [[nodiscard]] bool is_group(const std::string& name) const {
        return groups_.contains(group_meant(name));
    }
    /// Indexes of Roster::students: those of a group, or the one with this id, login or address.
    /// A member of a group that has one mark becomes a student of their own, with the same work.
    std::vector<std::size_t> named(const std::string& name);
    /// Adds a student who handed nothing in, and gives their index.
    std::size_t add(const std::string& id);
    /// Makes a student of each member to whom the course system has granted an extension.
    void take_out_members_with_extensions();

private:
    struct Place {
        std::size_t student = 0;
        /// For a member of that student, their row of the sheet.
        std::optional<std::size_t> member;
    };

    /// The id of a group that the download has under this name, or else the name.
    [[nodiscard]] const std::string& group_meant(const std::string& name) const;
    std::size_t take_out(std::size_t group, std::size_t row);

    Roster& roster_;
    std::set<std::string> ids_;
    std::map<std::string, std::size_t> by_id_;
    /// In lower case. One that several have means nobody.
    std::multimap<std::string, Place> by_login_;
    std::map<std::string, std::vector<std::size_t>> groups_;
    std::multimap<std::string, std::string> team_ids_;
    std::map<std::size_t, std::size_t> taken_out_;
};

/// The entries with one student's before those for a group, which give way to them.
std::vector<course::Table> own_entries_first(std::vector<course::Table> entries,
                                             const People& people);

/// Gives each member of the settings' groups the work that one of them handed in. Throws Error,
/// naming the line, for a member who is not in the sheet or is in two groups.
void share_group_work(const Settings& settings, Roster& roster);

}  // namespace warpschool::classroom
