#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpschool {

/// The pieces between separators. They point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Like split at '\n', but a final newline starts no further line.
std::vector<std::string_view> lines_of(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string joined(const std::vector<std::string>& pieces, std::string_view separator);
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);
/// Of ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

/// Quoted so that a POSIX shell reads it as one word, whatever it holds.
std::string shell_word(std::string_view text);

/// "1 check", "3 checks".
std::string counted(std::uint64_t count, std::string_view noun);

/// The length of the well-formed UTF-8 character that starts `text`, or 0 if there is none.
std::size_t utf8_length(std::string_view text);

/// Valid UTF-8 in which no control character but newline and tab is left to drive a terminal.
std::string printable(std::string_view text);

/// Breaks lines at spaces to fit `columns`, indents each, and ends each with a newline. Lines that
/// start with a space are laid out already and stay whole.
std::string wrapped(std::string_view text, std::size_t indent, std::size_t columns = 80);

/// The candidate that `typed` most likely misspells, or an empty string if none is close.
std::string closest(std::string_view typed, const std::vector<std::string>& candidates);

}  // namespace warpschool
