#include "runtime/simulated/entries/clusters.hpp"

#include <fmt/core.h>

#include <span>

#include "runtime/simulated/entries/functions.hpp"

using namespace warpschool;
using namespace warpschool::runtime;

namespace {

constexpr Dim3 no_cluster{0, 0, 0};

Dim3 required_cluster(const RegisteredKernel& function) {
    return function.kernel->required_cluster.value_or(function.cluster);
}

std::uint32_t largest_cluster(const RegisteredKernel& function) {
    return function.allows_large_clusters ? hardware::largest_cluster : hardware::portable_cluster;
}

std::string cluster_fault(const RegisteredKernel& function, Dim3 shape, Dim3 grid) {
    const auto text = [](Dim3 size) { return fmt::format("{} x {} x {}", size.x, size.y, size.z); };
    const Dim3 required = required_cluster(function);
    const std::uint32_t bound = function.kernel->max_cluster_blocks;
    if (required != no_cluster && shape != required)
        return fmt::format("its clusters are {}, and the kernel requires {}", text(shape),
                           text(required));
    if (shape.count() == 0) return fmt::format("its clusters of {} have no blocks", text(shape));
    if (bound != 0 && shape.count() > bound) {
        return fmt::format("its clusters have {} blocks, and its __launch_bounds__ allow {}",
                           shape.count(), bound);
    }
    if (shape.count() > largest_cluster(function)) {
        return fmt::format(
            "its clusters have {} blocks, and the device allows {}, or {} with "
            "cudaFuncAttributeNonPortableClusterSizeAllowed",
            shape.count(), hardware::portable_cluster, hardware::largest_cluster);
    }
    if (grid.x % shape.x == 0 && grid.y % shape.y == 0 && grid.z % shape.z == 0) return {};
    return fmt::format("its grid of {} blocks is not a whole number of clusters of {}", text(grid),
                       text(shape));
}

/// The clusters of a launch that a program only asks about.
std::optional<Dim3> cluster_asked_about(const RegisteredKernel& function,
                                        const cudaLaunchConfig_t* config) {
    Attributes attributes;
    const cudaLaunchConfig_t& launch = out(config);
    for (const cudaLaunchAttribute& given : std::span(launch.attrs, launch.numAttrs))
        attributes[given.id] = given.val;
    const dim3 grid = launch.gridDim;
    const auto [shape, fault] = choose_cluster(function, attributes, {grid.x, grid.y, grid.z});
    require(fault.empty(), cudaErrorInvalidClusterSize, fault.c_str());
    return shape;
}

}  // namespace

ClusterChoice runtime::choose_cluster(const RegisteredKernel& function,
                                      const Attributes& attributes, Dim3 grid) {
    Dim3 shape = no_cluster;
    if (const auto given = attributes.find(cudaLaunchAttributeClusterDimension);
        given != attributes.end()) {
        const auto& size = given->second.clusterDim;
        shape = {size.x, size.y, size.z};
    }
    if (shape == no_cluster) shape = required_cluster(function);
    if (shape != no_cluster) return {shape, cluster_fault(function, shape, grid)};
    if (!function.kernel->needs_clusters) return {};
    return {.fault =
                "the kernel needs clusters, and no cudaLaunchAttributeClusterDimension sizes them"};
}

void runtime::describe_clusters(const RegisteredKernel& function, cudaFuncAttributes& attributes) {
    const Dim3 required = required_cluster(function);
    attributes.clusterDimMustBeSet = function.kernel->needs_clusters ? 1 : 0;
    attributes.requiredClusterWidth = static_cast<int>(required.x);
    attributes.requiredClusterHeight = static_cast<int>(required.y);
    attributes.requiredClusterDepth = static_cast<int>(required.z);
    attributes.clusterSchedulingPolicyPreference = function.cluster_policy;
    attributes.nonPortableClusterSizeAllowed = function.allows_large_clusters ? 1 : 0;
}

void runtime::set_cluster_attribute(RegisteredKernel& function, cudaFuncAttribute attribute,
                                    int value) {
    if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) {
        function.allows_large_clusters = value != 0;
    } else if (attribute == cudaFuncAttributeClusterSchedulingPolicyPreference) {
        require(value >= 0 && value <= cudaClusterSchedulingPolicyLoadBalancing,
                "there is no such policy");
        function.cluster_policy = value;
    } else {
        const unsigned axis = attribute - cudaFuncAttributeRequiredClusterWidth;
        require(axis < 3, "that attribute cannot be set");
        require(value >= 0 && !function.kernel->required_cluster,
                "the size is negative, or __cluster_dims__ has fixed it");
        Dim3& size = function.cluster;
        (axis == 0 ? size.x : axis == 1 ? size.y : size.z) = value;
    }
}

WARPSCHOOL_ENTRY cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* stub,
                                                            const cudaLaunchConfig_t* config) {
    return serve(CallKind::device_info, [&](Request& request) {
        const RegisteredKernel& function = function_at(request, stub);
        const std::optional<Dim3> shape = cluster_asked_about(function, config);
        const Dim3 block{config->blockDim.x, config->blockDim.y, config->blockDim.z};
        require(block.count() > 0, "the block has no threads");
        const std::uint32_t each =
            active_blocks(request.device, function, block.count(), config->dynamicSmemBytes);
        out(clusters) = static_cast<int>(
            shape ? resident_clusters(request.device.card.limits, each, shape->count()) : 0);
    });
}

WARPSCHOOL_ENTRY cudaError_t cudaOccupancyMaxPotentialClusterSize(
    int* blocks, const void* stub, const cudaLaunchConfig_t* config) {
    return serve(CallKind::device_info, [&](Request& request) {
        const RegisteredKernel& function = function_at(request, stub);
        cluster_asked_about(function, config);
        out(blocks) = static_cast<int>(largest_cluster(function));
    });
}
