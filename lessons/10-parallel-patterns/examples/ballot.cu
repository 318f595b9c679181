// One warp keeps the multiples of 3, in order.
#include "../../device_array.h"

__global__ void keep_multiples(int* out) {
    const int lane = threadIdx.x, value = 100 + lane;
    const bool keeps = value % 3 == 0;
    const unsigned keepers = __ballot_sync(0xffffffff, keeps);
    const unsigned lower_lanes = (1u << lane) - 1;
    if (keeps) out[__popc(keepers & lower_lanes)] = value;
}

int main() {
    const DeviceArray<int> out(10, 0);
    keep_multiples<<<1, 32>>>(out.data());
    CUDA_CHECK(cudaGetLastError());
    for (const int value : out.download()) std::printf("%d ", value);
    std::puts("");
}
