// The same product once more, with the next tiles on their way while you compute on these.
//
// The graded size is now m = 1024, k = 1024 and n = 2048. With tiles of 128 x 128 that is one block
// for each multiprocessor, so no other block can work while yours waits. The target is 108 us on a
// modelled H100. To keep the code short, k and n are now multiples of 4.
//
// Profile it:    ./warpschool profile async_copies
// Grade it:      ./warpschool check async_copies
// On a real GPU: nvcc -arch=native checks/async_copies_main.cu && ./a.out
#include <cuda_pipeline.h>

#include "../cuda_check.h"

// BEGIN YOUR WORK
constexpr int side = 128, patch = 8, depth = 16, threads = 256, stages = 2;

// a's tile is transposed and padded, as in wide_loads.cu.
struct alignas(16) Tiles {
    float a[depth][side + 4];
    float b[depth][side];
};

// Starts to copy a float or a float4. Beyond a matrix's edge there is nothing to copy.
template <class T>
__device__ void copy_or_clear(float* to, const float* from, bool is_inside) {
    if (is_inside) {
        __pipeline_memcpy_async(to, from, sizeof(T));
    } else {
        *reinterpret_cast<T*>(to) = T{};
    }
}

// Most tiles touch no edge. For those `whole` is true, and the compiler leaves the guards out.
template <bool whole>
__device__ void fetch(Tiles& tiles, const float* a, const float* b, int m, int k, int n,
                      int start) {
    const int t = threadIdx.x, top = blockIdx.y * side, left = blockIdx.x * side;
#pragma unroll
    for (int part = 0; part < depth; part += 8) {
        // A copy cannot transpose a float4, so a comes one float at a time. Eight lanes share a
        // sector.
#pragma unroll
        for (int first = 0; first < side; first += threads / 8) {
            const int y = first + t / 8, step = part + t % 8;
            copy_or_clear<float>(&tiles.a[step][y], a + (top + y) * k + start + step,
                                 whole || (top + y < m && start + step < k));
        }
        const int step = part + t / 32, x = t % 32 * 4;
        copy_or_clear<float4>(&tiles.b[step][x], b + (start + step) * n + left + x,
                              whole || (start + step < k && left + x < n));
    }
}

__device__ void read_patch(float (&to)[patch], const float* line, int first) {
    *reinterpret_cast<float4*>(to) = *reinterpret_cast<const float4*>(line + first);
    *reinterpret_cast<float4*>(to + 4) = *reinterpret_cast<const float4*>(line + first + side / 2);
}

__device__ void add_products(float (&sums)[patch][patch], const Tiles& tiles, int y, int x) {
#pragma unroll
    for (int step = 0; step < depth; ++step) {
        alignas(16) float from_a[patch], from_b[patch];
        read_patch(from_a, tiles.a[step], y);
        read_patch(from_b, tiles.b[step], x);
        for (int i = 0; i < patch; ++i) {
            for (int j = 0; j < patch; ++j) sums[i][j] += from_a[i] * from_b[j];
        }
    }
}

__global__ void __launch_bounds__(threads, 2)
    multiply_patches(const float* a, const float* b, float* c, int m, int k, int n) {
    __shared__ Tiles buffers[stages];
    const int top = blockIdx.y * side, left = blockIdx.x * side;
    const int y = threadIdx.x / 16 * 4, x = threadIdx.x % 16 * 4;
    const auto start_round = [&](int round) {
        if (top + side <= m && left + side <= n && (round + 1) * depth <= k) {
            fetch<true>(buffers[round % stages], a, b, m, k, n, round * depth);
        } else {
            fetch<false>(buffers[round % stages], a, b, m, k, n, round * depth);
        }
        __pipeline_commit();
    };

    float sums[patch][patch] = {};
    const int rounds = (k + depth - 1) / depth;
    start_round(0);
    for (int round = 0; round < rounds; ++round) {
        // One barrier says two things: every thread's copies have landed in this round's buffer,
        // and every thread has finished with the other one.
        __pipeline_wait_prior(0);
        __syncthreads();
        if (round + 1 < rounds) start_round(round + 1);
        add_products(sums, buffers[round % stages], y, x);
    }

#pragma unroll
    for (int i = 0; i < patch; ++i) {
#pragma unroll
        for (int j = 0; j < patch; j += 4) {
            const int row = top + y + i / 4 * (side / 2) + i % 4,
                      col = left + x + j / 4 * (side / 2);
            if (row >= m || col >= n) continue;
            *reinterpret_cast<float4*>(c + row * n + col) =
                make_float4(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]);
        }
    }
}
// END YOUR WORK

// a has m rows of k floats, b has k rows of n, and c has m rows of n. m and n are from 1 to 2048,
// and k is from 1 to 1024. k and n are multiples of 4. All are from cudaMalloc, and stored row
// after row. c holds junk, and a and b must stay as they are.
void multiply(const float* a, const float* b, float* c, int m, int k, int n) {
    // BEGIN YOUR WORK
    const dim3 grid((n + side - 1) / side, (m + side - 1) / side);
    multiply_patches<<<grid, threads>>>(a, b, c, m, k, n);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
