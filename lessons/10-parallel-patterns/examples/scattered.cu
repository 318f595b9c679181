// The same stores, in runs of 1 and of 16 neighbours.
//
// Model it:      ./warpschool profile lessons/10-parallel-patterns/examples/scattered.cu
// On a real GPU: nvcc -arch=native scattered.cu && ./a.out time
#include "../../device_array.h"
#include "../../kernel_time.h"

constexpr int n = 1 << 23, buckets = 256;

// Each run of elements goes to the next bucket, as a radix sort's keys do.
template <int run>
__global__ void deal(const int* in, int* out) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const int bucket = i / run % buckets, place = i / (run * buckets) * run + i % run;
    out[bucket * (n / buckets) + place] = in[i];
}

int main(int argc, char** argv) {
    const DeviceArray<int> in(std::vector<int>{1}, n), out(std::vector<int>{0}, n);
    const KernelTimer timer(argc, argv);
    timer.run("deal<1>", [&] { deal<1><<<n / 512, 512>>>(in.data(), out.data()); });

    timer.run("deal<16>", [&] { deal<16><<<n / 512, 512>>>(in.data(), out.data()); });
}
