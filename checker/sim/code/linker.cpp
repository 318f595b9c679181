#include "sim/code/linker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/mangling.hpp"
#include "base/numbers.hpp"
#include "hardware/limits.hpp"
#include "sim/memory/addresses.hpp"

namespace warpschool::sim {
namespace {

constexpr unsigned code_spacing = 16;
/// A twin's functions have addresses apart, since it meets pointers to the original's in memory.
constexpr Address original_code = start_of(Window::code), twin_code = original_code + (1 << 30);

/// The part of the log that is about one kernel and what it calls.
std::string_view section_for(std::string_view log, const std::string& kernel) {
    constexpr std::string_view heading = "Compiling entry function '";
    const std::size_t begin = log.find(fmt::format("{}{}'", heading, kernel));
    if (begin == std::string_view::npos) return log;
    return log.substr(begin, log.find(heading, begin + 1) - begin);
}

/// Looks in `units[file]` first, then in its group, then in all.
template <class Units, class Table>
auto look_up(Units& units, Table Unit::*table, std::string_view name, std::size_t file) {
    const auto look_in = [&](const Unit& unit) {
        const auto entry = (unit.*table).find(name);
        return entry == (unit.*table).end() ? nullptr : entry->second;
    };
    auto found = file < units.size() ? look_in(units[file]) : nullptr;
    for (const bool anywhere : {file >= units.size(), true}) {
        for (auto unit = units.begin(); found == nullptr && unit != units.end(); ++unit) {
            if (anywhere || unit->group == units[file].group) found = look_in(*unit);
        }
    }
    return found;
}

std::optional<Dim3> shape_of(ptx::Tuning::Shape extents) {
    if (extents.empty()) return std::nullopt;
    extents.resize(3, 1);
    return Dim3{extents[0], extents[1], extents[2]};
}

}  // namespace

const ptx::DebugInfo& Unit::debug_info() {
    try {
        if (!debug) debug = ptx::read_debug_info(module);
    } catch (const Error&) {
        debug.emplace();
    }
    return *debug;
}

Linker::Linker(Memory& memory, std::vector<std::string> own_sources)
    : memory(memory),
      sources(own_sources),
      shared_(SharedAddress::dynamic_slot + 1),
      own_sources_(std::move(own_sources)) {}

Linker::~Linker() = default;

void Linker::add_own_source(const std::string& path) {
    own_sources_.push_back(path);
    sources.add_own(path);
    if (twin_ != nullptr) twin_->add_own_source(path);
}

void Linker::load(std::string_view ptx, std::string_view ptxas_log, std::uintptr_t group) {
    units_.push_back({.module = ptx::parse(ptx),
                      .ptxas_log = std::string(ptxas_log),
                      .number = units_.size(),
                      .group = group});
    Unit& unit = units_.back();
    unit.sources = sources.locate(unit.module);
    for (const ptx::Function& function : unit.module.functions) {
        const auto index = static_cast<std::uint32_t>(routines_.size());
        const Address address =
            (original_ != nullptr ? twin_code : original_code) + Address{index} * code_spacing;
        routines_.push_back({index, &unit, &function, address});
        unit.routines.push_back(&routines_.back());
        if (function.is_defined) unit.defined[function.name] = &routines_.back();
    }
    unit.regions.resize(unit.module.variables.size());
    for (std::size_t index = 0; index < unit.regions.size(); ++index) {
        const ptx::Variable& variable = unit.module.variables[index];
        if (variable.is_extern || variable.space == ptx::Space::shared) continue;
        // Linked files share one copy of a template's variable, which each of them defines.
        const auto has_it = [&](const Unit& other) {
            return other.group == group && other.variables.contains(variable.name);
        };
        if (variable.is_weak && std::ranges::any_of(units_, has_it)) continue;
        Region* const borrowed = borrow(variable, unit.number);
        unit.regions[index] = unit.variables[variable.name] =
            borrowed != nullptr ? borrowed : create(variable);
    }
}

Region* Linker::create(const ptx::Variable& variable) {
    Region* region = nullptr;
    // A GPU ignores what a __device__ variable asks for beyond this.
    constexpr std::uint64_t usual_alignment = 256;
    const std::uint64_t alignment = std::max<std::uint64_t>(variable.alignment, usual_alignment);
    if (!variable.is_managed) {
        region = memory.allocate_variable(
            variable.size, variable.space == ptx::Space::constant ? alignment : usual_alignment);
    } else if (variable.size <= memory.capacity()) {
        auto& host = managed_.emplace_back((variable.size + alignment) / sizeof(Row) + 1);
        const Address start = round_up(reinterpret_cast<Address>(host.data()), alignment);
        region = memory.adopt(reinterpret_cast<void*>(start), variable.size, MemoryKind::managed);
    }
    if (region == nullptr) {
        throw Error(fmt::format("The variable `{}` needs {} bytes, more than the device has.",
                                unmangled(variable.name), variable.size));
    }
    region->name = unmangled(variable.name);
    region->constant = variable.space == ptx::Space::constant;
    return region;
}

// The compiler numbers its own strings and tables, and not alike in both builds.
Region* Linker::borrow(const ptx::Variable& variable, std::size_t file) const {
    if (original_ == nullptr || file >= original_->units_.size()) return nullptr;
    const Unit& unit = original_->units_[file];
    const auto same = std::ranges::find_if(unit.module.variables, [&](const ptx::Variable& each) {
        return each.name == variable.name && each.size == variable.size &&
               each.initial == variable.initial;
    });
    return same == unit.module.variables.end() ? nullptr
                                               : unit.regions[same - unit.module.variables.begin()];
}

Linker* Linker::twin() {
    if (twin_ == nullptr && !twin_files.empty()) {
        mirror_ = Memory::mirror_of(memory);
        twin_ = std::make_unique<Linker>(*mirror_, own_sources_);
        twin_->original_ = this;
    }
    try {
        for (const auto& read_ptx : std::exchange(twin_files, {})) {
            if (!twin_failed_) twin_->load(read_ptx(), "", units_.at(twin_->units_.size()).group);
        }
    } catch (const Error&) {
        // The program runs as well without it.
        twin_failed_ = true;
    }
    return twin_failed_ ? nullptr : twin_.get();
}

const Kernel* Linker::twin_of(const Routine& entry) {
    const auto& code = entry.function->instructions;
    if (code.empty() || entry.unit->module.is_debug ||
        entry.unit->sources[code[0].position].in_library || twin() == nullptr) {
        return nullptr;
    }
    return twin_->kernel(entry.function->name, entry.unit->number);
}

const Region* Linker::variable_named_on_host(Address address) {
    const auto after = host_names.upper_bound(address);
    if (after == host_names.begin()) return nullptr;
    const auto& [first, name] = *std::prev(after);
    const Region* region = variable(name.first, name.second);
    return region != nullptr && address - first < region->bytes ? region : nullptr;
}

// Initial values wait until they are needed, since they may point into files loaded later.
void Linker::initialize() {
    for (Unit& unit : units_) {
        if (std::exchange(unit.initialized, true)) continue;
        for (std::uint32_t index = 0; index < unit.regions.size(); ++index) initialize(unit, index);
    }
}

void Linker::initialize(const Unit& unit, std::uint32_t index) {
    const Region* region = unit.regions[index];
    if (region == nullptr || region->freed) return;
    if (original_ != nullptr && original_->memory.find(region->address) == region) return;
    const ptx::Variable& variable = unit.module.variables[index];
    memory.fill(region->address, 0, region->bytes);
    memory.write(region->address, variable.initial.data(), variable.initial.size());
    for (const ptx::Relocation& relocation : variable.relocations) {
        Address target = relocation.is_function ? routine(unit, relocation.target).address
                                                : address_of(unit, relocation.target).value_or(0);
        if (relocation.generic && !relocation.is_function &&
            unit.module.variables[relocation.target].space == ptx::Space::shared) {
            target += start_of(Window::shared);
        }
        const Address value = (target + relocation.addend) >> relocation.shift;
        memory.write(region->address + relocation.offset, &value, relocation.size);
    }
}

void Linker::reset_variables() {
    for (Unit& unit : units_) unit.initialized = false;
    initialize();
}

Region* Linker::variable(std::string_view name, std::size_t file) {
    initialize();
    return look_up(units_, &Unit::variables, name, file);
}

const Kernel* Linker::kernel(std::string_view name, std::size_t file) {
    initialize();
    Routine* entry = look_up(units_, &Unit::defined, name, file);
    if (entry == nullptr || !entry->function->is_entry) return nullptr;
    auto known = kernels_.find(entry);
    if (known == kernels_.end()) known = kernels_.emplace(entry, describe(*entry)).first;
    return &known->second.kernel;
}

Linker::KernelEntry Linker::describe(Routine& entry) {
    const ptx::Function& function = *entry.function;
    auto resources = ptx::parse_resources(section_for(entry.unit->ptxas_log, function.name));
    Kernel kernel{.mangled_name = function.name,
                  .name = unmangled(function.name),
                  .parameters = lay_out_parameters(function),
                  .required_block = shape_of(function.tuning.required_threads),
                  .required_cluster = shape_of(function.tuning.cluster_blocks),
                  .max_cluster_blocks = function.tuning.max_cluster_blocks.value_or(0),
                  .needs_clusters = function.tuning.explicit_cluster,
                  .grid_is_of_clusters = function.tuning.blocks_are_clusters,
                  .frame_bytes = resources[function.name].frame_bytes,
                  .registers = resources[function.name].registers,
                  .barriers = resources[function.name].barriers,
                  .architecture = entry.unit->module.architecture,
                  .routine = &entry};
    if (!kernel.parameters.empty()) {
        kernel.parameter_bytes = kernel.parameters.back().offset + kernel.parameters.back().bytes;
    }
    for (const std::uint32_t extent : function.tuning.max_threads) {
        kernel.max_threads = std::max(kernel.max_threads, 1U) * extent;
    }
    for (const Region* region : entry.unit->regions) {
        if (region != nullptr && region->constant) kernel.constant_bytes += region->bytes;
    }
    const std::vector<const ptx::Variable*> shared = static_shared_variables(entry);
    for (const ptx::Variable* variable : shared) {
        kernel.static_shared_bytes =
            round_up(kernel.static_shared_bytes, variable->alignment) + variable->size;
    }
    if (entry.unit->has_places()) kernel.placed_slots = place(shared, kernel);
    return {std::move(kernel), std::move(resources)};
}

// Static variables go downwards from the top, clear of the most dynamic memory that a launch could
// have beside them. Those that several kernels may use come first, and never share a place.
std::vector<std::uint32_t> Linker::place(const std::vector<const ptx::Variable*>& variables,
                                         const Kernel& kernel) {
    constexpr std::int64_t gap = 512, widest_swizzle = 1024, all_banks = 128;
    const std::int64_t most = hardware::default_limits.shared_bytes_per_multiprocessor();
    std::vector<std::uint32_t> slots;
    const auto put = [&](const ptx::Variable& variable, std::uint32_t& lowest, std::int64_t taken) {
        const bool is_new = !shared_slots_.contains(&variable);
        if (!shared_address(variable)) return;
        SharedVariable& shared = shared_[shared_slots_[&variable]];
        const std::int64_t step = shared.bytes < 2 * all_banks ? all_banks : widest_swizzle;
        const std::int64_t place = (lowest - gap - shared.bytes) / step * step;
        if (is_new && place + taken >= most) shared.place = lowest = place;
        if (shared.place != 0) slots.push_back(shared_slots_[&variable]);
    };
    const auto is_own = [&](const ptx::Variable* variable) {
        return std::ranges::any_of(kernel.routine->function->variables,
                                   [&](const ptx::Variable& own) { return &own == variable; });
    };
    for (const ptx::Variable* variable : variables) {
        if (!is_own(variable))
            put(*variable, lowest_common_place_, static_cast<std::int64_t>(variable->size));
    }
    std::uint32_t lowest = lowest_common_place_;
    for (const ptx::Variable* variable : variables) {
        if (is_own(variable)) put(*variable, lowest, kernel.static_shared_bytes);
    }
    return slots;
}

std::vector<const ptx::Variable*> Linker::static_shared_variables(Routine& entry) {
    std::vector<const ptx::Variable*> found;
    std::set<const void*> seen{&entry};
    const auto count = [&](const ptx::Variable& variable) {
        if (variable.space != ptx::Space::shared || !seen.insert(&variable).second) return;
        if (!variable.is_extern) found.push_back(&variable);
    };
    std::vector<const Routine*> pending{&entry};
    while (!pending.empty()) {
        const Routine& user = *pending.back();
        pending.pop_back();
        for (const ptx::Instruction& instruction : user.function->instructions) {
            for (const ptx::Operand& whole : instruction.operands) {
                using Kind = ptx::Operand::Kind;
                const ptx::Operand& operand =
                    whole.kind == Kind::address ? whole.elements[0] : whole;
                if (operand.kind == Kind::variable)
                    count(user.unit->module.variables[operand.index]);
                if (operand.kind == Kind::local) count(user.function->variables[operand.index]);
                if (operand.kind != Kind::function) continue;
                const Routine& callee = routine(*user.unit, operand.index);
                // A kernel that it launches has blocks of its own.
                if (!callee.function->is_entry && seen.insert(&callee).second)
                    pending.push_back(&callee);
            }
        }
    }
    return found;
}

std::uint32_t Linker::frame_bytes(const Kernel& kernel, const Routine& routine) {
    auto& resources = kernels_.at(kernel.routine).resources;
    const std::string& name = routine.function->name;
    if (!resources.contains(name)) {
        resources[name] = ptx::parse_resources(routine.unit->ptxas_log)[name];
    }
    return resources[name].frame_bytes;
}

Routine& Linker::routine(const Unit& unit, std::uint32_t function) {
    Routine& declared = *unit.routines[function];
    if (declared.function->is_defined) return declared;
    Routine* defined = look_up(units_, &Unit::defined, declared.function->name, unit.number);
    return defined != nullptr ? *defined : declared;
}

Routine* Linker::routine_at(Address address) {
    if (const Routine* same = original_ != nullptr ? original_->routine_at(address) : nullptr)
        return look_up(units_, &Unit::defined, same->function->name, same->unit->number);
    const Address index = (address - routines_.front().address) / code_spacing;
    const bool valid = index < routines_.size() && address % code_spacing == 0;
    return valid && !routines_[index].function->is_entry ? &routines_[index] : nullptr;
}

const Kernel* Linker::kernel_at(Address address) {
    const Address index = (address - routines_.front().address) / code_spacing;
    if (index >= routines_.size() || address % code_spacing != 0) return nullptr;
    return kernel(routines_[index].function->name, routines_[index].unit->number);
}

std::optional<Address> Linker::address_of(const Unit& unit, std::uint32_t variable) {
    const ptx::Variable& declared = unit.module.variables[variable];
    if (declared.space == ptx::Space::shared) {
        return declared.is_extern && unit.has_places() ? SharedAddress::dynamic_place
                                                       : shared_address(declared);
    }
    const Region* region = unit.regions[variable];
    if (region == nullptr) region = look_up(units_, &Unit::variables, declared.name, unit.number);
    if (region == nullptr) return std::nullopt;
    return region->address;
}

std::optional<Address> Linker::shared_address(const ptx::Variable& variable) {
    if (variable.is_extern) return SharedAddress{.slot = SharedAddress::dynamic_slot}.packed();
    if (!shared_slots_.contains(&variable)) {
        if (shared_.size() == SharedAddress::first_remote_slot ||
            variable.size > SharedAddress::bias)
            return {};
        shared_slots_[&variable] = shared_.size();
        shared_.push_back({unmangled(variable.name), static_cast<std::uint32_t>(variable.size)});
    }
    const std::uint32_t slot = shared_slots_[&variable];
    return shared_[slot].place != 0 ? shared_[slot].place : SharedAddress{slot}.packed();
}

Address Linker::reserved_shared_address() {
    if (reserved_shared_.name.empty())
        reserved_shared_ = {.name = "reserved",
                            .size = hardware::default_limits.reserved_shared_bytes};
    return shared_address(reserved_shared_).value_or(0);
}

std::vector<Parameter> lay_out_parameters(const ptx::Function& entry) {
    std::vector<Parameter> parameters;
    std::uint32_t end = 0;
    for (const std::uint32_t index : entry.parameters) {
        const ptx::Variable& variable = entry.variables[index];
        const auto offset = static_cast<std::uint32_t>(round_up(end, variable.alignment));
        parameters.push_back({offset, static_cast<std::uint32_t>(variable.size)});
        end = offset + variable.size;
    }
    return parameters;
}

Program::Program(Memory& memory, std::vector<std::string> own_sources)
    : linker_(std::make_unique<Linker>(memory, std::move(own_sources))) {}

Program::~Program() = default;

void Program::add_own_source(const std::string& path) {
    linker_->add_own_source(path);
}

void Program::load(std::string_view ptx, std::string_view ptxas_log, std::uintptr_t group) {
    linker_->load(ptx, ptxas_log, group);
}

void Program::offer_unoptimised(std::function<std::string()> read_ptx) {
    linker_->twin_files.push_back(std::move(read_ptx));
}

void Program::name_on_host(const void* stand_in, std::string mangled_name, std::size_t file) {
    linker_->host_names[reinterpret_cast<Address>(stand_in)] = {std::move(mangled_name), file};
}

const Kernel* Program::kernel(std::string_view mangled_name, std::size_t file) {
    return linker_->kernel(mangled_name, file);
}

Region* Program::variable(std::string_view mangled_name, std::size_t file) {
    return linker_->variable(mangled_name, file);
}

void Program::reset_variables() {
    linker_->reset_variables();
}

}  // namespace warpschool::sim
