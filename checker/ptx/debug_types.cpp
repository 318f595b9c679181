#include "ptx/debug_types.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warpschool::ptx {

const DebugType& DebugTypes::plain(TypeId type) const {
    while (all[type].kind == DebugType::Kind::alias || all[type].kind == DebugType::Kind::qualified)
        type = all[type].target;
    return all[type];
}

std::uint64_t DebugTypes::size_of(TypeId type) const {
    const DebugType& whole = plain(type);
    return whole.kind == DebugType::Kind::array ? whole.count * size_of(whole.target) : whole.bytes;
}

std::string DebugTypes::name_of(TypeId type) const {
    std::string extents;
    for (; all[type].kind == DebugType::Kind::array; type = all[type].target)
        extents += all[type].count == 0 ? "[]" : fmt::format("[{}]", all[type].count);
    const DebugType& named = all[type];
    switch (named.kind) {
        case DebugType::Kind::none:
            return "void" + extents;
        case DebugType::Kind::pointer:
            return name_of(named.target) + "*" + extents;
        case DebugType::Kind::reference:
            return name_of(named.target) + "&";
        case DebugType::Kind::function:
            return name_of(named.target) + "(...)";
        case DebugType::Kind::qualified:
            return all[named.target].kind == DebugType::Kind::pointer
                       ? name_of(named.target) + " " + named.name + extents
                       : named.name + " " + name_of(named.target) + extents;
        default:
            return (named.name.empty() ? "(unnamed)" : named.name) + extents;
    }
}

Part DebugTypes::part_at(TypeId type, std::uint64_t offset) const {
    Part part{.type = type};
    while (offset - part.offset < size_of(part.type)) {
        const DebugType& whole = plain(part.type);
        const std::uint64_t within = offset - part.offset;
        if (whole.kind == DebugType::Kind::array) {
            const std::uint64_t element = size_of(whole.target);
            part.path += fmt::format("[{}]", within / element);
            part.offset += within / element * element;
            part.type = whole.target;
            continue;
        }
        if (whole.kind != DebugType::Kind::structure || whole.name == "__half" ||
            whole.name == "__nv_bfloat16")
            return part;
        // A later member may lie in the padding at the end of a base class.
        const auto member = std::find_if(
            whole.members.rbegin(), whole.members.rend(),
            [&](const Member& each) { return within - each.offset < size_of(each.type); });
        if (member == whole.members.rend()) break;
        if (!member->name.empty()) part.path += "." + member->name;
        part = {part.path, member->type, part.offset + member->offset, true, member->bits != 0};
    }
    return {};
}

}  // namespace warpschool::ptx
