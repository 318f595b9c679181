// Blur an image: each pixel becomes a weighted sum of the 7 x 7 pixels round it.
//
// This code is right, and slow: for each pixel it loads 49 pixels and 49 weights. For an image of
// 4096 x 2048, the targets are 95 us and then 60 us on a modelled H100.
//
// Profile it:    ./warpschool profile convolution
// Grade it:      ./warpschool check convolution
// On a real GPU: nvcc -arch=native checks/convolution_main.cu && ./a.out
#include "../cuda_check.h"

constexpr int radius = 3, span = 2 * radius + 1;

// Beyond its edges, the image repeats its nearest pixel.
__device__ float pixel_at(const float* image, int width, int height, int x, int y) {
    return image[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)];
}

// BEGIN YOUR WORK
// TODO: keep the filter in constant memory.
__device__ float filter[span][span];

// TODO: bring a tile of the image and its halo into shared memory, and compute from there.
// TODO: for the second target, give each thread several pixels whose windows overlap.
__global__ void blur_pixels(const float* in, float* out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0;
    for (int dy = 0; dy < span; ++dy) {
        for (int dx = 0; dx < span; ++dx) {
            sum += filter[dy][dx] * pixel_at(in, width, height, x + dx - radius, y + dy - radius);
        }
    }
    out[y * width + x] = sum;
}
// END YOUR WORK

// `in` and `out` are separate images in device memory, stored row after row, and `in` must stay as
// it is. Each side is from 0 to 4096, and there are at most 8,388,608 pixels. `weights` is 7 rows
// of 7 floats in host memory. They may be any numbers, and may differ from call to call.
void blur(const float* in, float* out, int width, int height, const float* weights) {
    if (width == 0 || height == 0) return;
    // BEGIN YOUR WORK
    CUDA_CHECK(cudaMemcpyToSymbolAsync(filter, weights, sizeof filter));
    // TODO: launch a block for each of your tiles.
    const dim3 grid((width + 31) / 32, (height + 7) / 8);
    blur_pixels<<<grid, dim3(32, 8)>>>(in, out, width, height);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
