#pragma once

// The arrays of a recording: their names and types, and which an address belongs to.

#include <optional>

#include "sim/exec/grid.hpp"
#include "sim/measure/steps/routine_variables.hpp"

namespace warpschool::sim {

class RecordedArrays {
public:
    explicit RecordedArrays(std::vector<steps::Array>& arrays) : arrays_(arrays) {}

    /// Learns the declarations that the routine can see.
    void declare(const RoutineVariables& routine);
    /// The array that holds a generic address, or that it most likely ran off.
    std::optional<std::uint32_t> near(const Step& step, Address address);
    /// An allocation has no name or type, so it takes those of the first pointer to it.
    void pointed_to(const Step& step, Address address, const std::string& name,
                    const RoutineVariables& routine, ptx::TypeId target);
    /// Failing that, its cells are what first reads or writes it.
    void accessed(std::uint32_t array, const Op& op);

private:
    struct Declared {
        steps::Type cell;
        std::uint32_t columns = 0;
        std::uint64_t bytes = 0;
        std::string name;
    };

    std::vector<steps::Array>& arrays_;
    std::map<Address, std::uint32_t> by_address_;
    std::vector<bool> is_named_;
    std::vector<Declared> declared_;
};

}  // namespace warpschool::sim
