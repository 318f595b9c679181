#include "ptx/debug_info.hpp"

#include <algorithm>

#include "base/mangling.hpp"
#include "ptx/dwarf.hpp"

namespace warpschool::ptx {
namespace {

using dwarf::Attribute;
using dwarf::Entry;
using dwarf::Tag;

// The operations of the expressions that nvcc writes.
constexpr unsigned op_address = 0x03, op_plus_constant = 0x23, op_register = 0x90;

DebugType::Kind kind_of_base_type(std::uint64_t encoding) {
    switch (encoding) {
        case 0x02:
            return DebugType::Kind::boolean;
        case 0x04:
            return DebugType::Kind::real;
        case 0x05:
        case 0x06:
            return DebugType::Kind::signed_integer;
        default:
            return DebugType::Kind::unsigned_integer;
    }
}

/// Takes what is left of an expression, if that only adds a constant.
std::optional<std::uint64_t> added_by(dwarf::Block rest) {
    dwarf::Cursor& in = rest.start;
    if (in.at == rest.end) return 0;
    if (in.fixed(1) != op_plus_constant) return std::nullopt;
    const std::uint64_t constant = in.number();
    return in.at == rest.end ? std::optional(constant) : std::nullopt;
}

class Reader {
public:
    explicit Reader(const Module& module)
        : module_(module), entries_(dwarf::read_entries(module)) {}

    DebugInfo read() && {
        std::vector<bool> is_in_function(entries_.size());
        for (std::size_t at = 0; at < entries_.size(); ++at) {
            const Entry& entry = entries_[at];
            for (const std::uint32_t child : entry.children)
                is_in_function[child] = is_in_function[at] || entry.tag == Tag::function;
            if (entry.tag == Tag::function) read_function(entry);
            if (entry.tag == Tag::variable && !is_in_function[at]) {
                registers_.clear();
                info_.globals.push_back(variable(entry));
            }
        }
        // A struct may point to itself, so what pointers point to is read last.
        while (!pointers_.empty()) {
            const auto [pointer, entry] = pointers_.back();
            pointers_.pop_back();
            const TypeId target = type_of(*entry);
            if (!leads_back_to(target, pointer)) info_.types.all[pointer].target = target;
        }
        return std::move(info_);
    }

private:
    [[nodiscard]] const Entry* linked(const Entry& from, Attribute link) const {
        const dwarf::Value* value = from.find(link);
        if (value == nullptr) return nullptr;
        const auto found = std::ranges::lower_bound(entries_, value->number, {}, &Entry::offset);
        return found != entries_.end() && found->offset == value->number ? &*found : nullptr;
    }

    /// An inlined function and its variables have their names and types in an entry apart.
    [[nodiscard]] const Entry& declaration_of(const Entry& entry) const {
        const Entry* origin = linked(entry, Attribute::abstract_origin);
        if (origin == nullptr) origin = linked(entry, Attribute::specification);
        // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): entries live in the unit.
        return origin != nullptr ? *origin : entry;
    }

    static std::string name_of(const Entry& entry) {
        const dwarf::Value* name = entry.find(Attribute::name);
        if (name == nullptr) return {};
        const std::string text(name->text);
        return text.starts_with("_Z") ? unmangled(text) : text;
    }

    [[nodiscard]] bool leads_back_to(TypeId type, TypeId pointer) const {
        while (type != 0 && type != pointer) type = info_.types.all[type].target;
        return type == pointer;
    }

    TypeId add(DebugType type) {
        info_.types.all.push_back(std::move(type));
        return info_.types.all.size() - 1;
    }

    /// The type that an entry names. It is 0 while it is being read, so none can hold itself.
    TypeId type_of(const Entry& user) {
        const Entry* entry = linked(user, Attribute::type);
        if (entry == nullptr) return 0;
        const auto [known, added] = types_.try_emplace(entry, 0);
        if (added) known->second = read_type(*entry);
        return known->second;
    }

    TypeId read_type(const Entry& entry) {
        DebugType type{.name = name_of(entry), .bytes = entry.number(Attribute::byte_size)};
        switch (entry.tag) {
            case Tag::base_type:
                type.kind = kind_of_base_type(entry.number(Attribute::encoding));
                return add(std::move(type));
            case Tag::pointer:
            case Tag::reference:
            case Tag::rvalue_reference:
                pointers_.emplace_back(add({entry.tag == Tag::pointer ? DebugType::Kind::pointer
                                                                      : DebugType::Kind::reference,
                                            "", 8}),
                                       &entry);
                return pointers_.back().first;
            case Tag::const_type:
                return add({DebugType::Kind::qualified, "const", 0, type_of(entry)});
            case Tag::volatile_type:
                return add({DebugType::Kind::qualified, "volatile", 0, type_of(entry)});
            case Tag::restrict_type:
                return type_of(entry);
            case Tag::type_alias:
                return add({DebugType::Kind::alias, type.name, 0, type_of(entry)});
            case Tag::function_type:
                return add({DebugType::Kind::function, "", 0, type_of(entry)});
            case Tag::array:
                return read_array(entry);
            case Tag::enumeration:
                type.kind = DebugType::Kind::enumeration;
                break;
            case Tag::structure:
            case Tag::class_type:
                type.kind = DebugType::Kind::structure;
                break;
            case Tag::union_type:
                type.kind = DebugType::Kind::union_type;
                break;
            default:
                return 0;
        }
        for (const std::uint32_t child : entry.children) add_member(type, entries_[child]);
        return add(std::move(type));
    }

    TypeId read_array(const Entry& entry) {
        TypeId type = type_of(entry);
        for (auto child = entry.children.rbegin(); child != entry.children.rend(); ++child) {
            const Entry& range = entries_[*child];
            const dwarf::Value* last = range.find(Attribute::upper_bound);
            type = add({DebugType::Kind::array, "", 0, type,
                        last != nullptr ? last->number + 1 : range.number(Attribute::count)});
        }
        return type;
    }

    void add_member(DebugType& whole, const Entry& entry) {
        std::string name = name_of(entry);
        if (entry.tag == Tag::enumerator) {
            whole.enumerators.emplace_back(name, entry.number(Attribute::const_value));
            return;
        }
        const dwarf::Value* location = entry.find(Attribute::member_location);
        if (location == nullptr || (entry.tag != Tag::member && entry.tag != Tag::inheritance))
            return;
        const auto offset = location->block ? added_by(*location->block) : location->number;
        if (!offset) return;
        // nvcc makes a base class a member, with a name of this form.
        if (name.starts_with("__b_")) name.clear();
        Member member{name, type_of(entry), *offset};
        member.bits = entry.number(Attribute::bit_size);
        if (member.bits != 0) {
            member.first_bit = 8 * entry.number(Attribute::byte_size) -
                               entry.number(Attribute::bit_offset) - member.bits;
        }
        whole.members.push_back(std::move(member));
    }

    /// A register is given by the characters of its name, as the digits of one number.
    [[nodiscard]] std::optional<Place> register_place(std::uint64_t code) const {
        std::string name;
        for (; code != 0; code >>= 8) name.insert(name.begin(), static_cast<char>(code));
        const auto found = registers_.find(name);
        if (found == registers_.end()) return std::nullopt;
        return Place{Place::Kind::reg, found->second};
    }

    [[nodiscard]] std::optional<Place> place(dwarf::Block expression) const {
        dwarf::Cursor& in = expression.start;
        const std::uint64_t operation = in.at == expression.end ? 0 : in.fixed(1);
        if (operation == op_register) {
            const std::uint64_t code = in.number();
            return in.at == expression.end ? register_place(code) : std::nullopt;
        }
        const Reference* base = in.reference();
        if (operation != op_address || base == nullptr) return std::nullopt;
        const std::uint64_t addend = in.fixed(8);
        const std::optional<std::uint64_t> offset = added_by(expression);
        if (offset && base->kind == Reference::Kind::variable)
            return Place{Place::Kind::variable, base->index, addend + *offset};
        if (offset && base->kind == Reference::Kind::local && base->function == function_)
            return Place{Place::Kind::local, base->index, addend + *offset};
        return std::nullopt;
    }

    [[nodiscard]] std::vector<Place> places(const Entry& entry, bool& has_unknown) const {
        if (const dwarf::Value* constant = entry.find(Attribute::const_value)) {
            std::optional<dwarf::Block> bits = constant->block;
            if (!bits) return {{Place::Kind::constant, 0, constant->number}};
            const std::uint64_t size = bits->end - bits->start.at;
            if (size <= 8) return {{Place::Kind::constant, 0, bits->start.fixed(size)}};
        }
        const dwarf::Value* location = entry.find(Attribute::location);
        if (location == nullptr) return {};
        std::vector<Place> found;
        for (const dwarf::Stay& stay : location->block
                                           ? std::vector<dwarf::Stay>{{0, ~0U, *location->block}}
                                           : dwarf::read_location_list(module_, location->number)) {
            if (const std::optional<Place> known = place(stay.expression))
                found.emplace_back(*known).range = {stay.first, stay.end};
            else
                has_unknown = true;
        }
        return found;
    }

    DebugVariable variable(const Entry& entry) {
        const Entry& declared = declaration_of(entry);
        DebugVariable made{.name = name_of(declared),
                           .type = type_of(declared),
                           .file = static_cast<std::uint32_t>(declared.number(Attribute::file)),
                           .line = static_cast<std::uint32_t>(declared.number(Attribute::line)),
                           .is_parameter = entry.tag == Tag::parameter};
        made.places = places(entry, made.has_unknown_places);
        return made;
    }

    DebugScope scope(const Entry& entry, CodeRange range) {
        const dwarf::Value *low = entry.find(Attribute::low_pc),
                           *high = entry.find(Attribute::high_pc);
        if (low != nullptr && high != nullptr && low->reference != nullptr) {
            range.first = low->reference->index;
            range.end =
                high->reference != nullptr ? high->reference->index : range.first + high->number;
        }
        DebugScope made{.function = name_of(declaration_of(entry)),
                        .call_file = static_cast<std::uint32_t>(entry.number(Attribute::call_file)),
                        .call_line = static_cast<std::uint32_t>(entry.number(Attribute::call_line)),
                        .range = range};
        for (const std::uint32_t index : entry.children) {
            const Entry& child = entries_[index];
            if (child.tag == Tag::variable || child.tag == Tag::parameter)
                made.variables.push_back(variable(child));
            if (child.tag == Tag::block || child.tag == Tag::inlined_call)
                made.inner.push_back(scope(child, range));
        }
        return made;
    }

    void read_function(const Entry& entry) {
        const dwarf::Value* low = entry.find(Attribute::low_pc);
        if (low == nullptr || low->reference == nullptr ||
            low->reference->kind != Reference::Kind::code)
            return;
        function_ = low->reference->function;
        const std::vector<std::string>& names = module_.functions[function_].register_names;
        registers_.clear();
        for (std::uint32_t index = 0; index < names.size(); ++index)
            registers_.try_emplace(names[index], index);
        info_.functions[function_] = scope(entry, {});
        function_ = no_function;
    }

    static constexpr std::uint32_t no_function = ~0U;

    const Module& module_;
    const std::vector<Entry> entries_;
    DebugInfo info_;
    std::map<const Entry*, TypeId> types_;
    /// Those whose targets have yet to be read.
    std::vector<std::pair<TypeId, const Entry*>> pointers_;
    /// The function that is being read, and its registers by name.
    std::uint32_t function_ = no_function;
    std::map<std::string_view, std::uint32_t> registers_;
};

}  // namespace

const Place* DebugVariable::place_at(std::uint32_t instruction) const {
    const auto found = std::ranges::find_if(
        places, [&](const Place& place) { return place.range.holds(instruction); });
    return found == places.end() ? nullptr : &*found;
}

std::vector<const DebugScope*> DebugScope::scopes_at(std::uint32_t instruction) const {
    for (const DebugScope& scope : inner) {
        if (!scope.range.holds(instruction)) continue;
        std::vector<const DebugScope*> scopes = scope.scopes_at(instruction);
        scopes.insert(scopes.begin(), this);
        return scopes;
    }
    return {this};
}

std::vector<const DebugVariable*> DebugScope::all_variables() const {
    std::vector<const DebugVariable*> all;
    all.reserve(variables.size());
    for (const DebugVariable& variable : variables) all.push_back(&variable);
    for (const DebugScope& scope : inner) {
        const std::vector<const DebugVariable*> more = scope.all_variables();
        all.insert(all.end(), more.begin(), more.end());
    }
    return all;
}

DebugInfo read_debug_info(const Module& module) {
    return Reader(module).read();
}

}  // namespace warpschool::ptx
