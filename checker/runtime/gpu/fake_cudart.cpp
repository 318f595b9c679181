// For tests: just enough of a libcudart to forward to. Its streams run everything at once, so a
// callback runs before the call that queues it returns.

#include <driver_types.h>
#include <vector_types.h>

#include <cstdlib>
#include <thread>
#include <utility>

namespace {

cudaError_t last_error = cudaSuccess;
bool faulted = false;

void (*on_next_release)() = nullptr;

cudaError_t fail(cudaError_t error) {
    return last_error = error;
}

/// For what there is one of at a time, which so has the same address each time.
template <class Handle>
cudaError_t hand_out(Handle* handle) {
    static char only = 0;
    *handle = reinterpret_cast<Handle>(&only);
    return cudaSuccess;
}

cudaError_t take_back() {
    if (on_next_release != nullptr) std::thread(std::exchange(on_next_release, nullptr)).join();
    return cudaSuccess;
}

}  // namespace

extern "C" {

cudaError_t cudaGetLastError() {
    return std::exchange(last_error, cudaSuccess);
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    *pointer = std::malloc(bytes);
    return cudaSuccess;
}

cudaError_t cudaFree(void* pointer) {
    std::free(pointer);
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return hand_out(stream);
}

/// Another thread runs `work` just before the next cudaFreeHost or cudaGraphExecDestroy returns.
void fake_interrupt_release(void (*work)()) {
    on_next_release = work;
}

cudaError_t cudaMallocHost(void** pointer, size_t) {
    return hand_out(pointer);
}

cudaError_t cudaFreeHost(void*) {
    return take_back();
}

cudaError_t cudaStreamBeginCapture(cudaStream_t, cudaStreamCaptureMode) {
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t, cudaGraph_t* graph) {
    return hand_out(graph);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* instance, cudaGraph_t, unsigned long long) {
    return hand_out(instance);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t, cudaStream_t) {
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t) {
    return take_back();
}

cudaError_t cudaMemcpyAsync(void* to, const void*, size_t, cudaMemcpyKind, cudaStream_t) {
    return to == nullptr ? fail(cudaErrorInvalidValue) : cudaSuccess;
}

/// A kernel that is given no arguments faults.
cudaError_t cudaLaunchKernel(const void*, dim3 grid, dim3, void** arguments, size_t, cudaStream_t) {
    if (grid.x == 0) return fail(cudaErrorInvalidValue);
    faulted = arguments == nullptr;
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t function, void* data) {
    std::thread(function, data).join();
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
    return faulted ? fail(cudaErrorIllegalAddress) : cudaSuccess;
}
}
