// Each row is divided by its own sum, so it is read twice.
//
// Model it:      ./warpschool profile lessons/13-transformer-kernels/examples/passes.cu
// On a real GPU: nvcc -arch=native passes.cu && ./a.out time
#include "../../device_array.h"
#include "../../kernel_time.h"

constexpr int rows = 65536, fours = 64;

// A warp takes a row of 256 floats.
__device__ float sum_of(const float4* row) {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < fours; i += 32) {
        const float4 four = row[i + threadIdx.x];
        sum += four.x + four.y + four.z + four.w;
    }
    for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(0xffffffff, sum, d);
    return sum;
}

__device__ void scale(const float4* row, float by, float4* out) {
#pragma unroll
    for (int i = 0; i < fours; i += 32) {
        const float4 four = row[i + threadIdx.x];
        out[i + threadIdx.x] = make_float4(four.x * by, four.y * by, four.z * by, four.w * by);
    }
}

__device__ int own_row() {
    return blockIdx.x * blockDim.y + threadIdx.y;
}

__global__ void first_of_two(const float4* in, float* sums) {
    const float sum = sum_of(&in[own_row() * fours]);
    if (threadIdx.x == 0) sums[own_row()] = sum;
}

__global__ void second_of_two(const float4* in, const float* sums, float4* out) {
    scale(&in[own_row() * fours], 1 / sums[own_row()], &out[own_row() * fours]);
}

__global__ void both_in_one(const float4* in, float4* out) {
    const float4* row = &in[own_row() * fours];
    scale(row, 1 / sum_of(row), &out[own_row() * fours]);
}

int main(int argc, char** argv) {
    const std::vector<float4> pattern{make_float4(1, 2, 3, 4)};
    const DeviceArray<float4> in(pattern, size_t{rows} * fours), out(pattern, size_t{rows} * fours);
    const DeviceArray<float> sums(rows, 0);
    const dim3 block(32, 8);
    const KernelTimer timer(argc, argv);
    timer.run("two kernels", [&] {
        first_of_two<<<rows / 8, block>>>(in.data(), sums.data());
        second_of_two<<<rows / 8, block>>>(in.data(), sums.data(), out.data());
    });
    timer.run("one kernel", [&] { both_in_one<<<rows / 8, block>>>(in.data(), out.data()); });
}
