// Give each particle of a flame a shade of grey, from its heat.
//
// This code is right, and slow. Choose a better layout for the particles, and a kernel to match.
// For 8,388,608 particles, the targets are 32 us and then 18 us on a modelled H100.
//
// Profile it:    ./warpschool profile particle_layout
// Grade it:      ./warpschool check particle_layout
// On a real GPU: nvcc -arch=native checks/particle_layout_main.cu && ./a.out
#include "../cuda_check.h"

// A particle is four floats. Its heat is from 0 to 1.
enum Field { east, north, up, heat };
constexpr int fields = 4;

__device__ unsigned char shade_of(float heat) {
    return static_cast<unsigned char>(heat * 255.0f);
}

// All n particles live in one array of `floats_needed(n)` floats, and `place_of` says where each
// field of each particle is. The rest of the program goes through these two functions, so the
// layout is yours to choose. It may have gaps, up to 1,024 floats in all.
// BEGIN YOUR WORK
// TODO: this is an array of structures. Put what a warp reads together.
__host__ __device__ int floats_needed(int n) {
    return n * fields;
}

__host__ __device__ int place_of(int particle, Field field, [[maybe_unused]] int n) {
    return particle * fields + field;
}

__global__ void shade(const float* particles, unsigned char* shades, int n) {
    // TODO: once the layout is right, have each thread load four heats as one float4, and
    // store its four shades as one uchar4.
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) shades[i] = shade_of(particles[place_of(i, heat, n)]);
}
// END YOUR WORK

// Fills `shades`, which has n bytes, and leaves `particles` as it is. Both come from cudaMalloc.
// n is from 0 to 8,388,608.
void shade_particles(const float* particles, unsigned char* shades, int n) {
    if (n == 0) return;
    // BEGIN YOUR WORK
    // TODO: a thread that takes several particles needs a smaller grid.
    constexpr int threads = 256;
    shade<<<(n + threads - 1) / threads, threads>>>(particles, shades, n);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
