#include "classroom/intake/people.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "classroom/intake/intake.hpp"
#include "classroom/intake/names.hpp"

namespace warpschool::classroom {
namespace {

void copy_work(const Student& from, Student& to) {
    to.submission = from.submission;
    to.answers = from.answers;
    to.strays = from.strays;
    to.submitted = from.submitted;
    to.late = from.late;
    to.has_extension |= from.has_extension;
    if (!to.extended_until) to.extended_until = from.extended_until;
}

bool has_begun(const Student& student) {
    return std::ranges::any_of(student.answers, [](const HandedIn& answer) {
        return answer.exists() && !answer.is_skeleton;
    });
}

bool has_same_answers(const Student& one, const Student& other) {
    return std::ranges::equal(one.answers, other.answers, {}, &HandedIn::hash, &HandedIn::hash);
}

std::vector<std::size_t> members_of(const Group& group, People& people, Roster& roster) {
    std::vector<std::size_t> members;
    for (const std::string& name : group.members) {
        std::vector<std::size_t> found = people.named(name);
        if (found.empty() && !roster.is_whole_class) found = {people.add(name)};
        if (found.size() != 1 || people.is_group(name)) {
            throw group.entry.error(
                "members", fmt::format("has {}, which is not the id, login or address of one "
                                       "student in the sheet",
                                       name));
        }
        Student& member = roster.students[found.front()];
        if (member.is_in_listed_group) {
            throw group.entry.error(
                "members", fmt::format("has {}, who is in {} already", name, member.group));
        }
        member.group = group.name;
        member.is_in_listed_group = true;
        members.push_back(found.front());
    }
    return members;
}

/// `authors` are those whose submissions could be the group's.
void share_work(const Group& group, const std::vector<std::size_t>& members,
                std::vector<std::size_t> authors, Roster& roster) {
    std::erase_if(authors, [&](std::size_t index) { return !roster.students[index].has_work(); });
    const auto began = [&](std::size_t index) { return has_begun(roster.students[index]); };
    if (std::ranges::any_of(authors, began)) std::erase_if(authors, std::not_fn(began));
    if (authors.empty()) return;
    // If several handed it in, the first to do so dates it.
    std::ranges::stable_sort(authors, {}, [&](std::size_t index) {
        const Student& author = roster.students[index];
        return std::pair(author.late, author.submitted.value_or(WrittenTime{}).clock);
    });
    const Student work = roster.students[authors.front()];
    const auto differs = std::ranges::find_if(authors, [&](std::size_t index) {
        return !has_same_answers(work, roster.students[index]);
    });
    for (const std::size_t index : members) {
        Student& member = roster.students[index];
        std::erase(roster.remarks, member.group_remark);
        if (member.has_another_name) member.name = member.name_in_sheet;
        if (differs != authors.end()) {
            member.notes.push_back(fmt::format(
                "{} and {} of {} handed in different work, so each member is marked on their own.",
                work.id, roster.students[*differs].id, group.name));
        } else if (member.submission != work.submission) {
            copy_work(work, member);
            member.work_from = work.id;
        }
    }
}

}  // namespace

People::People(Roster& roster) : roster_(roster) {
    const auto index_logins = [&](std::vector<std::string> logins, const Place& place) {
        for (std::string& login : logins) login = lower_case(login);
        for (const std::string& login : std::set(logins.begin(), logins.end())) {
            if (!login.empty()) by_login_.emplace(login, place);
        }
    };
    for (std::size_t index = 0; index < roster.students.size(); ++index) {
        const Student& student = roster.students[index];
        ids_.insert(student.id);
        by_id_[student.id] = index;
        if (!student.group.empty()) groups_[student.group].push_back(index);
        if (student.is_team) groups_[student.id].push_back(index);
        std::vector<std::string> logins = student.logins;
        logins.push_back(student.email);
        logins.insert(logins.end(), student.member_names.begin(), student.member_names.end());
        index_logins(logins, {index});
        for (const Member& member : student.members) {
            logins = member.logins;
            logins.insert(logins.end(), {member.id, member.label});
            index_logins(logins, {index, member.row});
        }
    }
    for (const Student& student : roster.students) {
        if (student.is_team && !ids_.contains(student.name))
            team_ids_.emplace(student.name, student.id);
    }
}

const std::string& People::group_meant(const std::string& name) const {
    return !groups_.contains(name) && team_ids_.count(name) == 1 ? team_ids_.find(name)->second
                                                                 : name;
}

void People::take_out_members_with_extensions() {
    for (std::size_t group = 0; group < roster_.students.size(); ++group) {
        for (const Member& member : std::vector(roster_.students[group].members)) {
            if (member.has_extension) take_out(group, member.row);
        }
    }
}

std::vector<std::size_t> People::named(const std::string& name) {
    if (is_group(name)) return groups_.at(group_meant(name));
    if (by_id_.contains(name)) return {by_id_.at(name)};
    if (by_login_.count(lower_case(name)) != 1) return {};
    const Place place = by_login_.find(lower_case(name))->second;
    return {place.member ? take_out(place.student, *place.member) : place.student};
}

std::size_t People::add(const std::string& id) {
    const std::string own_id = unused_id(one_line(id), ids_);
    roster_.students.push_back(
        {.id = own_id,
         .name = own_id,
         .answers = std::vector<HandedIn>(roster_.students.front().answers.size())});
    return by_id_[own_id] = roster_.students.size() - 1;
}

std::size_t People::take_out(std::size_t group, std::size_t row) {
    if (taken_out_.contains(row)) return taken_out_.at(row);
    Student& whole = roster_.students[group];
    const auto member = std::ranges::find(whole.members, row, &Member::row);
    Student own = whole;
    own.id = unused_id(ids_.contains(member->id) ? one_line(member->label) : member->id, ids_);
    own.name = member->name.empty() ? member->label : member->name;
    own.logins = member->logins;
    own.member_names = {member->id, member->label};
    own.written_id = own.written_name = own.upload = "";
    own.members.clear();
    if (!own.late_by) own.late = member->late;
    own.has_extension = member->has_extension;
    own.extended_until = member->extended_until;
    own.is_team = false;
    own.rows = {row};
    own.group = own.work_from = whole.id;
    whole.members.erase(member);
    whole.has_members_apart = true;
    std::erase(whole.rows, row);
    if (std::ranges::none_of(whole.members, &Member::has_extension)) {
        whole.has_extension = false;
        whole.extended_until.reset();
    }

    const std::size_t index = roster_.students.size();
    groups_[own.group].push_back(index);
    by_id_[own.id] = taken_out_[row] = index;
    roster_.students.push_back(std::move(own));
    return index;
}

std::vector<course::Table> own_entries_first(std::vector<course::Table> entries,
                                             const People& people) {
    std::ranges::stable_partition(entries, [&](const course::Table& entry) {
        return !people.is_group(entry.text_or_bare("student"));
    });
    return entries;
}

void share_group_work(const Settings& settings, Roster& roster) {
    if (settings.groups.empty()) return;
    People people(roster);
    std::set<std::string> dissolved;
    for (const Group& group : settings.groups) {
        const std::vector<std::size_t> members = members_of(group, people, roster);
        std::vector<std::size_t> authors = members;
        // A folder may have the group's name.
        for (const std::size_t index :
             people.is_group(group.name) ? std::vector<std::size_t>() : people.named(group.name)) {
            const Student& folder = roster.students[index];
            if (folder.is_in_listed_group || !folder.rows.empty())
                throw group.entry.error("name", "is a student's id too; call the group otherwise");
            authors.insert(authors.begin(), index);
            std::erase(roster.remarks, folder.group_remark);
        }
        share_work(group, members, authors, roster);
        if (std::ranges::any_of(members, [&](std::size_t index) {
                return roster.students[index].work_from == group.name;
            }))
            dissolved.insert(group.name);
    }
    std::erase_if(roster.students,
                  [&](const Student& student) { return dissolved.contains(student.id); });
}

}  // namespace warpschool::classroom
