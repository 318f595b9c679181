#include "classroom/intake/names.hpp"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "course/course.hpp"

namespace warpschool::classroom {
namespace {

std::u32string characters_of(std::string_view text) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::UnicodeString joined = icu::Normalizer2::getNFCInstance(status)->normalize(
        icu::UnicodeString::fromUTF8(text), status);
    std::u32string characters;
    for (int at = 0; at < joined.length(); at = joined.moveIndex32(at, 1))
        characters += static_cast<char32_t>(joined.char32At(at));
    return characters;
}

std::string utf8_of(const std::u32string& characters) {
    icu::UnicodeString text;
    for (const char32_t c : characters) text.append(static_cast<UChar32>(c));
    std::string bytes;
    return std::string(trimmed(text.toUTF8String(bytes)));
}

bool is_ascii(char32_t c) {
    return c < 0x80;
}

}  // namespace

bool all_digits(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string_view first_part(std::string_view path) {
    return path.substr(0, path.find('/'));
}

std::string after_first_part(std::string_view path) {
    return std::string(path.substr(std::min(first_part(path).size() + 1, path.size())));
}

std::string one_line(std::string_view text) {
    return printable(replaced(replaced(text, "\n", " "), "\t", " "));
}

std::string file_name_for(const std::string& id) {
    constexpr std::size_t longest = 60, hash_digits = 12;
    std::string name = id.substr(0, longest);
    std::erase_if(name, [](char c) { return !course::is_plain_name(std::string{'a', c}); });
    if (name == id && course::is_plain_name(name)) return name;
    return sha256(id).substr(0, hash_digits) + "." + name;
}

std::string composed(std::string_view name) {
    return utf8_of(characters_of(replaced(name, "\u00a0", " ")));
}

std::string name_words(std::string_view name) {
    std::u32string words;
    for (const char32_t c : characters_of(name)) {
        if ((U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0) {
            words +=
                static_cast<char32_t>(u_foldCase(static_cast<UChar32>(c), U_FOLD_CASE_DEFAULT));
        } else if (c != U'\'' && c != U'\u2019' && !words.ends_with(U' ')) {
            words += U' ';
        }
    }
    return utf8_of(words);
}

std::string given_name_first(const std::string& name) {
    const std::size_t comma = name.find(',');
    return name_words(
        comma == std::string::npos ? name : name.substr(comma + 1) + " " + name.substr(0, comma));
}

bool is_name_after_damage(std::string_view written, std::string_view saved, bool saved_as_unicode) {
    const std::u32string whole = characters_of(written), left = characters_of(saved);
    if (std::ranges::all_of(whole, is_ascii)) return false;
    // A letter that the encoding lacks becomes a question mark, or loses its accent.
    const auto stands_for = [](char32_t original, char32_t c) {
        return original == c ||
               (!is_ascii(original) && (c == '?' || (is_ascii(c) && original < 0x250)));
    };
    if (std::ranges::equal(whole, left, stands_for)) return true;
    // Text that is read in another encoding keeps only its ASCII.
    const auto ascii_letters = [](std::string_view text) {
        std::string letters = lower_case(text);
        std::erase_if(letters, [](unsigned char c) { return c >= 0x80 || std::isalnum(c) == 0; });
        return letters;
    };
    return ascii_letters(written) == ascii_letters(saved) &&
           (!ascii_letters(written).empty() || !saved_as_unicode);
}

}  // namespace warpschool::classroom
