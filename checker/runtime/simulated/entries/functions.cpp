// What can be asked and set about a kernel, and how much of it fits on the device.
#include "runtime/simulated/entries/functions.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "runtime/simulated/hardware.hpp"

using namespace warpschool;
using namespace warpschool::runtime;

namespace {

std::uint64_t warps_that_registers_allow(const sim::Kernel& kernel) {
    using namespace hardware;
    const std::uint64_t each = round_up(std::max(kernel.registers, 1U) * warp_size, register_step);
    return registers / register_banks / each * register_banks;
}

void occupancy(Request& request, int* blocks, const void* stub, int threads,
               std::size_t shared_bytes) {
    const Function& function = function_at(request, stub);
    require(threads > 0);
    out(blocks) = static_cast<int>(
        resident_blocks(request.device.setup.profile, function, threads, shared_bytes));
}

}  // namespace

Function& runtime::function_at(Request& request, const void* stub) {
    Function* function = request.device.modules.function(stub);
    require(function != nullptr, cudaErrorInvalidDeviceFunction);
    return *function;
}

std::uint64_t runtime::dynamic_shared_limit(const DeviceProfile& profile,
                                            const Function& function) {
    const std::uint32_t taken =
        std::min(profile.shared_bytes_per_block, function.kernel->static_shared_bytes);
    return function.max_dynamic_shared_bytes.value_or(profile.shared_bytes_per_block - taken);
}

std::uint64_t runtime::most_threads(const DeviceProfile& profile, const sim::Kernel& kernel) {
    const std::uint64_t bound = kernel.max_threads == 0 ? UINT32_MAX : kernel.max_threads;
    return std::min({bound, std::uint64_t{profile.max_threads_per_block},
                     warps_that_registers_allow(kernel) * hardware::warp_size});
}

std::uint64_t runtime::resident_blocks(const DeviceProfile& profile, const Function& function,
                                       std::uint64_t threads, std::uint64_t dynamic_shared_bytes) {
    using namespace hardware;
    const sim::Kernel& kernel = *function.kernel;
    if (threads > profile.max_threads_per_block) return 0;
    if (dynamic_shared_bytes > dynamic_shared_limit(profile, function)) return 0;
    const std::uint64_t warps = round_up(threads, warp_size) / warp_size;
    const std::uint64_t shared = round_up(
        kernel.static_shared_bytes + dynamic_shared_bytes + reserved_shared_bytes, shared_step);
    return std::min({std::uint64_t{blocks_per_multiprocessor},
                     profile.max_threads_per_multiprocessor / warp_size / warps,
                     warps_that_registers_allow(kernel) / warps,
                     shared_bytes_per_multiprocessor(profile) / shared});
}

WARPSCHOOL_ENTRY cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes,
                                                   const void* stub) {
    return serve(CallKind::other, [&](Request& request) {
        const DeviceProfile& profile = request.device.setup.profile;
        const Function& function = function_at(request, stub);
        const sim::Kernel& kernel = *function.kernel;
        out(attributes) = {
            .sharedSizeBytes = kernel.static_shared_bytes,
            .constSizeBytes = kernel.constant_bytes,
            .localSizeBytes = kernel.frame_bytes,
            .maxThreadsPerBlock = static_cast<int>(most_threads(profile, kernel)),
            .numRegs = static_cast<int>(kernel.registers),
            .ptxVersion = hardware::ptx_target,
            .binaryVersion = hardware::major * 10 + hardware::minor,
            .maxDynamicSharedSizeBytes = static_cast<int>(dynamic_shared_limit(profile, function)),
            .preferredShmemCarveout = function.shared_carveout};
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute,
                                                  int value) {
    return serve(CallKind::other, [&](Request& request) {
        request.call().argument = attribute;
        request.call().bytes = value;
        Function& function = function_at(request, stub);
        if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
            const std::int64_t total = std::int64_t{value} + function.kernel->static_shared_bytes;
            require(value >= 0 && total <= request.device.setup.profile.shared_bytes_opt_in);
            function.max_dynamic_shared_bytes = value;
        } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
            require(value >= -1 && value <= 100);
            function.shared_carveout = value;
        } else {
            require(attribute > cudaFuncAttributePreferredSharedMemoryCarveout &&
                    attribute < cudaFuncAttributeMax);
            unsupported("The simulated device has no clusters of blocks.");
        }
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaFuncSetCacheConfig(const void* stub, cudaFuncCache) {
    return serve(CallKind::other, [&](Request& request) { function_at(request, stub); });
}

WARPSCHOOL_ENTRY cudaError_t cudaFuncSetSharedMemConfig(const void* stub, cudaSharedMemConfig) {
    return serve(CallKind::other, [&](Request& request) { function_at(request, stub); });
}

WARPSCHOOL_ENTRY cudaError_t cudaFuncGetName(const char** name, const void* stub) {
    return serve(CallKind::other, [&](Request& request) {
        out(name) = function_at(request, stub).mangled_name.c_str();
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(
    int* blocks, const void* stub, int threads, std::size_t shared_bytes) {
    return serve(CallKind::device_info, [&](Request& request) {
        occupancy(request, blocks, stub, threads, shared_bytes);
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void* stub, int threads, std::size_t shared_bytes, unsigned) {
    return serve(CallKind::device_info, [&](Request& request) {
        occupancy(request, blocks, stub, threads, shared_bytes);
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(std::size_t* bytes,
                                                                       const void* stub, int blocks,
                                                                       int threads) {
    return serve(CallKind::device_info, [&](Request& request) {
        const DeviceProfile& profile = request.device.setup.profile;
        const Function& function = function_at(request, stub);
        require(blocks > 0 && threads > 0);
        const auto fits = [&](std::uint64_t shared) {
            return resident_blocks(profile, function, threads, shared) >=
                   static_cast<unsigned>(blocks);
        };
        require(fits(0));
        std::uint64_t shared = dynamic_shared_limit(profile, function);
        while (!fits(shared)) --shared;
        out(bytes) = shared;
    });
}
