// What nvcc's start-up code registers, launches, and what can be asked about a kernel.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "record/cuda_errors.hpp"
#include "runtime/simulated/entries/tasks.hpp"
#include "runtime/simulated/hardware.hpp"

using namespace warpschool;
using namespace warpschool::runtime;

namespace {

/// What <<<...>>> has given for launches whose arguments are still being evaluated.
struct Configuration {
    LaunchShape shape;
    cudaStream_t stream = nullptr;
};
// Not a vector, which would be destroyed before the program's static objects are.
thread_local std::array<Configuration, 16> configurations;
thread_local std::size_t configured = 0;

std::size_t file_of(void** handle) {
    return reinterpret_cast<std::uintptr_t>(handle) - 1;
}

Dim3 plain(dim3 size) {
    return {size.x, size.y, size.z};
}

Function& function_at(Request& request, const void* stub) {
    Function* function = request.device.modules.function(stub);
    require(function != nullptr, cudaErrorInvalidDeviceFunction);
    return *function;
}

std::uint64_t dynamic_shared_limit(const DeviceProfile& profile, const Function& function) {
    const std::uint32_t taken =
        std::min(profile.shared_bytes_per_block, function.kernel->static_shared_bytes);
    return function.max_dynamic_shared_bytes.value_or(profile.shared_bytes_per_block - taken);
}

std::uint64_t warps_that_registers_allow(const sim::Kernel& kernel) {
    using namespace hardware;
    const std::uint64_t each = round_up(std::max(kernel.registers, 1U) * warp_size, register_step);
    return registers / register_banks / each * register_banks;
}

std::uint64_t most_threads(const DeviceProfile& profile, const sim::Kernel& kernel) {
    const std::uint64_t bound = kernel.max_threads == 0 ? UINT32_MAX : kernel.max_threads;
    return std::min({bound, std::uint64_t{profile.max_threads_per_block},
                     warps_that_registers_allow(kernel) * hardware::warp_size});
}

std::uint64_t resident_blocks(const DeviceProfile& profile, const Function& function,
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

/// Why one dimension is out of range, or nothing.
std::string dimension_fault(const char* whole, const char* part, Dim3 size, Dim3 most) {
    const std::array sizes{size.x, size.y, size.z}, limits{most.x, most.y, most.z};
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const std::string along =
            size.y == 1 && size.z == 1 ? "" : fmt::format(" along {}", "xyz"[axis]);
        if (sizes[axis] == 0)
            return fmt::format("its {} has 0 {}s{}, and needs at least 1", whole, part, along);
        if (sizes[axis] <= limits[axis]) continue;
        return fmt::format("its {} has {}{}, and the device allows {}", whole,
                           counted(sizes[axis], part), along, limits[axis]);
    }
    return {};
}

void require_legal(Request& request, const Function& function, const LaunchShape& shape) {
    const DeviceProfile& profile = request.device.setup.profile;
    const sim::Kernel& kernel = *function.kernel;
    const auto refuse_if = [&](bool wrong, const std::string& why, cudaError_t error) {
        if (!wrong) return;
        request.report(FindingKind::invalid_launch,
                       fmt::format("The kernel `{}` was not run, because {}. The launch gives {}, "
                                   "which only cudaGetLastError shows.",
                                   kernel.name, why, error_name(error)));
        refuse(error);
    };
    for (const std::string& why :
         {dimension_fault("grid", "block", plain(shape.grid), profile.max_grid),
          dimension_fault("block", "thread", plain(shape.block), profile.max_block)}) {
        refuse_if(!why.empty(), why, cudaErrorInvalidValue);
    }
    const std::uint64_t threads = plain(shape.block).count();
    const auto at_most_threads = [&](std::uint64_t most, const char* whose, cudaError_t error) {
        if (threads <= most) return;
        refuse_if(true, fmt::format("its block has {} threads, and {} {}", threads, whose, most),
                  error);
    };
    at_most_threads(profile.max_threads_per_block, "the device allows", cudaErrorInvalidValue);
    if (kernel.max_threads != 0) {
        at_most_threads(kernel.max_threads, "its __launch_bounds__ allow", cudaErrorInvalidValue);
    }
    at_most_threads(most_threads(profile, kernel), "there are registers for",
                    cudaErrorLaunchOutOfResources);

    const std::uint64_t shared = dynamic_shared_limit(profile, function);
    refuse_if(shape.dynamic_shared_bytes > shared,
              fmt::format("it asks for {} of dynamic shared memory, and may have {}",
                          counted(shape.dynamic_shared_bytes, "byte"), shared),
              cudaErrorInvalidValue);
    refuse_if(kernel.frame_bytes > profile.max_stack_bytes,
              "its local variables need more stack than a thread can have", cudaErrorInvalidValue);
    if (!shape.cooperative) return;
    const std::uint64_t blocks =
        profile.multiprocessors *
        resident_blocks(profile, function, threads, shape.dynamic_shared_bytes);
    refuse_if(plain(shape.grid).count() > blocks,
              fmt::format("all {} blocks of a cooperative launch must run at once, and only {} fit",
                          plain(shape.grid).count(), blocks),
              cudaErrorCooperativeLaunchTooLarge);
}

void launch(Request& request, const void* stub, const LaunchShape& shape, void** arguments,
            cudaStream_t stream) {
    const Id id = request.open_stream(stream);
    request.submit(id, kernel_task(request, stub, shape, arguments));
}

void occupancy(Request& request, int* blocks, const void* stub, int threads,
               std::size_t shared_bytes) {
    const Function& function = function_at(request, stub);
    require(threads > 0);
    out(blocks) = static_cast<int>(
        resident_blocks(request.device.setup.profile, function, threads, shared_bytes));
}

}  // namespace

Task runtime::kernel_task(Request& request, const void* stub, const LaunchShape& shape,
                          void** arguments) {
    if (request.device.modules.function(stub) == nullptr) {
        request.report(FindingKind::invalid_launch,
                       "What this launches is not a __global__ function.");
    }
    const Function& function = function_at(request, stub);
    require_legal(request, function, shape);
    const sim::Kernel& kernel = *function.kernel;
    require(arguments != nullptr || kernel.parameters.empty());
    std::string packed(kernel.parameter_bytes, '\0');
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        std::memcpy(&packed[kernel.parameters[i].offset], arguments[i], kernel.parameters[i].bytes);
    }
    sim::LaunchConfig config{
        .grid = plain(shape.grid),
        .block = plain(shape.block),
        .dynamic_shared_bytes = static_cast<std::uint32_t>(shape.dynamic_shared_bytes),
        .arguments = std::move(packed),
        .cooperative = shape.cooperative,
        .launched_at = request.call().location};
    Operation operation{.kind = OperationKind::kernel,
                        .kernel = kernel.name,
                        .grid = config.grid,
                        .block = config.block,
                        .dynamic_shared_bytes = shape.dynamic_shared_bytes,
                        .static_shared_bytes = kernel.static_shared_bytes};
    return {std::move(operation),
            std::make_shared<const Work>(KernelWork{&kernel, std::move(config), stub})};
}

// NOLINTBEGIN(bugprone-reserved-identifier)
WARPSCHOOL_ENTRY void** __cudaRegisterFatBinary(void*) {
    const Lock lock = context().engine.lock();
    return reinterpret_cast<void**>(context().modules.add_file() + 1);
}

WARPSCHOOL_ENTRY void __cudaRegisterFatBinaryEnd(void**) {}
WARPSCHOOL_ENTRY void __cudaUnregisterFatBinary(void**) {}
WARPSCHOOL_ENTRY char __cudaInitModule(void**) {
    return 1;
}

WARPSCHOOL_ENTRY void __cudaRegisterFunction(void** file, const char* stub, char*, const char* name,
                                             int, uint3*, uint3*, dim3*, dim3*, int*) {
    const Lock lock = context().engine.lock();
    context().modules.add_function(stub, name, file_of(file));
}

WARPSCHOOL_ENTRY void __cudaRegisterVar(void** file, char* shadow, char*, const char* name, int,
                                        std::size_t, int, int) {
    const Lock lock = context().engine.lock();
    context().modules.add_variable(shadow, name, file_of(file));
}

WARPSCHOOL_ENTRY void __cudaRegisterManagedVar(void** file, void** address, char*, const char* name,
                                               int, std::size_t, int, int) {
    const Lock lock = context().engine.lock();
    *address = context().modules.add_managed_variable(name, file_of(file));
}

WARPSCHOOL_ENTRY unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block,
                                                      std::size_t shared_bytes,
                                                      cudaStream_t stream) {
    if (configured == configurations.size()) configured = 0;
    configurations[configured++] = {{grid, block, shared_bytes}, stream};
    return 0;
}

WARPSCHOOL_ENTRY cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block,
                                                        std::size_t* shared_bytes, void* stream) {
    if (configured == 0) return last_error = cudaErrorMissingConfiguration;
    const Configuration& given = configurations[--configured];
    *grid = given.shape.grid;
    *block = given.shape.block;
    *shared_bytes = given.shape.dynamic_shared_bytes;
    *static_cast<cudaStream_t*>(stream) = given.stream;
    return cudaSuccess;
}

// A cudaKernel_t is the address of the kernel's stub.
WARPSCHOOL_ENTRY cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
    *kernel = static_cast<cudaKernel_t>(const_cast<void*>(stub));
    return cudaSuccess;
}

WARPSCHOOL_ENTRY cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block,
                                                void** arguments, std::size_t shared_bytes,
                                                cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

WARPSCHOOL_ENTRY cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
    return serve(CallKind::other, [&](Request& request) {
        function_at(request, stub);
        __cudaGetKernel(&out(kernel), stub);
    });
}
// NOLINTEND(bugprone-reserved-identifier)

WARPSCHOOL_ENTRY cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block,
                                              void** arguments, std::size_t shared_bytes,
                                              cudaStream_t stream) {
    return serve(CallKind::launch, [&](Request& request) {
        launch(request, stub, {grid, block, shared_bytes}, arguments, stream);
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block,
                                                         void** arguments, std::size_t shared_bytes,
                                                         cudaStream_t stream) {
    return serve(CallKind::launch, [&](Request& request) {
        launch(request, stub, {grid, block, shared_bytes, true}, arguments, stream);
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub,
                                                 void** arguments) {
    return serve(CallKind::launch, [&](Request& request) {
        LaunchShape shape{out(config).gridDim, config->blockDim, config->dynamicSmemBytes};
        for (unsigned i = 0; i < config->numAttrs; ++i) {
            const cudaLaunchAttribute& attribute = config->attrs[i];
            switch (attribute.id) {
                case cudaLaunchAttributeCooperative:
                    shape.cooperative = attribute.val.cooperative != 0;
                    break;
                case cudaLaunchAttributeClusterDimension:
                case cudaLaunchAttributeProgrammaticEvent:
                case cudaLaunchAttributeLaunchCompletionEvent:
                    unsupported(
                        "The simulated device has neither clusters of blocks nor events that a "
                        "launch records.");
                default:  // The rest are hints about speed.
                    break;
            }
        }
        launch(request, stub, shape, arguments, config->stream);
    });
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
