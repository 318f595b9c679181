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
// All the lanes of a warp want the same weight at the same time, which suits constant memory.
__constant__ float filter[span][span];

// A thread computes a strip of pixels, one below the other.
constexpr int strip = 8, block_rows = 8;
constexpr int tile_width = 32, tile_height = block_rows * strip;
constexpr int threads = tile_width * block_rows;

__global__ void blur_tiles(const float* in, float* out, int width, int height) {
    constexpr int across = tile_width + 2 * radius, down = tile_height + 2 * radius;
    __shared__ float tile[down][across];
    const int left = blockIdx.x * tile_width, top = blockIdx.y * tile_height;

    // The threads fill the tile as one long row, so the halo and its corners are no special case.
#pragma unroll
    for (int first = 0; first < down * across; first += threads) {
        const int cell = first + threadIdx.y * tile_width + threadIdx.x;
        const int y = cell / across, x = cell % across;
        if (y < down) tile[y][x] = pixel_at(in, width, height, left + x - radius, top + y - radius);
    }
    __syncthreads();

    // The strip's windows overlap. With every loop unrolled, the compiler sees that and loads each
    // cell once: 98 loads for 8 pixels, where separate threads would make 392.
    const int x = threadIdx.x, y = threadIdx.y * strip;
    float sums[strip] = {};
#pragma unroll
    for (int dx = 0; dx < span; ++dx) {
#pragma unroll
        for (int dy = 0; dy < span; ++dy) {
#pragma unroll
            for (int i = 0; i < strip; ++i) sums[i] += filter[dy][dx] * tile[y + i + dy][x + dx];
        }
    }
#pragma unroll
    for (int i = 0; i < strip; ++i) {
        if (left + x < width && top + y + i < height) {
            out[(top + y + i) * width + left + x] = sums[i];
        }
    }
}
// END YOUR WORK

// `in` and `out` are separate images in device memory, stored row after row, and `in` must stay as
// it is. Each side is from 0 to 4096, and there are at most 8,388,608 pixels. `weights` is 7 rows
// of 7 floats in host memory. They may be any numbers, and may differ from call to call.
void blur(const float* in, float* out, int width, int height, const float* weights) {
    if (width == 0 || height == 0) return;
    // BEGIN YOUR WORK
    CUDA_CHECK(cudaMemcpyToSymbolAsync(filter, weights, sizeof filter));
    const dim3 grid((width + tile_width - 1) / tile_width,
                    (height + tile_height - 1) / tile_height);
    blur_tiles<<<grid, dim3(tile_width, block_rows)>>>(in, out, width, height);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
