#include "sim/code/decode.hpp"

#include <algorithm>
#include <utility>

#include "sim/code/load_patterns.hpp"
#include "sim/code/op_builder.hpp"
#include "sim/code/reconvergence.hpp"
#include "sim/code/shortcuts.hpp"
#include "sim/code/value_purposes.hpp"

namespace warpschool::sim {
namespace {

using Kind = ptx::Operand::Kind;
using ptx::Type;

/// Roughly how many simple instructions could be simulated in the same time.
std::uint8_t surcharge_for(const ptx::Instruction& instruction, Code code) {
    if (instruction.opcode == "match") return 12;
    if (code == Code::call || code == Code::exchange || code == Code::fence) return 4;
    const bool slow = is_among(instruction.opcode, {"div", "rem", "rcp", "sqrt", "rsqrt", "sin",
                                                    "cos", "ex2", "lg2", "tanh"}) ||
                      instruction.opcode.starts_with('v');
    const auto has_any = [&](Words words) {
        return std::any_of(words.begin(), words.end(),
                           [&](auto word) { return instruction.has(word); });
    };
    return code == Code::compute && (slow || has_any({"rz", "rm", "rp", "f16", "f16x2"})) ? 4 : 0;
}

Reg row_for(OpBuilder& in, const alu::Slot& slot) {
    if (slot.kind == alu::Slot::Kind::constant) return in.operands.constant(slot.bits);
    if (slot.kind == alu::Slot::Kind::carry) return in.operands.carry();
    if (slot.kind == alu::Slot::Kind::discard) return in.operands.discard();
    return in.op.regs.size() < in.op.destinations ? in.operands.destination(*slot.operand)
                                                  : in.operands.source(*slot.operand, Type::b64);
}

void compute(OpBuilder& in) {
    if (in.instruction.opcode == "mov" && in.instruction.has("b128")) return move_128_bits(in);
    in.modifiers.clear();  // alu::select takes them.
    if (in.instruction.opcode == "mov" && in.instruction.operands.size() == 2 &&
        in.operand(0).kind == Kind::reg) {
        if (const auto fetch =
                in.operands.fetch(in.operand(1), in.operands.destination(in.operand(0)))) {
            in.op = *fetch;
            return;
        }
    }
    const std::optional<alu::Operation> operation = alu::select(in.instruction);
    require(operation.has_value());
    in.op = {.code = Code::compute, .mode = operation->mode, .function = operation->function};
    in.op.destinations = operation->destinations;
    in.op.selects = in.instruction.opcode == "selp";
    in.op.compares = is_among(in.instruction.opcode, {"setp", "set", "testp"});
    if (in.instruction.has("pred") && is_among(in.instruction.opcode, {"and", "or"}))
        in.op.decided_by = in.instruction.opcode == "or";
    in.op.moves_bits = is_among(in.instruction.opcode,
                                {"mov", "cvt", "prmt", "bfi", "bfe", "shl", "shr", "and", "or"});
    for (const alu::Slot& slot : operation->slots) in.add(row_for(in, slot));
    if (const auto offset = in.operands.object_offset(in.instruction)) {
        in.op.regs[2] = in.operands.constant(*offset);
    }
}

auto builder_for(std::string_view name) {
    for (const auto family :
         {memory_opcodes(), control_opcodes(), meeting_opcodes(), matrix_opcodes(),
          warpgroup_opcodes(), asynchronous_opcodes(), image_opcodes()}) {
        const auto found = std::ranges::find(family, name, &Opcode::name);
        if (found != family.end()) return found->build;
    }
    return compute;
}

/// Hints, and what orders only what the simulator never reorders.
bool has_no_effect(const ptx::Instruction& instruction) {
    if (instruction.opcode == "cp") return instruction.has("prefetch");
    if (instruction.opcode == "fence")
        return instruction.has("proxy") || instruction.has("mbarrier_init");
    return is_among(instruction.opcode,
                    {"prefetch", "prefetchu", "pmevent", "stacksave", "stackrestore",
                     "applypriority", "discard", "setmaxnreg", "griddepcontrol"});
}

void build(OpBuilder in) {
    if (has_no_effect(in.instruction)) return;
    builder_for(in.instruction.opcode)(in);
    require(in.modifiers.empty());
    in.op.surcharge = std::max(in.op.surcharge, surcharge_for(in.instruction, in.op.code));
    in.emit(std::move(in.op));
}

}  // namespace

void decode(Linker& linker, Routine& routine) {
    if (!routine.ops.empty()) return;
    Operands operands(linker, routine);
    std::vector<Op>& ops = routine.ops;
    std::vector<std::uint32_t> first_op;
    Source source;
    for (const ptx::Instruction& instruction : routine.function->instructions) {
        first_op.push_back(ops.size());
        try {
            build({linker, routine, operands, instruction});
        } catch (NotUnderstood& trouble) {
            ops.push_back({.target = static_cast<std::uint32_t>(routine.unsupported.size())});
            routine.unsupported.push_back(trouble.name.empty() ? instruction.name() : trouble.name);
        }
        // Code that the compiler gives no line stays with the line before it.
        const Source& given = routine.unit->sources[instruction.position];
        const Source before = std::exchange(source, given);
        if (source.line == no_line && !source.in_library) {
            source.line = before.line;
            source.own = before.own;
        }
        for (std::size_t at = first_op.back(); at < ops.size(); ++at) {
            ops[at].source = source;
            ops[at].auxiliary = at + 1 != ops.size();
            if (ops[at].auxiliary) ++ops[at].surcharge;
            ops[at].instruction = first_op.size() - 1;
        }
    }
    first_op.push_back(ops.size());
    ops.push_back({.code = Code::ret, .source = source});

    for_each_jump_target(routine, [&](std::uint32_t& target) { target = first_op[target]; });
    study_loads(routine);
    order_for_reconvergence(routine);
    find_purposes(routine);
    find_shortcuts(routine);
    std::uint32_t operand_count = 0;
    for (Op& op : ops)
        op.first_operand = std::exchange(operand_count, operand_count + op.regs.size());
}

}  // namespace warpschool::sim
