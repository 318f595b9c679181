#pragma once

// The names of people and of files, as downloads and sheets write them.

#include <string>
#include <string_view>

namespace warpschool::classroom {

bool all_digits(std::string_view text);

/// A path's first folder, or all of it if it has none, and what follows that.
std::string_view first_part(std::string_view path);
std::string after_first_part(std::string_view path);

/// Printable, with a space for each line break and tab.
std::string one_line(std::string_view text);

/// An id as the name of a file or folder: itself if it is plain, and otherwise with a hash.
std::string file_name_for(const std::string& id);

/// With each accent joined to its letter (NFC), as macOS does not write them, and no space round
/// it.
std::string composed(std::string_view name);

/// The letters and digits of any script in lower case, with one space between words: "zoë oneil"
/// for "Zoë_O'Neil".
std::string name_words(std::string_view name);

/// The same for "Okonjo, Amara" and "Amara Okonjo".
std::string given_name_first(const std::string& name);

/// Whether `saved` is what saving a sheet in an encoding other than Unicode may leave of `written`.
/// This confirms a match by id, and is too loose to make one.
bool is_name_after_damage(std::string_view written, std::string_view saved, bool saved_as_unicode);

}  // namespace warpschool::classroom
