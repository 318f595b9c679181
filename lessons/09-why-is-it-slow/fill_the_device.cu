// Find each sensor's peak: the greatest weighted sum of its last 16 readings, at any hour.
//
// This code is right, and leaves most of the card idle. Three things are to blame, and each hides
// the next. For 262,144 sensors and 64 hours, the targets are 800 us, 150 us and 45 us on a
// modelled H100.
//
// Profile it:    ./warpschool profile fill_the_device
// Grade it:      ./warpschool check fill_the_device
// On a real GPU: nvcc -arch=native checks/fill_the_device_main.cu && ./a.out
#include "../cuda_check.h"

constexpr int window = 16;
[[maybe_unused]] constexpr int most_hours = 256;

// A reading counts for less as it gets older. The newest has age 0.
__host__ __device__ constexpr float weight(int age) {
    return window - age;
}

// BEGIN YOUR WORK
// TODO: profile, change the one thing that the `Limit` line blames, and profile again.
__global__ void find_peak(const float* readings, const float* gains, float* peaks, int sensors,
                          int hours) {
    __shared__ float gain[12000];  // Room to spare.
    for (int hour = threadIdx.x; hour < hours; hour += blockDim.x) gain[hour] = gains[hour];
    __syncthreads();

    const int stride = gridDim.x * blockDim.x;
    for (int sensor = blockIdx.x * blockDim.x + threadIdx.x; sensor < sensors; sensor += stride) {
        float recent[window] = {};  // A ring: each reading takes the place of the oldest.
        float peak = 0;
        for (int hour = 0; hour < hours; ++hour) {
            recent[hour % window] = readings[hour * sensors + sensor] * gain[hour];
            float sum = 0;
            for (int age = 0; age < window; ++age) {
                sum += weight(age) * recent[(hour + window - age) % window];
            }
            peak = fmaxf(peak, sum);
        }
        peaks[sensor] = peak;
    }
}
// END YOUR WORK

// `readings` has a row of `sensors` floats for each hour. Each is multiplied by its hour's entry in
// `gains`. Readings before the first hour count as 0, and no peak is below 0. All three arrays are
// in device memory. There are from 0 to 262,144 sensors, from 1 to `most_hours` hours, and at most
// 16,777,216 readings.
void find_peaks(const float* readings, const float* gains, float* peaks, int sensors, int hours) {
    if (sensors == 0) return;
    // BEGIN YOUR WORK
    // TODO: how many of the card's 132 multiprocessors does this give work to?
    find_peak<<<32, 64>>>(readings, gains, peaks, sensors, hours);
    // END YOUR WORK
    CUDA_CHECK(cudaGetLastError());
}
