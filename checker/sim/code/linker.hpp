#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ptx/debug_info.hpp"
#include "sim/code/program.hpp"
#include "sim/code/routine.hpp"
#include "sim/code/study.hpp"
#include "sim/memory/addresses.hpp"

namespace warpschool::sim {

/// One source file's device code.
struct Unit {
    ptx::Module module;
    std::string ptxas_log;
    /// Files are numbered from 0, in the order of loading.
    std::size_t number = 0;
    std::uintptr_t group = 0;
    /// These follow the module's positions, functions and variables.
    std::vector<Source> sources;
    std::vector<Routine*> routines;
    std::vector<Region*> regions;
    std::map<std::string, Routine*, std::less<>> defined;
    std::map<std::string, Region*, std::less<>> variables;
    bool initialized = false;
    std::optional<ptx::DebugInfo> debug;

    /// See SharedAddress::places.
    [[nodiscard]] bool has_places() const { return module.target.ends_with('a'); }
    /// It is read when first needed, and is empty if it cannot be.
    const ptx::DebugInfo& debug_info();
};

struct SharedVariable {
    std::string name;
    std::uint32_t bytes = 0;
    /// See SharedAddress::places. It is 0 for one that goes by its slot.
    std::uint32_t place = 0;
};

/// Gives the names in a program's PTX their addresses, and its calls their targets.
class Linker {
public:
    Linker(Memory& memory, std::vector<std::string> own_sources);
    Linker(const Linker&) = delete;
    Linker& operator=(const Linker&) = delete;
    ~Linker();

    void add_own_source(const std::string& path);
    void load(std::string_view ptx, std::string_view ptxas_log, std::uintptr_t group);
    const Kernel* kernel(std::string_view name, std::size_t file);
    Region* variable(std::string_view name, std::size_t file);
    void reset_variables();

    /// The definition of one of a unit's functions, or its declaration if there is none.
    Routine& routine(const Unit& unit, std::uint32_t function);
    /// Of every unit. They may not have been decoded.
    std::deque<Routine>& routines() { return routines_; }
    /// What a function pointer points to; null if that is no function.
    Routine* routine_at(Address address);
    /// The kernel that device code names by this address; null if there is none.
    const Kernel* kernel_at(Address address);
    /// The address within its space of one of a unit's variables; nothing if none defines it.
    std::optional<Address> address_of(const Unit& unit, std::uint32_t variable);
    /// Nothing once there are more shared variables than slots.
    std::optional<Address> shared_address(const ptx::Variable& variable);
    /// What the driver keeps in each block for the libraries.
    Address reserved_shared_address();
    /// By slot.
    [[nodiscard]] const std::vector<SharedVariable>& shared_variables() const { return shared_; }
    /// ptxas gives a function a frame of its own in each kernel that calls it.
    std::uint32_t frame_bytes(const Kernel& kernel, const Routine& routine);

    /// The unoptimised build of the same program, linked on first use to a mirror of its memory
    /// and to the same variables. Null if there is none.
    Linker* twin();
    /// Null too for a library's kernel.
    const Kernel* twin_of(const Routine& entry);
    /// The variable for which host code has a stand-in at `address`; null if there is none.
    const Region* variable_named_on_host(Address address);

    /// Those that the twin has still to load.
    std::vector<std::function<std::string()>> twin_files;
    /// The mangled name and the file of the variable, by the address of its stand-in.
    std::map<Address, std::pair<std::string, std::size_t>> host_names;
    Memory& memory;
    Sources sources;
    /// What `clock` reads. It runs on from one launch to the next.
    std::uint64_t cycles = 0;
    std::uint64_t launches = 0;

private:
    struct KernelEntry {
        Kernel kernel;
        std::map<std::string, ptx::Resources> resources;
    };

    Region* create(const ptx::Variable& variable);
    [[nodiscard]] Region* borrow(const ptx::Variable& variable, std::size_t file) const;
    void initialize();
    void initialize(const Unit& unit, std::uint32_t index);
    KernelEntry describe(Routine& entry);
    std::vector<const ptx::Variable*> static_shared_variables(Routine& entry);
    std::vector<std::uint32_t> place(const std::vector<const ptx::Variable*>& variables,
                                     const Kernel& kernel);

    std::deque<Unit> units_;
    std::deque<Routine> routines_;
    std::map<const Routine*, KernelEntry> kernels_;
    std::vector<SharedVariable> shared_;
    std::map<const ptx::Variable*, std::uint32_t> shared_slots_;
    ptx::Variable reserved_shared_;
    std::uint32_t lowest_common_place_ = SharedAddress::places;
    std::deque<std::vector<Row>> managed_;
    std::vector<std::string> own_sources_;
    std::unique_ptr<Memory> mirror_;
    std::unique_ptr<Linker> twin_;
    /// For a twin, the optimised build.
    Linker* original_ = nullptr;
    bool twin_failed_ = false;
};

/// Where a kernel's parameters lie among its arguments.
std::vector<Parameter> lay_out_parameters(const ptx::Function& entry);

}  // namespace warpschool::sim
