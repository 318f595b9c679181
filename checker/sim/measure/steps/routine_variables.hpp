#pragma once

// Which of an unoptimised routine's ops set and use which of its variables.

#include <map>
#include <optional>

#include "record/steps.hpp"
#include "sim/code/linker.hpp"

namespace warpschool::sim {

/// Unknown for anything but a number, a pointer or a half.
steps::Type scalar_type(const ptx::DebugTypes& types, ptx::TypeId type);

/// Gives each line of source its index in a recording.
class RecordedLines {
public:
    RecordedLines(const Sources& sources, std::vector<Location>& lines)
        : sources_(sources), lines_(lines) {}

    /// steps::none for `no_line`.
    std::uint32_t index_of(LineId line);

private:
    const Sources& sources_;
    std::vector<Location>& lines_;
    std::vector<std::uint32_t> indices_;
};

/// Variables and scopes are known by their indices in the recording, to which this adds them.
class RoutineVariables {
public:
    /// From here on, this register holds the variable.
    struct Binding {
        std::uint32_t variable = 0;
        Reg reg = 0;
        /// nvcc moves a variable to another register wherever paths join. So this one sets it only
        /// if its value differs.
        bool may_only_move = false;
    };
    struct Part {
        std::uint32_t variable = 0;
        Extent extent;
    };
    struct OpFacts {
        std::uint32_t scope = 0;
        /// These hold once the op has finished.
        std::vector<Binding> bindings;
        std::vector<std::uint32_t> uses;
        /// It only carries a value across a join, under whatever line came before.
        bool is_filler = false;
    };

    RoutineVariables(Linker& linker, const Routine& routine, steps::Recording& recording,
                     RecordedLines& lines);

    std::uint32_t scope = 0;
    std::vector<OpFacts> ops;
    /// Those that lie in the frame, in the order of their offsets.
    std::vector<Part> parts;
    /// Those that a call begins with. For a kernel they lie in its arguments, and not in the frame.
    std::vector<Part> parameters;
    /// Those whose bits the compiler knows.
    std::vector<std::pair<std::uint32_t, std::uint64_t>> constants;
    /// What each pointer points to.
    std::map<std::uint32_t, ptx::TypeId> targets;
    /// Its shared and static variables, and the module's.
    std::vector<const ptx::DebugVariable*> in_memory;
    const ptx::DebugTypes* types = nullptr;

private:
    void add_scope(const ptx::DebugScope& declared, std::uint32_t parent);
    void add_variable(const ptx::DebugVariable& declared, std::uint32_t in_scope);
    std::uint32_t add_scalar(std::string name, ptx::TypeId type, std::uint32_t in_scope);
    std::vector<Part> add_parts(const ptx::DebugVariable& declared, std::uint32_t offset,
                                std::uint32_t in_scope);
    void add_parameter(const Part& part);
    /// Where the place lies, if it is one of the function's parameters.
    /// `steps::none` for a place that is no parameter.
    [[nodiscard]] std::uint32_t parameter_offset(const ptx::Place& place) const;
    /// Whether a register is one of `own`, or only ever gets copies of them.
    bool is_copy_of(Reg reg, std::vector<Reg>& own) const;
    [[nodiscard]] bool is_move(const Op& op) const;
    void pass_over_shared_exit();
    /// Returns false, having done nothing, if some place cannot be followed.
    bool bind_registers(const ptx::DebugVariable& declared, std::uint32_t variable);
    [[nodiscard]] LineId line_at(std::uint32_t file, std::uint32_t line) const;
    /// Whether the line is one that steps can be on.
    [[nodiscard]] bool is_shown(LineId line) const;

    Linker& linker_;
    const Routine& routine_;
    steps::Recording& recording_;
    RecordedLines& lines_;
    std::vector<std::vector<std::uint32_t>> writers_, readers_;
    /// The last op of each instruction.
    std::map<std::uint32_t, std::uint32_t> last_ops_;
    bool has_own_lines_ = false;
};

}  // namespace warpschool::sim
