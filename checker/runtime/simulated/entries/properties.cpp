// What the simulated device says that it is.
#include <cstdio>

#include "base/text.hpp"
#include "runtime/simulated/entries/request.hpp"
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

}  // namespace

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

WARPSCHOOL_ENTRY cudaError_t cudaDriverGetVersion(int* version) {
    return serve_question([&](Request&) { out(version) = CUDART_VERSION; });
}

WARPSCHOOL_ENTRY cudaError_t cudaRuntimeGetVersion(int* version) {
    return serve_question([&](Request&) { out(version) = CUDART_VERSION; });
}
