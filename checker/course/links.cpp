#include "course/links.hpp"

#include <vector>

#include "base/text.hpp"

namespace warpschool::course {
namespace {

constexpr auto none = std::string_view::npos;

/// Where the code that opens with the backticks at `at` ends, be it a span or a fenced block.
std::size_t end_of_code(std::string_view text, std::size_t at) {
    const std::size_t after = std::min(text.find_first_not_of('`', at), text.size());
    const std::size_t close = text.find(text.substr(at, after - at), after);
    return close == none ? after : close + (after - at);
}

}  // namespace

std::string without_dead_links(std::string_view markdown, const fs::path& page,
                               const std::function<bool(const std::string&)>& exists) {
    const auto is_dead = [&](std::string_view target) {
        target = target.substr(0, target.find_first_of("# "));
        return !target.empty() && !contains(target, ":") &&
               !exists((page.parent_path() / replaced(target, "%20", " ")).lexically_normal());
    };
    std::string result;
    std::vector<std::size_t> openings;  // Of brackets in `result`.
    for (std::size_t at = 0; at < markdown.size();) {
        const char c = markdown[at];
        std::size_t end = c == '`' ? end_of_code(markdown, at) : at + 1;
        if (c == '[') openings.push_back(result.size());
        if (c == ']' && !openings.empty()) {
            const std::size_t opening = openings.back();
            openings.pop_back();
            const std::size_t close =
                markdown.substr(at).starts_with("](") ? markdown.find_first_of(")\n", at) : none;
            if (close != none && markdown[close] == ')' &&
                is_dead(markdown.substr(at + 2, close - at - 2))) {
                const std::size_t image = opening > 0 && result[opening - 1] == '!' ? 1 : 0;
                result.erase(opening - image, 1 + image);
                at = close + 1;
                continue;
            }
        }
        result += markdown.substr(at, end - at);
        at = end;
    }
    return result;
}

}  // namespace warpschool::course
