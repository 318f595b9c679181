#include "sim/measure/steps/recorded_arrays.hpp"

#include <fmt/core.h>

#include "sim/exec/bad_access.hpp"

namespace warpschool::sim {
namespace {

/// The type that all its numbers have. If they differ, they are shown as words of unknown meaning.
steps::Type cell_of(const ptx::DebugTypes& types, ptx::TypeId type) {
    while (types.plain(type).kind == ptx::DebugType::Kind::array) type = types.plain(type).target;
    const std::uint64_t size = types.size_of(type);
    if (size == 0) return {};
    const steps::Type first = scalar_type(types, types.part_at(type, 0).type);
    constexpr std::uint64_t most_compared = 4096;
    for (std::uint64_t at = 0; at < std::min(size, most_compared); at += first.bytes) {
        const steps::Type part = scalar_type(types, types.part_at(type, at).type);
        if (first.bytes == 0 || part.number != first.number || part.bytes != first.bytes)
            return {steps::Number::unknown, static_cast<std::uint8_t>(size % 4 == 0 ? 4 : 1)};
    }
    return first;
}

/// Without the function or namespace that it is in.
std::string last_word_of(const std::string& name) {
    return name.substr(name.rfind(':') + 1);
}

}  // namespace

void RecordedArrays::declare(const RoutineVariables& routine) {
    const ptx::DebugTypes& types = *routine.types;
    for (const ptx::DebugVariable* variable : routine.in_memory) {
        Declared one{cell_of(types, variable->type), 0, types.size_of(variable->type),
                     variable->name};
        const ptx::DebugType& whole = types.plain(variable->type);
        if (whole.kind == ptx::DebugType::Kind::array && one.cell.bytes != 0) {
            ptx::TypeId row = whole.target;
            while (types.plain(types.plain(row).target).kind == ptx::DebugType::Kind::array)
                row = types.plain(row).target;
            if (types.plain(row).kind == ptx::DebugType::Kind::array)
                one.columns = types.size_of(row) / one.cell.bytes;
        }
        declared_.push_back(std::move(one));
    }
}

std::optional<std::uint32_t> RecordedArrays::near(const Step& step, Address address) {
    const Window window = window_of(address);
    if (window != Window::global && window != Window::shared) return std::nullopt;
    const std::optional<Object> object = object_near(step, address);
    if (!object) return std::nullopt;
    const Address start = address - object->offset;
    const auto [known, added] = by_address_.try_emplace(start, arrays_.size());
    if (!added) return known->second;

    steps::Array array{
        .shared = window == Window::shared, .address = start, .bytes = object->bytes};
    const std::uint32_t slot = SharedAddress::of(address).slot;
    const bool is_dynamic = array.shared && slot == SharedAddress::dynamic_slot;
    if (object->region != nullptr) array.name = last_word_of(object->region->name);
    if (array.shared && !is_dynamic && slot < step.grid.linker.shared_variables().size())
        array.name = last_word_of(step.grid.linker.shared_variables()[slot].name);
    const auto matches = [&](const Declared& one) {
        return is_dynamic ? one.bytes == 0 : one.name == array.name && one.bytes == array.bytes;
    };
    // All `extern __shared__` arrays are one, so which is meant is known only if they agree.
    if (const auto one = std::ranges::find_if(declared_, matches);
        one != declared_.end() && std::ranges::none_of(declared_, [&](const Declared& other) {
            return matches(other) &&
                   (other.name != one->name || other.cell.number != one->cell.number ||
                    other.cell.bytes != one->cell.bytes);
        })) {
        array.name = one->name;
        array.cell = one->cell;
        array.columns = one->columns;
    }
    is_named_.push_back(!array.name.empty());
    if (array.name.empty())
        array.name =
            is_dynamic ? "dynamic shared memory" : fmt::format("allocation {}", arrays_.size() + 1);
    arrays_.push_back(std::move(array));
    return known->second;
}

void RecordedArrays::pointed_to(const Step& step, Address address, const std::string& name,
                                const RoutineVariables& routine, ptx::TypeId target) {
    const std::optional<std::uint32_t> index = near(step, address);
    if (!index) return;
    steps::Array& array = arrays_[*index];
    if (array.cell.bytes == 0) array.cell = cell_of(*routine.types, target);
    if (is_named_[*index]) return;
    is_named_[*index] = true;
    // An index counts from the allocation's start, which would mislead under this pointer's name.
    const std::string wanted =
        address == array.address ? name : fmt::format("({}'s allocation)", name);
    if (std::ranges::count(arrays_, wanted, &steps::Array::name) == 0) array.name = wanted;
}

void RecordedArrays::accessed(std::uint32_t array, const Op& op) {
    steps::Type& cell = arrays_[array].cell;
    if (cell.bytes != 0) return;
    const bool is_real = op.type == ptx::Type::f32 || op.type == ptx::Type::f64;
    cell = {is_real ? steps::Number::real : steps::Number::unknown,
            std::clamp<std::uint8_t>(op.element_bytes, 1, 8)};
}

}  // namespace warpschool::sim
