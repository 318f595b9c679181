// ldmatrix on rows of 64 halves, which are stored 64, 80 or 72 halves apart.
//
// Model it:      ./warpschool profile lessons/12-tensor-cores/examples/pitches.cu
// On a real GPU: nvcc -arch=native pitches.cu && ./a.out time
#include "../../device_array.h"
#include "../../kernel_time.h"
#include "../../tensor_core.h"

template <int pitch>
__global__ void load_squares(unsigned* out, int rounds) {
    __shared__ alignas(16) __half tile[16 * pitch];
    for (int i = threadIdx.x; i < 16 * pitch; i += blockDim.x) tile[i] = 1;
    __syncthreads();
    const int lane = threadIdx.x % 32;
    unsigned sum = 0;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
        unsigned square[4];
        load_matrices(square, &tile[lane % 16 * pitch + round % 4 * 16 + lane / 16 * 8]);
        sum += square[0] + square[1] + square[2] + square[3];
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

int main(int argc, char** argv) {
    constexpr int blocks = 1056;
    const DeviceArray<unsigned> out(std::vector<unsigned>{0}, size_t{blocks} * 256);
    const KernelTimer timer(argc, argv);
    timer.run("load_squares<64>", [&] { load_squares<64><<<blocks, 256>>>(out.data(), 256); });
    timer.run("load_squares<80>", [&] { load_squares<80><<<blocks, 256>>>(out.data(), 256); });
    timer.run("load_squares<72>", [&] { load_squares<72><<<blocks, 256>>>(out.data(), 256); });
}
