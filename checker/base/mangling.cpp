#include "base/mangling.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"

namespace warpschool {

namespace {

/// Linked device code tells files' static names apart: `__nv_static_`, a length, `_`, that many
/// characters, `_`, and then the name.
std::string without_file_prefix(const std::string& name) {
    constexpr std::string_view prefix = "__nv_static_";
    if (!name.starts_with(prefix)) return name;
    char* after = nullptr;
    const std::size_t length = std::strtoul(name.c_str() + prefix.size(), &after, 10);
    const std::size_t start = after - name.c_str() + length + 2;
    return start < name.size() ? name.substr(start) : name;
}

}  // namespace

namespace {

/// CUB's and Thrust's kernels have names of many lines, of which only the last word says anything.
std::string without_library_detail(const std::string& name) {
    for (const std::string library : {"cub::", "thrust::"}) {
        if (!name.starts_with(library)) continue;
        const std::string bare = name.substr(0, name.find('<'));
        return library + bare.substr(bare.rfind(':') + 1);
    }
    return name;
}

}  // namespace

std::string unmangled(const std::string& symbol) {
    std::string mangled = without_file_prefix(symbol);
    if (!mangled.starts_with("_Z")) return mangled;
    char* demangled = abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr);
    if (demangled == nullptr) return mangled;
    const std::string text = replaced(demangled, "(anonymous namespace)::", "");
    std::free(demangled);

    // Outside template arguments, a space ends the return type and a bracket starts parameters.
    std::size_t begin = 0, end = text.size();
    int depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (depth == 0 && letter == '(') end = std::min(end, at);
        if (depth == 0 && letter == ' ' && at < end) begin = at + 1;
        if (depth == 0 && at > end && text.compare(at, 2, "::") == 0) {
            begin = at + 2;
            end = text.size();
        }
        if (letter == '<' || letter == '(') ++depth;
        if (letter == '>' || letter == ')') --depth;
    }
    return without_library_detail(text.substr(begin, end - begin));
}

}  // namespace warpschool
