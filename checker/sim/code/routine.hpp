#pragma once

// Device functions in the form that the interpreter runs.

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/alu/row_loops.hpp"
#include "sim/code/sources.hpp"
#include "sim/memory/memory.hpp"

namespace warpschool::sim {

/// A register of the frame if it is 0 or more, otherwise Routine::constants[~reg].
using Reg = std::int32_t;

/// The comments list Op::regs, destinations first.
enum class Code : std::uint8_t {
    compute,          ///< As Op::function wants them.
    special,          ///< result
    local_address,    ///< result
    load_argument,    ///< elements; from the kernel's arguments at Op::offset
    load_parameter,   ///< elements; from the frame at Op::offset
    store_parameter,  ///< elements
    load,             ///< elements, address; with Op::partial, the bytes to read before that
    chosen_load,      ///< predicate, address; see Op::speculative
    store,            ///< elements, address
    atomic,           ///< results, operands, second operands, address
    allocate,         ///< result, bytes
    image,            ///< See image_op.hpp.
    fence,
    active_mask,  ///< result
    sleep,        ///< nanoseconds
    in_cluster,   ///< result, rank, address
    described,    ///< address, descriptor, line, place in it; see exec/descriptors.hpp
    mbarrier,     ///< state, arrivals, bytes, address
    arrive_in_cluster,
    group,      ///< Closes or awaits a group of Op::flight; Op::offset may stay under way.
    bulk_copy,  ///< See BulkRegs.
    // The rest may divide or stop a path.
    jump,
    indexed_jump,  ///< index
    call,          ///< address, for a call through a pointer
    ret,
    exit,
    trap,
    barrier,   ///< result, name, thread count, predicate
    await,     ///< result, state, address; nothing for the cluster's barrier
    exchange,  ///< result, predicate result, mask, value, lane, segment
    unsupported,
};

enum class Special : std::uint8_t {
    // clang-format off
    thread_x, thread_y, thread_z, block_x, block_y, block_z,
    block_size_x, block_size_y, block_size_z, grid_size_x, grid_size_y, grid_size_z,
    lane, lanes_equal, lanes_below, lanes_up_to, lanes_above, lanes_from,
    warp, warps, multiprocessor, multiprocessors, grid, dynamic_shared_bytes, shared_bytes,
    cluster_x, cluster_y, cluster_z, clusters_x, clusters_y, clusters_z,
    in_cluster_x, in_cluster_y, in_cluster_z, cluster_size_x, cluster_size_y, cluster_size_z,
    rank, ranks, has_clusters, reserved_shared,
    clock, clock_high, timer, timer_high, workspace_high, workspace_low, zero,
    // clang-format on
};

enum class Atomic : std::uint8_t { add, min, max, inc, dec, bit_and, bit_or, bit_xor, swap, cas };
enum class Barrier : std::uint8_t { sync, arrive, warpgroup, count, all, any };
enum class Exchange : std::uint8_t {
    // clang-format off
    sync, shuffle_up, shuffle_down, shuffle_xor, shuffle_index,
    all, any, uniform, ballot, match_any, match_all,
    elect, reduce, whole_warp,
    // clang-format on
};

constexpr bool is_shuffle(Exchange kind) {
    return kind >= Exchange::shuffle_up && kind <= Exchange::shuffle_index;
}
/// Exchange::whole_warp is where the lanes gather for a matrix instruction.
constexpr bool passes_values(Exchange kind) {
    return kind != Exchange::sync && kind != Exchange::whole_warp;
}
/// Positions in the Op::regs of an exchange.
struct ExchangeRegs {
    static constexpr unsigned mask = 2, value = 3, lane = 4, segment = 5;
};

enum class InCluster : std::uint8_t { map, rank };
enum class Mbarrier : std::uint8_t {
    init,
    invalidate,
    update,
    /// An update that also lowers the count for later phases.
    drop,
    /// An update that is made when the thread's work of the kind Op::flight has finished.
    after_copies,
};
enum class Await : std::uint8_t { test_state, test_parity, try_state, try_parity, cluster };
enum class Group : std::uint8_t { commit, wait };

/// Work that goes on after its instruction, by how a thread learns that it has finished.
enum class Flight : std::uint8_t { none, copy_group, bulk_group, product_group, mbarrier };

/// Positions in the Op::regs of a bulk copy, whose addresses are generic. For a tensor, the global
/// address is its map's, and coordinates follow. Op::mode is the number of those.
struct BulkRegs {
    static constexpr unsigned to = 0, from = 1, bytes = 2, mbarrier = 3, blocks = 4,
                              coordinates = 5;
};

/// What a load or store promises to other threads.
enum class Strength : std::uint8_t { plain, is_volatile, atomic };
enum class Scope : std::uint8_t { block, device };
/// What the value of a load or an atomic is for.
enum class Purpose : std::uint8_t {
    none,
    data,
    /// It is tested, or waited on in a loop, as a flag or a ticket is.
    signal,
};

/// See Op::pattern.
inline constexpr std::uint8_t kept_patterns = 8;

struct Op {
    Code code = Code::unsupported;
    /// A Special, Atomic, Barrier, Exchange or the like, according to `code`.
    std::uint8_t variant = 0;
    /// So many of the first `regs` are written.
    std::uint16_t destinations = 0;
    bool guarded = false, guard_negated = false;
    /// An observer sets this to hear event::Executing for this op, in every warp from then on.
    mutable bool watched = false;
    /// The predicate that a barrier, a vote or a chosen load takes is inverted.
    bool negated = false;
    /// Computes nothing: only copies, packs or unpacks bits.
    bool moves_bits = false;
    /// See Grid::surcharge.
    std::uint8_t surcharge = 0;
    /// An instruction may become several ops. This is set in all of them but the last.
    bool auxiliary = false;
    /// It gives the same in every thread of a launch, and nothing else writes its results.
    bool is_invariant = false;
    /// Where in Grid::patterns an access keeps which lanes' addresses are neighbours; and whether
    /// an earlier one from the same register has just left that there.
    std::uint8_t pattern = kept_patterns;
    bool reuses_pattern = false;
    /// Of `regs`, in Frame::operands.
    std::uint32_t first_operand = 0;
    Reg guard = 0;
    /// The only lanes that can take part in a load or a store.
    Lanes only_lanes = all_lanes;
    std::uint32_t mode = 0;
    alu::Function function = nullptr;
    /// For a compute op whose lanes depend on each other: which results its spoilt sources spoil.
    /// See alu::spoilt_by_product.
    alu::Function spoils = nullptr;
    std::vector<Reg> regs;

    ptx::Type type = ptx::Type::b32;
    std::uint8_t element_bytes = 0, elements = 0;
    /// The address is within shared memory. All others are generic.
    bool shared = false;
    Strength strength = Strength::plain;
    bool releases = false, acquires = false;
    /// Through the read-only cache.
    bool read_only = false;
    /// A load that reads only its first bytes, and gives zeros for the rest.
    bool partial = false;
    /// The simulator moves the bytes at once, but a GPU may do so at any time before the wait.
    Flight flight = Flight::none;
    Purpose purpose = Purpose::none;
    Scope scope = Scope::device;
    /// Its scope takes in the host.
    bool system_wide = false;
    /// The value read may decide what this thread, or one that it passes it to, does next.
    bool decides = false;
    /// A load next to others, or from the same pointer, as in the copy of a struct.
    bool in_group = false;
    /// A load whose word is stored back with some bits replaced, as for a bit-field.
    bool is_rewritten = false;
    /// A load that the optimiser may have taken out of a branch. It can race only in the lanes
    /// that go on to choose its value, so a Code::chosen_load checks it once those are known.
    bool speculative = false;
    /// A compute op that is `selp`; `setp` or the like; `cvta.shared`.
    bool selects = false, compares = false, makes_shared_address = false;
    /// For the `and` or `or` of two predicates, the value of one that decides the result.
    std::optional<bool> decided_by;
    /// A jump's destination, or an index into Routine::calls, Routine::jump_tables or
    /// Routine::unsupported.
    std::uint32_t target = 0;
    std::uint64_t offset = 0;
    Source source;
    /// Indexes the function's instructions. It is 0 for a jump or a return that was added.
    std::uint32_t instruction = 0;
    /// The region that it used last, which is most likely the next.
    mutable Region* region = nullptr;

    template <class Variant>
    [[nodiscard]] Variant as() const {
        return static_cast<Variant>(variant);
    }
    [[nodiscard]] Reg address() const { return regs.back(); }
    [[nodiscard]] std::span<const Reg> results() const { return {regs.data(), destinations}; }
    [[nodiscard]] std::span<const Reg> sources() const {
        return std::span(regs).subspan(destinations);
    }
    [[nodiscard]] unsigned bytes() const { return element_bytes * elements; }
    [[nodiscard]] bool is_access() const {
        return code == Code::load || code == Code::store || code == Code::atomic;
    }
    /// Whether the lanes that execute it do not go on to the next op.
    [[nodiscard]] bool leaves() const {
        return code == Code::jump || code == Code::indexed_jump || code == Code::ret ||
               code == Code::exit || code == Code::trap;
    }
};

/// Bytes of each thread's frame.
struct Extent {
    std::uint32_t offset = 0, bytes = 0;
};

struct Routine;

struct CallSite {
    /// Null for a call through a pointer.
    Routine* callee = nullptr;
    std::vector<Extent> arguments, results;
};

struct Kernel;
struct Unit;

struct Routine {
    std::uint32_t index = 0;
    Unit* unit = nullptr;
    const ptx::Function* function = nullptr;
    /// What a pointer to it holds.
    Address address = 0;

    // The rest is filled in by `decode`. The ops are in the order in which divergent lanes should
    // run, lowest first, so that they meet again as early as they can.
    std::vector<Op> ops;
    std::vector<Row> constants;
    std::uint32_t register_count = 0;
    std::uint32_t local_bytes = 0;
    /// Those of the function's variables that are in the frame, by their indices.
    std::map<std::uint32_t, Extent> extents;
    std::vector<Extent> parameters, results;
    /// The local variables that a pointer may be taken to.
    std::vector<Extent> objects;
    std::vector<CallSite> calls;
    std::vector<std::vector<std::uint32_t>> jump_tables;
    std::vector<std::string> unsupported;

    /// The frame that ptxas gave it in the kernel that called it last.
    struct KnownFrame {
        const Kernel* kernel = nullptr;
        std::uint32_t bytes = 0;
    };
    mutable KnownFrame known_frame;
    /// See `study`.
    mutable std::vector<std::shared_ptr<void>> studies;

    [[nodiscard]] const ptx::Instruction& instruction_of(const Op& op) const {
        return function->instructions[op.instruction];
    }
};

template <class Visit>
void for_each_jump_target(Routine& routine, Visit visit) {
    for (Op& op : routine.ops) {
        if (op.code == Code::jump) visit(op.target);
    }
    for (auto& table : routine.jump_tables) std::for_each(table.begin(), table.end(), visit);
}

}  // namespace warpschool::sim
