// The device as a whole: errors, properties, limits, waiting and resetting.

#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "record/cuda_errors.hpp"
#include "runtime/simulated/entries/allocation.hpp"
#include "runtime/simulated/hardware.hpp"

using namespace warpschool;
using namespace warpschool::runtime;

namespace {

constexpr const char* bus_id = "0000:00:00.0";

using Attributes = std::map<int, std::int64_t>;

/// Those that are not 0. Textures, clusters and sharing between processes are absent.
Attributes attributes_for(const DeviceProfile& profile) {
    return {
        {cudaDevAttrMaxThreadsPerBlock, profile.max_threads_per_block},
        {cudaDevAttrMaxBlockDimX, profile.max_block.x},
        {cudaDevAttrMaxBlockDimY, profile.max_block.y},
        {cudaDevAttrMaxBlockDimZ, profile.max_block.z},
        {cudaDevAttrMaxGridDimX, profile.max_grid.x},
        {cudaDevAttrMaxGridDimY, profile.max_grid.y},
        {cudaDevAttrMaxGridDimZ, profile.max_grid.z},
        {cudaDevAttrMultiProcessorCount, profile.multiprocessors},
        {cudaDevAttrMaxThreadsPerMultiProcessor, profile.max_threads_per_multiprocessor},
        {cudaDevAttrMaxSharedMemoryPerBlock, profile.shared_bytes_per_block},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, profile.shared_bytes_opt_in},
        {cudaDevAttrMaxSharedMemoryPerMultiprocessor,
         hardware::shared_bytes_per_multiprocessor(profile)},
        {cudaDevAttrReservedSharedMemoryPerBlock, hardware::reserved_shared_bytes},
        {cudaDevAttrMaxBlocksPerMultiprocessor, hardware::blocks_per_multiprocessor},
        {cudaDevAttrMaxRegistersPerBlock, hardware::registers},
        {cudaDevAttrMaxRegistersPerMultiprocessor, hardware::registers},
        {cudaDevAttrWarpSize, hardware::warp_size},
        {cudaDevAttrMaxPitch, hardware::largest_pitch},
        {cudaDevAttrComputeCapabilityMajor, hardware::major},
        {cudaDevAttrComputeCapabilityMinor, hardware::minor},
        {cudaDevAttrTotalConstantMemory, 64 << 10},
        {cudaDevAttrTextureAlignment, 512},
        {cudaDevAttrTexturePitchAlignment, 32},
        {cudaDevAttrClockRate, 1'980'000},
        {cudaDevAttrMemoryClockRate, 3'201'000},
        {cudaDevAttrGlobalMemoryBusWidth, 6016},
        {cudaDevAttrL2CacheSize, 60 << 20},
        {cudaDevAttrMaxPersistingL2CacheSize, 39'321'600},
        {cudaDevAttrMaxAccessPolicyWindowSize, 134'217'728},
        {cudaDevAttrAsyncEngineCount, 3},
        {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2},
        {cudaDevAttrGpuOverlap, 1},
        {cudaDevAttrCanMapHostMemory, 1},
        {cudaDevAttrConcurrentKernels, 1},
        {cudaDevAttrEccEnabled, 1},
        {cudaDevAttrUnifiedAddressing, 1},
        {cudaDevAttrStreamPrioritiesSupported, 1},
        {cudaDevAttrGlobalL1CacheSupported, 1},
        {cudaDevAttrLocalL1CacheSupported, 1},
        {cudaDevAttrManagedMemory, 1},
        {cudaDevAttrConcurrentManagedAccess, 1},
        {cudaDevAttrComputePreemptionSupported, 1},
        {cudaDevAttrCanUseHostPointerForRegisteredMem, 1},
        {cudaDevAttrCooperativeLaunch, 1},
        {cudaDevAttrHostRegisterSupported, 1},
        {cudaDevAttrMemoryPoolsSupported, 1},
    };
}

int attribute_of(cudaDeviceAttr attribute) {
    static const auto* const all = new Attributes(attributes_for(tracing::setup().profile));
    const auto found = all->find(attribute);
    return found == all->end() ? 0 : static_cast<int>(found->second);
}

cudaDeviceProp properties_for(const DeviceProfile& profile) {
    cudaDeviceProp device{.name = "Warpschool simulated device",
                          .totalGlobalMem = profile.memory_bytes};
    const auto set = [](auto& field, cudaDeviceAttr attribute) { field = attribute_of(attribute); };
    for (int axis = 0; axis < 3; ++axis) {
        set(device.maxThreadsDim[axis],
            static_cast<cudaDeviceAttr>(cudaDevAttrMaxBlockDimX + axis));
        set(device.maxGridSize[axis], static_cast<cudaDeviceAttr>(cudaDevAttrMaxGridDimX + axis));
    }
    set(device.maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock);
    set(device.multiProcessorCount, cudaDevAttrMultiProcessorCount);
    set(device.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor);
    set(device.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock);
    set(device.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin);
    set(device.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
    set(device.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock);
    set(device.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor);
    set(device.regsPerBlock, cudaDevAttrMaxRegistersPerBlock);
    set(device.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor);
    set(device.warpSize, cudaDevAttrWarpSize);
    set(device.memPitch, cudaDevAttrMaxPitch);
    set(device.major, cudaDevAttrComputeCapabilityMajor);
    set(device.minor, cudaDevAttrComputeCapabilityMinor);
    set(device.totalConstMem, cudaDevAttrTotalConstantMemory);
    set(device.textureAlignment, cudaDevAttrTextureAlignment);
    set(device.texturePitchAlignment, cudaDevAttrTexturePitchAlignment);
    set(device.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth);
    set(device.l2CacheSize, cudaDevAttrL2CacheSize);
    set(device.persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize);
    set(device.accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize);
    set(device.asyncEngineCount, cudaDevAttrAsyncEngineCount);
    set(device.canMapHostMemory, cudaDevAttrCanMapHostMemory);
    set(device.concurrentKernels, cudaDevAttrConcurrentKernels);
    set(device.ECCEnabled, cudaDevAttrEccEnabled);
    set(device.unifiedAddressing, cudaDevAttrUnifiedAddressing);
    set(device.streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported);
    set(device.globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported);
    set(device.localL1CacheSupported, cudaDevAttrLocalL1CacheSupported);
    set(device.managedMemory, cudaDevAttrManagedMemory);
    set(device.concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess);
    set(device.computePreemptionSupported, cudaDevAttrComputePreemptionSupported);
    set(device.canUseHostPointerForRegisteredMem, cudaDevAttrCanUseHostPointerForRegisteredMem);
    set(device.cooperativeLaunch, cudaDevAttrCooperativeLaunch);
    set(device.hostRegisterSupported, cudaDevAttrHostRegisterSupported);
    set(device.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported);
#if CUDART_VERSION < 13000
    set(device.clockRate, cudaDevAttrClockRate);
    set(device.memoryClockRate, cudaDevAttrMemoryClockRate);
    set(device.deviceOverlap, cudaDevAttrGpuOverlap);
    set(device.singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio);
#endif
    return device;
}

std::uint64_t& value_of(Request& request, cudaLimit limit) {
    Context& device = request.device;
    request.call().argument = limit;
    switch (limit) {
        case cudaLimitStackSize:
            return device.engine.limits().stack_bytes;
        case cudaLimitPrintfFifoSize:
            return device.engine.limits().printf_bytes;
        case cudaLimitMallocHeapSize:
            return device.engine.limits().heap.limit;
        case cudaLimitDevRuntimePendingLaunchCount:
            return device.settings.pending_launches;
        case cudaLimitMaxL2FetchGranularity:
            return device.settings.l2_fetch_bytes;
        case cudaLimitPersistingL2CacheSize:
            return device.settings.persisting_l2_bytes;
        case cudaLimitDevRuntimeSyncDepth:
            refuse(cudaErrorUnsupportedLimit);
        default:
            refuse(cudaErrorInvalidValue);
    }
}

void reset(Request& request) {
    Context& device = request.device;
    device.engine.wait(request.lock, request.id, device.tracer.device_work());
    for (const Allocation& allocation : device.tracer.trace().allocations) {
        if (allocation.made_by == no_id || allocation.freed_by != no_id) continue;
        sim::Region& region = *device.memory.find(allocation.address);
        mark_freed(request, region);
        device.release(region);
    }
    device.tracer.reset(request.id);
    device.engine.reset();
    device.modules.reset();
    device.settings = {};
}

/// For questions about the one device, which need no working context.
template <class Body>
cudaError_t serve_question(Body body, const char* name = __builtin_FUNCTION()) {
    return serve(CallKind::device_info, body, Works::after_a_fault, name);
}

}  // namespace

WARPSCHOOL_ENTRY const char* cudaGetErrorName(cudaError_t error) {
    return error_name(error);
}

WARPSCHOOL_ENTRY const char* cudaGetErrorString(cudaError_t error) {
    return error_string(error);
}

WARPSCHOOL_ENTRY cudaError_t cudaGetLastError() {
    const auto take = [](Request& request) {
        request.answer = std::exchange(last_error, cudaSuccess);
    };
    return serve(CallKind::last_error, take, Works::always);
}

WARPSCHOOL_ENTRY cudaError_t cudaPeekAtLastError() {
    return serve(
        CallKind::last_error, [](Request& request) { request.answer = last_error; }, Works::always);
}

WARPSCHOOL_ENTRY cudaError_t cudaGetDeviceCount(int* count) {
    return serve(
        CallKind::device_info, [&](Request&) { out(count) = 1; }, Works::always);
}

WARPSCHOOL_ENTRY cudaError_t cudaGetDevice(int* device) {
    return serve_question([&](Request&) { out(device) = 0; });
}

WARPSCHOOL_ENTRY cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
    return serve_question([&](Request&) {
        require(wanted != nullptr);
        out(device) = 0;
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaSetDevice(int device) {
    return serve(
        CallKind::other, [&](Request&) { require_device(device); }, Works::after_a_fault);
}

WARPSCHOOL_ENTRY cudaError_t cudaSetValidDevices(int* devices, int count) {
    return serve(CallKind::other, [&](Request&) {
        require(count == 0 || count == 1);
        if (count == 1) require_device(out(devices));
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaInitDevice(int device, unsigned, unsigned) {
    return serve(CallKind::other, [&](Request&) { require_device(device); });
}

WARPSCHOOL_ENTRY cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return serve_question([&](Request& request) {
        require_device(device);
        out(properties) = properties_for(request.device.setup.profile);
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute,
                                                    int device) {
    return serve_question([&](Request& request) {
        request.call().argument = attribute;
        require_device(device);
        require(attribute > 0 && attribute < cudaDevAttrMax);
        out(value) = attribute_of(attribute);
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
    return serve_question([&](Request&) {
        require_device(device);
        require(text != nullptr && length > 0);
        std::snprintf(text, length, "%s", bus_id);
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
    return serve_question([&](Request&) {
        require(text != nullptr);
        require(contains(bus_id, text), cudaErrorInvalidDevice);
        out(device) = 0;
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
    return serve_question([&](Request&) {
        require_device(device | peer);
        out(can) = 0;
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned) {
    return serve(CallKind::other, [&](Request&) {
        require_device(peer);
        refuse(cudaErrorPeerAccessUnsupported);
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaDeviceDisablePeerAccess(int) {
    return serve(CallKind::other, [](Request&) { refuse(cudaErrorInvalidDevice); });
}

WARPSCHOOL_ENTRY cudaError_t cudaDriverGetVersion(int* version) {
    return serve_question([&](Request&) { out(version) = CUDART_VERSION; });
}

WARPSCHOOL_ENTRY cudaError_t cudaRuntimeGetVersion(int* version) {
    return serve_question([&](Request&) { out(version) = CUDART_VERSION; });
}

WARPSCHOOL_ENTRY cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return serve(CallKind::other, [&](Request& request) {
        require((flags & ~cudaDeviceMask) == 0);
        request.device.settings.flags = flags;
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaGetDeviceFlags(unsigned* flags) {
    return serve_question(
        [&](Request& request) { out(flags) = request.device.settings.flags | cudaDeviceMapHost; });
}

WARPSCHOOL_ENTRY cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache cache) {
    return serve(CallKind::other, [&](Request& request) { request.device.settings.cache = cache; });
}

WARPSCHOOL_ENTRY cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* cache) {
    return serve(CallKind::other,
                 [&](Request& request) { out(cache) = request.device.settings.cache; });
}

WARPSCHOOL_ENTRY cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
    return serve(CallKind::other, [&](Request&) { out(config) = cudaSharedMemBankSizeFourByte; });
}

// These change nothing on a GPU either, unless it has a profiler attached or data kept in its
// cache.
WARPSCHOOL_ENTRY cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) {
    return serve(CallKind::other, [](Request&) {});
}

WARPSCHOOL_ENTRY cudaError_t cudaCtxResetPersistingL2Cache() {
    return serve(CallKind::other, [](Request&) {});
}

WARPSCHOOL_ENTRY cudaError_t cudaProfilerStart() {
    return serve(CallKind::other, [](Request&) {});
}

WARPSCHOOL_ENTRY cudaError_t cudaProfilerStop() {
    return serve(CallKind::other, [](Request&) {});
}

WARPSCHOOL_ENTRY cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
    return serve(CallKind::get_limit, [&](Request& request) {
        out(value) = request.call().bytes = value_of(request, limit);
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
    return serve(CallKind::set_limit, [&](Request& request) {
        request.call().bytes = value;
        std::uint64_t& setting = value_of(request, limit);
        const DeviceProfile& profile = request.device.setup.profile;
        require(limit != cudaLimitStackSize || value <= profile.max_stack_bytes);
        request.refuse_during_capture();
        request.wait_for_device();
        const Limits& limits = request.device.engine.limits();
        require(limit != cudaLimitPrintfFifoSize || !limits.has_printed);
        require(limit != cudaLimitMallocHeapSize || !limits.heap.in_use);
        require(value <= profile.memory_bytes, cudaErrorMemoryAllocation);
        setting = limit == cudaLimitStackSize ? round_up(value, hardware::stack_step) : value;
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaDeviceSynchronize() {
    return serve(CallKind::synchronize, [](Request& request) {
        request.refuse_during_capture(true);
        request.wait_for_device();
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaDeviceReset() {
    return serve(
        CallKind::reset, [](Request& request) { reset(request); }, Works::after_a_fault);
}

#if CUDART_VERSION < 13000
WARPSCHOOL_ENTRY cudaError_t cudaThreadSynchronize() {
    return cudaDeviceSynchronize();
}

WARPSCHOOL_ENTRY cudaError_t cudaThreadExit() {
    return cudaDeviceReset();
}
#endif
