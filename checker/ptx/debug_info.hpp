#pragma once

// What the debug sections of a module compiled with -G say of its variables: their names, types
// and scopes, and where they are kept.

#include "ptx/debug_types.hpp"
#include "ptx/module.hpp"

namespace warpschool::ptx {

/// Instructions of one function, from `first` up to `end`.
struct CodeRange {
    std::uint32_t first = 0, end = ~0U;

    [[nodiscard]] bool holds(std::uint32_t instruction) const {
        return instruction >= first && instruction < end;
    }
};

/// Where a variable is kept. A Variable's own `space` says in which memory.
struct Place {
    enum class Kind : std::uint8_t {
        reg,       ///< The register `index`.
        local,     ///< `offset` bytes into Function::variables[index], such as its frame.
        variable,  ///< `offset` bytes into Module::variables[index].
        constant,  ///< Nowhere: `offset` holds the bits of its value.
    };

    Kind kind = Kind::reg;
    std::uint32_t index = 0;
    std::uint64_t offset = 0;
    CodeRange range;
};

/// nvcc leaves out a variable that is never given a value.
struct DebugVariable {
    std::string name;
    TypeId type = 0;
    /// Of its declaration. `file` is a key of Module::files.
    std::uint32_t file = 0, line = 0;
    bool is_parameter = false;
    /// A variable that is assigned more than once moves from register to register. The ranges
    /// follow the order of the text, not of execution, so after a jump the register that was
    /// written last is a surer guide than they are.
    std::vector<Place> places;
    /// Some of its places are not understood, and have been left out.
    bool has_unknown_places = false;

    /// Null if it is not known there.
    [[nodiscard]] const Place* place_at(std::uint32_t instruction) const;
};

/// A function's body, a call inlined into it, or a block within either.
struct DebugScope {
    /// The function's name, without namespace or parameters. Empty for a block.
    std::string function;
    /// For an inlined call, where it was made.
    std::uint32_t call_file = 0, call_line = 0;
    CodeRange range;
    /// Parameters come in their order.
    std::vector<DebugVariable> variables;
    std::vector<DebugScope> inner;

    /// This scope and those within it that hold an instruction, outermost first.
    [[nodiscard]] std::vector<const DebugScope*> scopes_at(std::uint32_t instruction) const;
    /// Its own variables and those of every scope within it.
    [[nodiscard]] std::vector<const DebugVariable*> all_variables() const;
};

struct DebugInfo {
    DebugTypes types;
    /// __device__, __constant__ and __managed__ variables, and `extern __shared__` arrays.
    std::vector<DebugVariable> globals;
    /// By index into Module::functions.
    std::map<std::uint32_t, DebugScope> functions;
};

/// Empty for a module without debug sections. A location that is not understood is left out, and
/// never guessed. Throws Error if the sections are malformed.
DebugInfo read_debug_info(const Module& module);

}  // namespace warpschool::ptx
