// Each lane reads 8 floats of a shared row, as two float4s.
//
// Model it:      ./warpschool profile lessons/11-fast-matmul/examples/wide_banks.cu
// On a real GPU: nvcc -arch=native wide_banks.cu && ./a.out time
#include "../../device_array.h"
#include "../../kernel_time.h"

// Lane L reads the float4s at `apart` * L and `gap` further on.
template <int apart, int gap>
__global__ void read_rows(float* out, int rounds) {
    __shared__ float4 rows[16][64];
    for (int i = threadIdx.x; i < 16 * 64; i += blockDim.x)
        rows[i / 64][i % 64] = make_float4(1, 2, 3, 4);
    __syncthreads();
    const int first = threadIdx.x % 32 * apart;
    float sum = 0;
    for (int round = 0; round < rounds; ++round) {
        const float4 one = rows[round % 16][first], other = rows[round % 16][first + gap];
        sum += one.x * other.x + one.y * other.y + one.z * other.z + one.w * other.w;
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

int main(int argc, char** argv) {
    constexpr int blocks = 1056;
    const DeviceArray<float> out(std::vector<float>{0}, size_t{blocks} * 256);
    const KernelTimer timer(argc, argv);
    timer.run("read_rows<2, 1>", [&] { read_rows<2, 1><<<blocks, 256>>>(out.data(), 256); });
    timer.run("read_rows<1, 32>", [&] { read_rows<1, 32><<<blocks, 256>>>(out.data(), 256); });
}
