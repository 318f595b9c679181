// Shows which elements of a 16 x 16 square some lanes get from load_matrices.
//
// Run it: ./warpschool run lessons/12-tensor-cores/examples/lanes.cu -arch=sm_90
#include "../../device_array.h"
#include "../../tensor_core.h"

__global__ void load_square(int* firsts) {
    __shared__ alignas(16) __half square[16][16];
    const int lane = threadIdx.x;
    // Each element holds its own place: 100 times its row, plus its column.
    for (int i = lane; i < 256; i += 32) square[i / 16][i % 16] = 100 * (i / 16) + i % 16;
    __syncwarp();

    unsigned registers[4];
    load_matrices(registers, &square[lane % 16][lane / 16 * 8]);

    for (int r = 0; r < 4; ++r) {
        firsts[4 * lane + r] = __half2int_rn(__ushort_as_half(registers[r] & 0xffff));
    }
}

int main() {
    const DeviceArray<int> firsts(128, 0);
    load_square<<<1, 32>>>(firsts.data());
    CUDA_CHECK(cudaGetLastError());
    const std::vector<int> places = firsts.download();
    std::puts("lane   (row, column) of the first half in each register");
    for (const int lane : {0, 1, 3, 4, 31}) {
        std::printf("%4d ", lane);
        for (int r = 0; r < 4; ++r) {
            std::printf("  (%2d, %2d)", places[4 * lane + r] / 100, places[4 * lane + r] % 100);
        }
        std::puts("");
    }
}
