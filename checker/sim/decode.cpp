#include "sim/decode.hpp"

#include <algorithm>
#include <utility>

#include "sim/addresses.hpp"
#include "sim/layout.hpp"
#include "sim/loads.hpp"
#include "sim/operands.hpp"

namespace warpschool::sim {
namespace {

using Kind = ptx::Operand::Kind;
using Words = std::initializer_list<std::string_view>;
using ptx::Type;

template <class Variant>
using Names = std::initializer_list<std::pair<std::string_view, Variant>>;

bool is_among(std::string_view word, Words words) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

void require(bool understood) {
    if (!understood) throw NotUnderstood{};
}

/// `mode` is the window of the result.
void move_to_window(Row* const* rows, Lanes lanes, std::uint32_t mode) {
    const Address start = start_of(static_cast<Window>(mode));
    for_each_lane(lanes, [&](unsigned lane) {
        rows[0]->lane[lane] = start + static_cast<std::uint32_t>(rows[1]->lane[lane]);
    });
}

void copy_row(Row* const* rows, Lanes lanes, std::uint32_t /*mode*/) {
    if (lanes == all_lanes) {
        *rows[0] = *rows[1];
    } else {
        for_each_lane(lanes, [&](unsigned lane) { rows[0]->lane[lane] = rows[1]->lane[lane]; });
    }
}

void is_in_window(Row* const* rows, Lanes lanes, std::uint32_t mode) {
    for_each_lane(lanes, [&](unsigned lane) {
        rows[0]->lane[lane] = window_of(rows[1]->lane[lane]) == static_cast<Window>(mode) ? 1 : 0;
    });
}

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

/// Decodes one instruction. Each modifier must be taken by some step, so none is ever ignored.
class Decoder {
public:
    Decoder(Linker& linker, Routine& routine, Operands& operands, const ptx::Instruction& from)
        : linker_(linker), routine_(routine), operands_(operands), from_(from) {}

    /// Nothing for an instruction without effect.
    std::optional<Op> run() {
        using Step = void (Decoder::*)();
        static constexpr std::pair<std::string_view, Step> steps[] = {
            {"ld", &Decoder::load},
            {"ldu", &Decoder::load},
            {"st", &Decoder::store},
            {"atom", &Decoder::atomic},
            {"red", &Decoder::atomic},
            {"cvta", &Decoder::convert_address},
            {"isspacep", &Decoder::test_space},
            {"bra", &Decoder::jump},
            {"brx", &Decoder::indexed_jump},
            {"call", &Decoder::call},
            {"ret", &Decoder::stop},
            {"exit", &Decoder::stop},
            {"trap", &Decoder::stop},
            {"brkpt", &Decoder::stop},
            {"bar", &Decoder::barrier},
            {"barrier", &Decoder::barrier},
            {"shfl", &Decoder::shuffle},
            {"vote", &Decoder::vote},
            {"match", &Decoder::match},
            {"activemask", &Decoder::active_mask},
            {"membar", &Decoder::fence},
            {"fence", &Decoder::fence},
            {"nanosleep", &Decoder::sleep},
            {"alloca", &Decoder::allocate},
        };
        if (is_among(from_.opcode,
                     {"prefetch", "prefetchu", "pmevent", "stacksave", "stackrestore"})) {
            return std::nullopt;
        }
        const auto* step = std::find_if(std::begin(steps), std::end(steps), [&](const auto& entry) {
            return entry.first == from_.opcode;
        });
        if (step == std::end(steps)) {
            compute();
        } else {
            left_.assign(from_.modifiers.begin(), from_.modifiers.end());
            (this->*step->second)();
            require(left_.empty());
        }
        op_.surcharge = surcharge_for(from_, op_.code);
        if (from_.guard) {
            op_.guarded = true;
            op_.guard_negated = from_.guard->negated;
            op_.guard = static_cast<Reg>(from_.guard->reg);
        }
        return op_;
    }

private:
    bool take(Words words) {
        return std::erase_if(left_, [&](auto word) { return is_among(word, words); }) != 0;
    }

    template <class Variant>
    Variant take_variant(Names<Variant> names) {
        for (const auto& [name, variant] : names) {
            if (!take({name})) continue;
            op_.variant = static_cast<std::uint8_t>(variant);
            return variant;
        }
        throw NotUnderstood{};
    }

    void take_type() {
        const auto word = std::find_if(left_.begin(), left_.end(), ptx::type_named);
        require(word != left_.end());
        op_.type = *ptx::type_named(*word);
        op_.element_bytes = ptx::size_of(op_.type);
        op_.elements = 1;
        require(op_.element_bytes <= sizeof(std::uint64_t));
        left_.erase(word);
    }

    void take_scope() {
        if (take({"cta"})) op_.scope = Scope::block;
        op_.system_wide = take({"sys"});
        take({"gl", "gpu"});
    }

    [[nodiscard]] const ptx::Operand& operand(std::size_t index) const {
        require(index < from_.operands.size());
        return from_.operands[index];
    }

    void add(Reg reg) { op_.regs[op_.reg_count++] = reg; }
    void add_source(const ptx::Operand& from, Type type) { add(operands_.source(from, type)); }
    void add_destination(const ptx::Operand& to) {
        add(operands_.destination(to));
        ++op_.destinations;
    }

    void compute() {
        if (from_.opcode == "mov" && from_.operands.size() == 2 && operand(0).kind == Kind::reg) {
            if (const auto fetch = operands_.fetch(operand(1), operands_.destination(operand(0)))) {
                op_ = *fetch;
                return;
            }
        }
        const std::optional<alu::Operation> operation = alu::select(from_);
        require(operation.has_value());
        op_ = {.code = Code::compute, .mode = operation->mode, .function = operation->function};
        op_.destinations = operation->destinations;
        op_.selects = from_.opcode == "selp";
        if (from_.has("pred") && is_among(from_.opcode, {"and", "or"}))
            op_.decided_by = from_.opcode == "or";
        op_.moves_bits =
            is_among(from_.opcode, {"mov", "cvt", "prmt", "bfi", "bfe", "shl", "shr", "and", "or"});
        for (const alu::Slot& slot : operation->slots) add(row_for(slot));
        if (const auto offset = operands_.object_offset(from_)) {
            op_.regs[2] = operands_.constant(*offset);
        }
    }

    Reg row_for(const alu::Slot& slot) {
        if (slot.kind == alu::Slot::Kind::constant) return operands_.constant(slot.bits);
        if (slot.kind == alu::Slot::Kind::carry) return operands_.carry();
        if (slot.kind == alu::Slot::Kind::discard) return operands_.discard();
        return op_.reg_count < op_.destinations ? operands_.destination(*slot.operand)
                                                : operands_.source(*slot.operand, Type::b64);
    }

    void compute_with(alu::Function function, Window window) {
        op_.code = Code::compute;
        op_.function = function;
        op_.mode = static_cast<std::uint32_t>(window);
        add_destination(operand(0));
        add_source(operand(1), Type::u64);
    }

    void convert_address() {
        const bool from_generic = take({"to"});
        take_type();
        if (take({"shared", "shared::cta"})) {
            compute_with(move_to_window, from_generic ? Window::global : Window::shared);
        } else {
            require(take({"global", "local", "const", "param"}));
            compute_with(copy_row, Window::global);
        }
    }

    void test_space() {
        compute_with(is_in_window, take_variant<Window>({{"global", Window::global},
                                                         {"local", Window::local},
                                                         {"shared", Window::shared},
                                                         {"shared::cta", Window::shared},
                                                         {"param", Window::arguments}}));
    }

    void take_memory_modifiers() {
        take_type();
        op_.elements = take({"v2"}) ? 2 : take({"v4"}) ? 4 : 1;
        op_.shared = take({"shared", "shared::cta"});
        take({"global", "local", "const", "param", "param::entry", "param::func", "weak"});
        take({"nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"});
        std::erase_if(left_, [](std::string_view word) {
            return word.starts_with("L1::") || word.starts_with("L2::");
        });
        take_scope();
        if (take({"volatile", "mmio"})) op_.strength = Strength::is_volatile;
        op_.releases = take({"release", "acq_rel"});
        if (take({"relaxed", "acquire"}) || op_.releases) op_.strength = Strength::atomic;
    }

    void add_elements(const ptx::Operand& value, bool written) {
        const bool several = value.kind == Kind::vector;
        require((several ? value.elements.size() : 1) == op_.elements);
        for (unsigned at = 0; at < op_.elements; ++at) {
            const ptx::Operand& element = several ? value.elements[at] : value;
            written ? add_destination(element) : add_source(element, op_.type);
        }
    }

    void add_address(const ptx::Operand& address) {
        require(address.kind == Kind::address && address.elements.size() == 1);
        op_.offset = address.bits;
        op_.shared = op_.shared || operands_.is_shared_variable(address.elements[0]);
        add_source(address.elements[0], Type::u64);
    }

    /// Uses `code`, which needs no checks, if the access lies within the parameter at `offset`.
    bool access_directly(Code code, const ptx::Operand& address, std::uint32_t offset,
                         std::uint32_t bytes) {
        if (address.bits > bytes || address.bits + op_.bytes() > bytes) return false;
        op_.code = code;
        op_.offset = offset + address.bits;
        op_.begins_parameter = address.bits == 0;
        return true;
    }

    bool access_parameter(Code code, const ptx::Operand& address) {
        require(address.kind == Kind::address);
        const std::optional<Extent> extent = operands_.parameter(address.elements[0]);
        if (extent) op_.target = extent->stand_in;
        return extent && access_directly(code, address, extent->offset, extent->bytes);
    }

    void load() {
        take_memory_modifiers();
        add_elements(operand(0), true);
        const ptx::Operand& address = operand(1);
        if (access_parameter(Code::load_parameter, address)) return;
        const std::optional<Parameter> place = operands_.argument(address.elements[0]);
        if (place && access_directly(Code::load_argument, address, place->offset, place->bytes)) {
            return;
        }
        op_.code = Code::load;
        add_address(address);
    }

    void store() {
        take_memory_modifiers();
        add_elements(operand(1), false);
        if (access_parameter(Code::store_parameter, operand(0))) return;
        op_.code = Code::store;
        add_address(operand(0));
    }

    void atomic() {
        op_.code = Code::atomic;
        take_memory_modifiers();
        take({"noftz"});
        op_.strength = Strength::atomic;
        const auto atomic = take_variant<Atomic>({{"add", Atomic::add},
                                                  {"min", Atomic::min},
                                                  {"max", Atomic::max},
                                                  {"inc", Atomic::inc},
                                                  {"dec", Atomic::dec},
                                                  {"and", Atomic::bit_and},
                                                  {"or", Atomic::bit_or},
                                                  {"xor", Atomic::bit_xor},
                                                  {"exch", Atomic::swap},
                                                  {"cas", Atomic::cas}});
        require(op_.elements == 1 && (!ptx::is_float(op_.type) || atomic == Atomic::add));
        const std::size_t address = from_.opcode == "atom" ? 1 : 0;
        add_destination(address == 1 ? operand(0) : ptx::Operand{});
        add_source(operand(address + 1), op_.type);
        add_source(operand(address + (atomic == Atomic::cas ? 2 : 1)), op_.type);
        add_address(operand(address));
    }

    void fence() {
        op_.code = Code::fence;
        take({"sc", "acq_rel", "acquire", "release"});
        take_scope();
    }

    void active_mask() {
        op_.code = Code::active_mask;
        take_type();
        add_destination(operand(0));
    }

    void sleep() {
        op_.code = Code::sleep;
        take_type();
        add_source(operand(0), Type::u32);
    }

    void allocate() {
        op_.code = Code::allocate;
        take_type();
        add_destination(operand(0));
        add_source(operand(1), Type::u64);
    }

    void jump() {
        op_.code = Code::jump;
        take({"uni"});
        require(operand(0).kind == Kind::label);
        op_.target = operand(0).index;
    }

    void indexed_jump() {
        op_.code = Code::indexed_jump;
        take({"idx", "uni"});
        require(operand(1).kind == Kind::targets && left_.empty());
        add_source(operand(0), Type::u32);
        op_.target = routine_.jump_tables.size();
        auto& table = routine_.jump_tables.emplace_back();
        for (const ptx::Operand& label : operand(1).elements) table.push_back(label.index);
    }

    void stop() {
        take({"uni"});
        op_.code = from_.opcode == "ret"    ? Code::ret
                   : from_.opcode == "exit" ? Code::exit
                                            : Code::trap;
    }

    /// Takes the list at `at`, if there is one.
    std::vector<Extent> parameter_list(std::size_t& at) const {
        std::vector<Extent> extents;
        if (at == from_.operands.size() || operand(at).kind != Kind::list) return extents;
        for (const ptx::Operand& element : operand(at++).elements) {
            const std::optional<Extent> extent = operands_.parameter(element);
            require(extent.has_value());
            extents.push_back(*extent);
        }
        return extents;
    }

    void call() {
        op_.code = Code::call;
        take({"uni"});
        std::size_t at = 0;
        CallSite site{.results = parameter_list(at)};
        if (const ptx::Operand& callee = operand(at++); callee.kind == Kind::function) {
            site.callee = &linker_.routine(*routine_.unit, callee.index);
        } else {
            add_source(callee, Type::u64);
        }
        site.arguments = parameter_list(at);
        op_.target = routine_.calls.size();
        routine_.calls.push_back(std::move(site));
    }

    void barrier() {
        if (take({"warp"})) {
            start_exchange({}, operand(0));
            return;
        }
        op_.code = Code::barrier;
        const bool reduces = take({"red"});
        take({"cta", "aligned", "pred", "u32"});
        take_variant<Barrier>({{"sync", Barrier::sync},
                               {"arrive", Barrier::arrive},
                               {"popc", Barrier::count},
                               {"and", Barrier::all},
                               {"or", Barrier::any}});
        const std::size_t name = reduces ? 1 : 0;
        const bool counted = from_.operands.size() == (reduces ? 4 : 2);
        add_destination(reduces ? operand(0) : ptx::Operand{});
        add_source(operand(name), Type::u32);
        add(counted ? operands_.source(operand(name + 1), Type::u32) : operands_.constant(0));
        add(reduces ? operands_.source(from_.operands.back(), Type::pred) : operands_.constant(0));
        op_.negated = from_.operands.back().negated;
    }

    void start_exchange(const ptx::Operand& result, const ptx::Operand& mask) {
        op_.code = Code::exchange;
        require(take({"sync"}));
        const bool both = result.kind == Kind::pair;
        add_destination(both ? result.elements[0] : result);
        add_destination(both ? result.elements[1] : ptx::Operand{});
        add_source(mask, Type::b32);
    }

    void shuffle() {
        take_type();
        take_variant<Exchange>({{"up", Exchange::shuffle_up},
                                {"down", Exchange::shuffle_down},
                                {"bfly", Exchange::shuffle_xor},
                                {"idx", Exchange::shuffle_index}});
        start_exchange(operand(0), operand(4));
        for (std::size_t at = 1; at <= 3; ++at) add_source(operand(at), Type::b32);
    }

    void vote() {
        take_type();
        take_variant<Exchange>({{"all", Exchange::all},
                                {"any", Exchange::any},
                                {"uni", Exchange::uniform},
                                {"ballot", Exchange::ballot}});
        start_exchange(operand(0), operand(2));
        add_source(operand(1), Type::pred);
        op_.negated = operand(1).negated;
    }

    void match() {
        take_type();
        take_variant<Exchange>({{"any", Exchange::match_any}, {"all", Exchange::match_all}});
        start_exchange(operand(0), operand(2));
        add_source(operand(1), op_.type);
    }

    Linker& linker_;
    Routine& routine_;
    Operands& operands_;
    const ptx::Instruction& from_;
    std::vector<std::string_view> left_;
    Op op_;
};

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
            if (auto op = Decoder(linker, routine, operands, instruction).run()) ops.push_back(*op);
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
        for (std::size_t at = first_op.back(); at < ops.size(); ++at) ops[at].source = source;
    }
    first_op.push_back(ops.size());
    ops.push_back({.code = Code::ret, .source = source});

    for_each_jump_target(routine, [&](std::uint32_t& target) { target = first_op[target]; });
    study_loads(routine);
    order_for_reconvergence(routine);
}

}  // namespace warpschool::sim
