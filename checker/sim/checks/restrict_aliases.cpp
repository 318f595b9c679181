// Memory that is used through two parameters of one call, where one of them is __restrict__ and
// one of the uses is a write. A kernel's call takes in all of its threads. Nothing is watched
// unless two such parameters point into the same object.
#include <fmt/core.h>

#include <cstring>
#include <unordered_map>

#include "base/mangling.hpp"
#include "sim/checks/checks.hpp"
#include "sim/checks/memory_names.hpp"
#include "sim/checks/pointer_parameters.hpp"
#include "sim/code/declarations.hpp"
#include "sim/exec/request.hpp"

namespace warpschool::sim {
namespace {

/// How one parameter has used 64 bytes.
struct UsedBytes {
    std::uint64_t read = 0, written = 0;
    LineId read_at = no_line, written_at = no_line;
};

/// How one parameter has used memory, by address divided by 64.
class UsedMemory {
public:
    UsedBytes& operator[](std::uint64_t word) { return pages_[word / words][word % words]; }
    [[nodiscard]] UsedBytes at(std::uint64_t word) const {
        const auto page = pages_.find(word / words);
        return page == pages_.end() ? UsedBytes{} : page->second[word % words];
    }

private:
    static constexpr unsigned words = 16;
    std::unordered_map<std::uint64_t, std::array<UsedBytes, words>> pages_;
};

/// One call whose parameters may alias.
struct WatchedCall {
    const std::vector<DeclaredParameter>* parameters = nullptr;
    /// For each parameter, those that it must keep apart from.
    std::vector<std::vector<std::uint32_t>> rivals;
    /// By lane and parameter. A kernel's threads all count as lane 0.
    std::map<std::pair<unsigned, std::uint32_t>, UsedMemory> used;
};

Address pointer_at(const void* bytes) {
    Address address = 0;
    std::memcpy(&address, bytes, sizeof address);
    return address;
}

/// Equal for addresses in the same allocation, shared variable or frame, and 0 for one in none.
Address object_key(const Memory& memory, Address address) {
    if (window_of(address) == Window::shared) return address >> SharedAddress::offset_bits;
    if (window_of(address) == Window::local) return address >> LocalAddress::offset_bits;
    const Region* region = memory.nearest(address);
    return region == nullptr ? 0 : region->address;
}

class RestrictCheck {
public:
    RestrictCheck(Grid& grid, Reporter& reporter) : grid_(grid), reporter_(reporter) {
        std::vector<Address> objects;
        objects.reserve(grid.kernel.parameters.size());
        for (const Parameter& parameter : grid.kernel.parameters) {
            objects.push_back(
                parameter.bytes != sizeof(Address)
                    ? 0
                    : object_key(grid.linker.memory,
                                 pointer_at(grid.config.arguments.data() + parameter.offset)));
        }
        watch(kernel_, *grid.kernel.routine, objects);
        grid.must_run_in_order |= listening_;
    }

    void on(const event::Called& event) {
        const Step& step = event.step;
        const Routine& callee = *event.callee.routine;
        if (!callee.unit->module.is_debug) return;
        WatchedCall& call = calls_[event.callee];
        if (!call.rivals.empty()) call = {};
        const auto& parameters = study<DeclaredParameters>(grid_.linker, callee).all;
        if (std::ranges::none_of(parameters, &DeclaredParameter::is_restrict) ||
            parameters.size() != event.site.arguments.size())
            return;
        for_each_lane(step.lanes, [&](unsigned lane) {
            std::vector<Address> objects(parameters.size());
            for (std::size_t at = 0; at < objects.size(); ++at) {
                if (!parameters[at].is_address()) continue;
                const std::byte* bytes =
                    step.frame.locals_of(lane) + event.site.arguments[at].offset;
                objects[at] = object_key(grid_.linker.memory, pointer_at(bytes));
            }
            watch(call, callee, objects);
        });
    }

private:
    /// Is added only once there is a call to watch.
    struct Listener {
        RestrictCheck& check;
        void on(const event::Accessed& event) const { check.note(event.step, event.request); }
    };

    void watch(WatchedCall& call, const Routine& routine, const std::vector<Address>& objects) {
        for (std::uint32_t a = 0; a < objects.size(); ++a) {
            for (std::uint32_t b = 0; b < objects.size(); ++b) {
                if (a == b || objects[a] == 0 || objects[a] != objects[b]) continue;
                const auto& parameters = study<DeclaredParameters>(grid_.linker, routine).all;
                if (parameters.empty() || !(parameters[a].is_restrict || parameters[b].is_restrict))
                    continue;
                call.parameters = &parameters;
                call.rivals.resize(objects.size());
                if (std::ranges::count(call.rivals[a], b) == 0) call.rivals[a].push_back(b);
                if (!std::exchange(listening_, true))
                    grid_.observers.add<Listener>(Listener{*this});
            }
        }
    }

    void note(const Step& step, const Request& request) {
        if (step.op.speculative || !step.op.is_access()) return;
        trace_address(step, [&](const Frame& frame, std::uint32_t parameter) {
            const bool is_kernel = frame.caller == nullptr;
            WatchedCall& call = is_kernel ? kernel_ : calls_[frame];
            if (call.parameters == nullptr || call.rivals[parameter].empty()) return;
            const Access access{step, frame, call, parameter, request.use != Use::read};
            for (const Piece& piece : request) {
                if (is_kernel) {
                    note(access, piece, 0);
                } else {
                    for_each_lane(piece.lanes(),
                                  [&](unsigned lane) { note(access, piece.only(lane), lane); });
                }
            }
        });
    }

    struct Access {
        const Step& step;
        const Frame& frame;
        WatchedCall& call;
        std::uint32_t parameter;
        bool writes;
    };

    void note(const Access& access, const Piece& piece, unsigned owner) {
        WatchedCall& call = access.call;
        for_each_word(piece.address, piece.bytes(), [&](std::uint64_t word, std::uint64_t mask) {
            if (call.parameters == nullptr) return;
            UsedBytes& own = call.used[{owner, access.parameter}][word];
            (access.writes ? own.written : own.read) |= mask;
            (access.writes ? own.written_at : own.read_at) = access.step.line();
            for (const std::uint32_t rival : call.rivals[access.parameter]) {
                const UsedBytes other = call.used[{owner, rival}].at(word);
                const bool wrote = (other.written & mask) != 0;
                const std::uint64_t both = mask & (wrote           ? other.written
                                                   : access.writes ? other.read
                                                                   : 0);
                if (both == 0) continue;
                report(access, word * 64 + std::countr_zero(both), rival, wrote,
                       wrote ? other.written_at : other.read_at);
                call.parameters = nullptr;
                return;
            }
        });
    }

    void report(const Access& access, Address address, std::uint32_t rival, bool rival_wrote,
                LineId rival_line) {
        const Step& step = access.step;
        const Routine& routine = *access.frame.routine;
        const Reporter::Key key{FindingKind::restrict_alias, routine.ops[0].source.line};
        reporter_.report(key, [&](Finding& finding) {
            const DeclaredParameter &own = (*access.call.parameters)[access.parameter],
                                    &other = (*access.call.parameters)[rival];
            const auto through = [](bool wrote, const DeclaredParameter& parameter) {
                return fmt::format("{} through `{}`", wrote ? "written" : "read", parameter.name);
            };
            const bool is_kernel = access.frame.caller == nullptr;
            finding.message = fmt::format(
                "the parameters `{}` and `{}`{} lead to the same memory: {} was {} and {}. "
                "__restrict__ promises the compiler that they never overlap, so it may use an old "
                "value.",
                other.name, own.name,
                is_kernel ? "" : fmt::format(" of `{}`", unmangled(routine.function->name)),
                name_element(step, address, step.op.element_bytes).text,
                through(rival_wrote, other), through(access.writes, own));
            finding.locations = {
                reporter_.at(step.line(), through(access.writes, own)),
                reporter_.at(rival_line, through(rival_wrote, other)),
                (own.is_restrict ? own : other).declared_at,
                reporter_.at(access.frame.called_at.line, "given the same memory twice here")};
            finding.locations[2].label = "declared __restrict__ here";
        });
    }

    Grid& grid_;
    Reporter& reporter_;
    WatchedCall kernel_;
    BySlot<WatchedCall> calls_;
    bool listening_ = false;
};

}  // namespace

void add_restrict_check(Grid& grid, Reporter& reporter) {
    grid.observers.add<RestrictCheck>(grid, reporter);
}

}  // namespace warpschool::sim
