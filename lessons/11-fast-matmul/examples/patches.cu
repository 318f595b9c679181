// Only the inner loop of a product: the same multiply-adds, with patches of four sizes.
//
// Model it:      ./warpschool profile lessons/11-fast-matmul/examples/patches.cu
// On a real GPU: nvcc -arch=native patches.cu && ./a.out time
#include "../../device_array.h"
#include "../../kernel_time.h"

constexpr int rounds = 32, depth = 32;

template <int patch>
__global__ void multiply(const float* in, float* out) {
    // `volatile` makes each use a load, as it would be if the tiles changed from round to round.
    __shared__ volatile float column[depth][16 * patch], row[depth][16 * patch];
    const int y = threadIdx.x / 16, x = threadIdx.x % 16;
    for (int step = y; step < depth; step += 16) {
        for (int i = x; i < 16 * patch; i += 16) column[step][i] = row[step][i] = in[i];
    }
    __syncthreads();

    float sums[patch][patch] = {};
    for (int round = 0; round < rounds; ++round) {
#pragma unroll 4
        for (int step = 0; step < depth; ++step) {
            float from_a[patch], from_b[patch];
            for (int i = 0; i < patch; ++i) from_a[i] = column[step][y + 16 * i];
            for (int j = 0; j < patch; ++j) from_b[j] = row[step][x + 16 * j];
            for (int i = 0; i < patch; ++i) {
                for (int j = 0; j < patch; ++j) sums[i][j] += from_a[i] * from_b[j];
            }
        }
    }
    float total = 0;
    for (int i = 0; i < patch * patch; ++i) total += sums[i / patch][i % patch];
    out[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

int main(int argc, char** argv) {
    // As many as a result of 2048 x 2048 needs, at one element a thread.
    constexpr int blocks = 2048 * 2048 / 256;
    const DeviceArray<float> in(128, 1.0f), out(std::vector<float>{0}, size_t{blocks} * 256);
    const KernelTimer timer(argc, argv);
    timer.run("multiply<1>", [&] { multiply<1><<<blocks, 256>>>(in.data(), out.data()); });
    timer.run("multiply<2>", [&] { multiply<2><<<blocks / 4, 256>>>(in.data(), out.data()); });
    timer.run("multiply<4>", [&] { multiply<4><<<blocks / 16, 256>>>(in.data(), out.data()); });
    timer.run("multiply<8>", [&] { multiply<8><<<blocks / 64, 256>>>(in.data(), out.data()); });
}
