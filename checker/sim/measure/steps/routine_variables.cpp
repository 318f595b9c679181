#include "sim/measure/steps/routine_variables.hpp"

#include <fmt/core.h>

#include "base/mangling.hpp"

namespace warpschool::sim {

steps::Type scalar_type(const ptx::DebugTypes& types, ptx::TypeId type) {
    using enum ptx::DebugType::Kind;
    using steps::Number;
    const ptx::DebugType& plain = types.plain(type);
    const auto of_size = [&](Number number) {
        return plain.bytes - 1 < 8 ? steps::Type{number, static_cast<std::uint8_t>(plain.bytes)}
                                   : steps::Type{};
    };
    if (plain.kind == boolean) return of_size(Number::boolean);
    if (plain.kind == signed_integer || plain.kind == enumeration) return of_size(Number::integer);
    if (plain.kind == unsigned_integer) return of_size(Number::natural);
    if (plain.kind == pointer || plain.kind == reference) return of_size(Number::pointer);
    if (plain.kind == real || plain.name == "__half") return of_size(Number::real);
    return plain.name == "__nv_bfloat16" ? of_size(Number::bfloat) : steps::Type{};
}

std::uint32_t RecordedLines::index_of(LineId line) {
    if (line == no_line) return steps::none;
    if (indices_.size() <= line) indices_.resize(line + 1, steps::none);
    if (indices_[line] == steps::none) {
        indices_[line] = lines_.size();
        lines_.push_back(sources_.location(line));
    }
    return indices_[line];
}

RoutineVariables::RoutineVariables(Linker& linker, const Routine& routine,
                                   steps::Recording& recording, RecordedLines& lines)
    : scope(recording.scopes.size()),
      ops(routine.ops.size(), {.scope = scope}),
      linker_(linker),
      routine_(routine),
      recording_(recording),
      lines_(lines),
      writers_(routine.register_count),
      readers_(routine.register_count) {
    for (std::uint32_t at = 0; at < routine.ops.size(); ++at) {
        const Op& op = routine.ops[at];
        has_own_lines_ |= op.source.own;
        if (!op.leaves()) last_ops_[op.instruction] = at;
        for (const Reg reg : op.results()) {
            if (reg >= 0) writers_[reg].push_back(at);
        }
        for (const Reg reg : op.sources()) {
            if (reg >= 0) readers_[reg].push_back(at);
        }
    }
    pass_over_shared_exit();
    const ptx::DebugInfo& debug = routine.unit->debug_info();
    types = &debug.types;
    const auto declared =
        debug.functions.find(routine.function - routine.unit->module.functions.data());
    const ptx::DebugScope empty;
    add_scope(declared == debug.functions.end() ? empty : declared->second, steps::none);
    recording.scopes[scope].function = unmangled(routine.function->name);
    for (const ptx::DebugVariable& global : debug.globals) in_memory.push_back(&global);
    std::ranges::sort(parts, {}, [](const Part& part) { return part.extent.offset; });
}

// Every `return` jumps to one exit, which has the line of the last of them.
void RoutineVariables::pass_over_shared_exit() {
    const auto& all = routine_.function->instructions;
    const auto last_other =
        std::find_if_not(all.rbegin(), all.rend(), [](const ptx::Instruction& one) {
            return one.opcode == "mov" || one.opcode == "cvt" || one.opcode == "ret" ||
                   (one.opcode == "st" && one.has("param"));
        });
    if (last_other == all.rend() || last_other->opcode != "bra" ||
        last_other->position != all.back().position)
        return;
    for (std::size_t at = 0; at < ops.size(); ++at)
        ops[at].is_filler = routine_.ops[at].instruction >= all.rend() - last_other;
}

LineId RoutineVariables::line_at(std::uint32_t file, std::uint32_t line) const {
    const auto& files = routine_.unit->module.files;
    return files.contains(file) ? linker_.sources.line_at(files.at(file), line) : no_line;
}

bool RoutineVariables::is_shown(LineId line) const {
    return line != no_line && (!has_own_lines_ || linker_.sources.is_own(line));
}

void RoutineVariables::add_scope(const ptx::DebugScope& declared, std::uint32_t parent) {
    const auto is_within = [&](const Op& op) { return declared.range.holds(op.instruction); };
    const LineId called_at = line_at(declared.call_file, declared.call_line);
    // What the toolkit inlines has only the line of its call, and is stepped over.
    const auto has_own_line = [&](const Op& op) {
        return is_within(op) && op.source.line != called_at && is_shown(op.source.line);
    };
    if (parent != steps::none && !declared.function.empty() &&
        (called_at == no_line || std::ranges::none_of(routine_.ops, has_own_line)))
        return;
    const auto index = static_cast<std::uint32_t>(recording_.scopes.size());
    recording_.scopes.push_back({parent, declared.function, lines_.index_of(called_at)});
    for (std::size_t at = 0; at < ops.size(); ++at) {
        if (is_within(routine_.ops[at])) ops[at].scope = index;
    }
    for (const ptx::DebugVariable& variable : declared.variables) add_variable(variable, index);
    for (const ptx::DebugScope& inner : declared.inner) add_scope(inner, index);
}

std::uint32_t RoutineVariables::add_scalar(std::string name, ptx::TypeId type,
                                           std::uint32_t in_scope) {
    const auto index = static_cast<std::uint32_t>(recording_.variables.size());
    const steps::Type scalar = scalar_type(*types, type);
    recording_.variables.push_back({std::move(name), types->name_of(type), scalar, in_scope,
                                    scalar.bytes == 0 ? "its type is not understood" : ""});
    if (scalar.number == steps::Number::pointer) targets[index] = types->plain(type).target;
    return index;
}

void RoutineVariables::add_variable(const ptx::DebugVariable& declared, std::uint32_t in_scope) {
    using enum ptx::Place::Kind;
    const ptx::Place* place = declared.places.empty() ? nullptr : &declared.places.front();
    const std::uint32_t passed_at = place == nullptr ? steps::none : parameter_offset(*place);
    const bool is_parameter = passed_at != steps::none;
    const auto extent =
        routine_.extents.find(place != nullptr && place->kind == local ? place->index : ~0U);
    const bool is_in_frame = extent != routine_.extents.end();
    if (place != nullptr && !is_in_frame && !is_parameter &&
        (place->kind == variable || place->kind == local))
        return in_memory.push_back(&declared);
    if (declared.name.empty() || declared.name.starts_with("__") ||
        !is_shown(line_at(declared.file, declared.line)))
        return;
    const bool stays = declared.places.size() == 1 && !declared.has_unknown_places;
    if (stays && (is_parameter || (is_in_frame && place->offset + types->size_of(declared.type) <=
                                                      extent->second.bytes))) {
        for (const Part& part :
             add_parts(declared, is_parameter ? passed_at : extent->second.offset + place->offset,
                       in_scope)) {
            if (is_parameter) add_parameter(part);
            if (is_in_frame) parts.push_back(part);
        }
        return;
    }

    const std::uint32_t index = add_scalar(declared.name, declared.type, in_scope);
    std::string& hidden = recording_.variables[index].hidden;
    if (!hidden.empty()) return;
    if (place != nullptr && place->kind == constant)
        return constants.push_back({index, place->offset});
    if (place == nullptr || declared.has_unknown_places || !bind_registers(declared, index))
        hidden = "the compiler does not say where it is kept";
    if (hidden.empty() && is_parameter)
        add_parameter({index, {passed_at, recording_.variables[index].type.bytes}});
}

std::uint32_t RoutineVariables::parameter_offset(const ptx::Place& place) const {
    const ptx::Function& function = *routine_.function;
    const auto found = std::ranges::find(function.parameters, place.index);
    if (place.kind != ptx::Place::Kind::local || found == function.parameters.end())
        return steps::none;
    const auto nth = found - function.parameters.begin();
    return place.offset + (function.is_entry ? lay_out_parameters(function)[nth].offset
                                             : routine_.parameters[nth].offset);
}

// The code loads a parameter into registers, so a use of those is a use of it.
void RoutineVariables::add_parameter(const Part& part) {
    parameters.push_back(part);
    const Code loads = routine_.function->is_entry ? Code::load_argument : Code::load_parameter;
    for (const Op& op : routine_.ops) {
        if (op.code != loads || op.offset != part.extent.offset || op.results().empty()) continue;
        for (const std::uint32_t reader : readers_[op.results().front()])
            ops[reader].uses.push_back(part.variable);
    }
}

bool RoutineVariables::is_move(const Op& op) const {
    return op.code == Code::compute && op.regs.size() == 2 && op.regs[1] >= 0 &&
           routine_.instruction_of(op).opcode == "mov";
}

bool RoutineVariables::is_copy_of(Reg reg, std::vector<Reg>& own) const {
    if (std::ranges::count(own, reg) != 0) return true;
    // It is taken to be one while its sources are looked at, since a loop leads back to it.
    const std::size_t before = own.size();
    own.push_back(reg);
    const bool is_copy =
        !writers_[reg].empty() && std::ranges::all_of(writers_[reg], [&](std::uint32_t at) {
            return is_move(routine_.ops[at]) && is_copy_of(routine_.ops[at].regs[1], own);
        });
    if (!is_copy) own.resize(before);
    return is_copy;
}

std::vector<RoutineVariables::Part> RoutineVariables::add_parts(const ptx::DebugVariable& declared,
                                                                std::uint32_t offset,
                                                                std::uint32_t in_scope) {
    const std::uint64_t size = types->size_of(declared.type);
    std::uint32_t count = 0;
    std::vector<Part> found;
    for (std::uint64_t at = 0; at < size;) {
        const ptx::Part part = types->part_at(declared.type, at);
        if (part.type != 0 && count++ == steps::most_parts) {
            recording_.variables[add_scalar(declared.name, declared.type, in_scope)].hidden =
                fmt::format("only its first {} elements are shown", steps::most_parts);
            break;
        }
        at = std::max(at + 1, part.offset + types->size_of(part.type));
        if (part.type == 0) continue;
        const std::uint32_t index = add_scalar(declared.name + part.path, part.type, in_scope);
        steps::Variable& added = recording_.variables[index];
        if (part.is_bit_field) added.hidden = "it is a bit-field";
        if (added.hidden.empty())
            found.push_back(
                {index, {offset + static_cast<std::uint32_t>(part.offset), added.type.bytes}});
    }
    return found;
}

bool RoutineVariables::bind_registers(const ptx::DebugVariable& declared, std::uint32_t variable) {
    std::vector<Reg> own;
    for (const ptx::Place& place : declared.places) {
        if (place.kind == ptx::Place::Kind::reg) own.push_back(static_cast<Reg>(place.index));
        if (place.kind != ptx::Place::Kind::reg && parameter_offset(place) == steps::none)
            return false;
    }
    std::vector<Reg> copies = own;
    const auto only_moves = [&](const Op& op) {
        return is_move(op) && std::ranges::count(copies, op.regs[0]) != 0 &&
               is_copy_of(op.regs[1], copies);
    };
    std::vector<std::pair<std::uint32_t, Reg>> points;
    for (const ptx::Place& place : declared.places) {
        if (place.kind != ptx::Place::Kind::reg) continue;
        const auto reg = static_cast<Reg>(place.index);
        const auto before = last_ops_.find(place.range.first - 1);
        const bool has_just_been_written =
            before != last_ops_.end() && std::ranges::count(writers_[reg], before->second) != 0;
        if (declared.places.size() == 1 ||
            (!has_just_been_written && writers_[reg].size() == 1 && declared.is_parameter)) {
            for (const std::uint32_t writer : writers_[reg]) points.emplace_back(writer, reg);
        } else if (before != last_ops_.end()) {
            points.emplace_back(before->second, reg);
        } else if (writers_[reg].size() == 1) {
            points.emplace_back(writers_[reg].front(), reg);
        } else if (!std::ranges::all_of(writers_[reg], [&](std::uint32_t at) {
                       return only_moves(routine_.ops[at]);
                   })) {
            return false;
        }
    }
    for (const auto& [at, reg] : points)
        ops[at].bindings.push_back({variable, reg, only_moves(routine_.ops[at])});
    for (const Reg reg : std::vector(copies)) {
        for (const std::uint32_t at : writers_[reg]) {
            const Op& op = routine_.ops[at];
            ops[at].is_filler |=
                only_moves(op) && (writers_[reg].size() > 1 || writers_[op.regs[1]].size() > 1);
        }
    }
    std::ranges::sort(own);
    own.erase(std::unique(own.begin(), own.end()), own.end());
    for (const Reg reg : own) {
        for (const std::uint32_t reader : readers_[reg]) {
            if (!only_moves(routine_.ops[reader])) ops[reader].uses.push_back(variable);
        }
    }
    return true;
}

}  // namespace warpschool::sim
