// What this lesson's provided mains set up around the learner's code.
#pragma once

#include "../../device_array.h"
#include "../../harness.h"

// A non-blocking stream, so that the default stream lends the answer no order.
struct SideStream {
    SideStream() { CUDA_CHECK(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking)); }
    SideStream(const SideStream&) = delete;
    SideStream& operator=(const SideStream&) = delete;
    ~SideStream() { cudaStreamDestroy(handle); }

    // Most checks are about the results alone, and let the answer use any stream.
    void wait_unless_late() const {
        if (!late) wait();
    }
    void wait() const {
        CUDA_CHECK(late ? cudaStreamSynchronize(handle) : cudaDeviceSynchronize());
    }

    const bool late = harness::input("late", true);
    cudaStream_t handle = nullptr;
};

// An input that holds zeros until a copy in a stream has arrived.
template <class T>
class LateArray : public DeviceArray<T> {
public:
    explicit LateArray(const std::vector<T>& values) : DeviceArray<T>(values.size(), T{}) {
        CUDA_CHECK(cudaMallocHost(&pinned_, this->bytes()));
        std::copy(values.begin(), values.end(), pinned_);
    }
    ~LateArray() { cudaFreeHost(pinned_); }

    void send(const SideStream& stream) const {
        CUDA_CHECK(cudaMemcpyAsync(this->data(), pinned_, this->bytes(), cudaMemcpyHostToDevice,
                                   stream.handle));
    }

private:
    T* pinned_ = nullptr;
};
