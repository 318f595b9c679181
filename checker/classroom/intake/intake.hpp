#pragma once

#include <set>
#include <string>

#include "classroom/intake/answer_store.hpp"
#include "classroom/intake/sheet.hpp"
#include "classroom/roster.hpp"
#include "classroom/settings.hpp"

namespace warpschool::classroom {

/// Finds each student's answers in a folder or an archive. A submission that breaks a rule is
/// refused, in its answers' `problem`. `sheet`, if there is one, settles names that can be read in
/// two ways. Throws Error only if the whole input is of no use.
Roster take_in(const fs::path& input, bool is_one_students, const Settings& settings,
               const AnswerStore& store, const Sheet* sheet = nullptr);

/// `id`, or "id (2)" if that is in `ids`, to which it is added.
std::string unused_id(const std::string& id, std::set<std::string>& ids);

/// A sentence that counts a download's files by what became of them.
std::string summary_of(const FileCounts& files);

}  // namespace warpschool::classroom
