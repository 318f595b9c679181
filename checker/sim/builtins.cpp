#include "sim/builtins.hpp"

#include <fmt/core.h>

#include <cstring>

#include "base/mangling.hpp"
#include "base/numbers.hpp"
#include "sim/calls.hpp"
#include "sim/device_printf.hpp"
#include "sim/places.hpp"
#include "sim/undefined.hpp"

namespace warpschool::sim {
namespace {

constexpr std::uint64_t heap_granule = 16, builtin_surcharge = 32;
/// Each allocation is remembered for good, so this also bounds the memory that an endless loop
/// takes.
constexpr std::uint64_t allocation_surcharge = 512;

/// One lane's call.
class BuiltinCall : public PrintfMemory {
public:
    BuiltinCall(const Step& step, const CallSite& site, unsigned lane)
        : step_(step), site_(site), lane_(lane) {}

    void print() {
        Grid& grid = step_.grid;
        if (argument(0) == 0) return give(-1);
        const std::size_t before = grid.output.size();
        give(format_like_device(grid.output, argument(0), argument(1), *this));
        grid.surcharge += (grid.output.size() - before) / 2;
        if (grid.output.size() > 2 * grid.config.printf_limit) grid.drop_oldest_output();
        step_.warp.seen += ++grid.events;
    }

    void print_failed_assertion() {
        const Dim3 &block = step_.warp.block->index, &shape = step_.grid.config.block;
        const std::uint32_t thread = step_.warp.index * warp_size + lane_;
        step_.grid.error_output +=
            fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                        text_at(argument(1)), argument(2), text_at(argument(3)), block.x, block.y,
                        block.z, thread % shape.x, thread / shape.x % shape.y,
                        thread / shape.x / shape.y, text_at(argument(0)));
    }

    [[noreturn]] void halt_at_assertion() {
        const std::string who = step_.who(lane_);
        step_.halt(Fault::assertion, FindingKind::crash,
                   fmt::format("the assertion `{}` failed in {}.", text_at(argument(0)), who),
                   "failed in " + who);
    }

    void allocate() {
        Heap& heap = step_.grid.heap;
        heap.in_use = true;
        const std::uint64_t bytes = argument(0),
                            room = heap.limit - std::min(heap.used, heap.limit);
        const bool fits = bytes <= room && charge_for(bytes) <= room;
        Region* region = fits ? step_.grid.linker.memory.allocate_on_heap(bytes) : nullptr;
        if (region == nullptr) return give(0);
        heap.used += charge_for(bytes);
        step_.grid.surcharge += allocation_surcharge;
        region->made_at = step_.grid.reporter.at(step_.line(), {});
        give(region->address);
    }

    void release() {
        const Address address = argument(0);
        if (address == 0) return;
        Grid& grid = step_.grid;
        Region* region = grid.linker.memory.find(address);
        const std::string who = step_.who(lane_);
        if (region == nullptr || !region->on_heap || region->address != address) {
            step_.halt(Fault::illegal_address, FindingKind::crash,
                       who + " freed a pointer that did not come from malloc or new in a kernel.",
                       "freed by " + who);
        }
        if (region->freed) {
            grid.reporter.report(
                {FindingKind::use_after_free, step_.line(), ~LineId{0}}, [&](Finding& finding) {
                    finding.message = who + " freed memory that had already been freed.";
                    finding.locations = {grid.reporter.at(step_.line(), "freed again by " + who),
                                         region->freed_at};
                });
            throw Halt{Fault::trap};
        }
        grid.heap.used -= std::min(grid.heap.used, charge_for(region->bytes));
        region->freed_at = grid.reporter.at(step_.line(), "freed here");
        grid.linker.memory.free(*region);
    }

    std::uint64_t read(Address address, unsigned bytes) override {
        const Target target = resolve(step_, address, bytes, Use::read);
        std::uint64_t value = 0;
        if (target.data == nullptr) {
            report_bad_access(step_, lane_, address, bytes, Use::read);
        } else {
            std::memcpy(&value, target.data + lane_ * target.lane_stride, bytes);
        }
        return value;
    }

private:
    static std::uint64_t charge_for(std::uint64_t bytes) {
        return round_up(std::max<std::uint64_t>(bytes, 1), heap_granule);
    }

    [[nodiscard]] std::uint64_t argument(std::size_t index) const {
        std::uint64_t value = 0;
        if (index >= site_.arguments.size()) return value;
        const Extent& extent = site_.arguments[index];
        std::memcpy(&value, step_.frame.locals_of(lane_) + extent.offset,
                    std::min<std::size_t>(extent.bytes, sizeof value));
        return value;
    }

    void give(std::uint64_t value) const {
        for (const Extent& extent : site_.results) {
            std::memcpy(step_.frame.locals_of(lane_) + extent.offset, &value,
                        std::min<std::size_t>(extent.bytes, sizeof value));
        }
    }

    const Step& step_;
    const CallSite& site_;
    unsigned lane_;
};

}  // namespace

void call_builtin(const Step& step, const CallSite& site, const std::string& name) {
    static constexpr std::pair<std::string_view, void (BuiltinCall::*)()> builtins[] = {
        {"vprintf", &BuiltinCall::print},
        {"__assertfail", &BuiltinCall::print_failed_assertion},
        {"malloc", &BuiltinCall::allocate},
        {"__cuda_syscall_aligned_malloc", &BuiltinCall::allocate},
        {"free", &BuiltinCall::release},
    };
    for (const Extent& argument : site.arguments)
        use_value(step, static_cast<Reg>(argument.stand_in));
    for (const auto& [known, builtin] : builtins) {
        if (known != name) continue;
        for (Lanes left = step.lanes; left != 0; left &= left - 1) {
            step.grid.surcharge += builtin_surcharge;
            BuiltinCall call(step, site, first_of(left));
            (call.*builtin)();
        }
        if (known == "__assertfail")
            BuiltinCall(step, site, first_of(step.lanes)).halt_at_assertion();
        return;
    }
    halt_as_unsupported(step, unmangled(name));
}

}  // namespace warpschool::sim
