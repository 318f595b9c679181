#pragma once

// The types of a module's variables, as its source declared them.

#include <cstdint>
#include <string>
#include <vector>

namespace warpschool::ptx {

/// Indexes DebugTypes::all. 0 is `void`, and stands for any type that is not understood.
using TypeId = std::uint32_t;

struct Member {
    /// Empty for a base class, and for a struct or union that has no name.
    std::string name;
    TypeId type = 0;
    std::uint64_t offset = 0;
    /// For a bit-field, its width, and its lowest bit within the `type` at `offset`.
    std::uint8_t bits = 0, first_bit = 0;
};

struct DebugType {
    enum class Kind : std::uint8_t {
        none,
        boolean,
        signed_integer,
        unsigned_integer,
        real,
        enumeration,
        pointer,
        reference,
        array,
        structure,
        union_type,
        function,
        alias,      ///< A typedef.
        qualified,  ///< `name` is "const" or "volatile".
    };

    Kind kind = Kind::none;
    std::string name;
    /// 0 for an array, an alias or a qualified type; DebugTypes::size_of knows theirs.
    std::uint64_t bytes = 0;
    /// What it points to, is an array of, returns or stands for.
    TypeId target = 0;
    /// Of an array's elements; 0 for `name[]`. `a[2][3]` is an array of 2 arrays.
    std::uint64_t count = 0;
    std::vector<Member> members;
    std::vector<std::pair<std::string, std::int64_t>> enumerators;
};

/// A number, half, pointer, bit-field or union within a variable.
struct Part {
    /// What follows the variable's name: ".tag[1]". Empty if the part is the whole.
    std::string path;
    TypeId type = 0;
    std::uint64_t offset = 0;
    bool in_structure = false, is_bit_field = false;
};

/// No type holds itself, other than through a pointer or a reference.
struct DebugTypes {
    std::vector<DebugType> all{1};

    /// Without its aliases and qualifiers.
    [[nodiscard]] const DebugType& plain(TypeId type) const;
    [[nodiscard]] std::uint64_t size_of(TypeId type) const;
    /// "const float*", "int[4][8]"
    [[nodiscard]] std::string name_of(TypeId type) const;
    /// The part that holds a byte. Its type is 0 if the byte is padding, or lies outside.
    [[nodiscard]] Part part_at(TypeId type, std::uint64_t offset) const;
};

}  // namespace warpschool::ptx
