#include <memory>

#include "../../device_array.h"
#include "../../harness.h"
#include "../../measured.h"

#ifndef ANSWER
#define ANSWER "../particle_layout.cu"
#endif
#include ANSWER

namespace provided {

// Where the layout puts each field of the first and the last few particles.
std::vector<int> some_places(int n) {
    constexpr int few = 2000;
    std::vector<int> places;
    for (int particle = 0; particle < n; ++particle) {
        if (particle == few) particle = std::max(few, n - few);
        for (const Field field : {east, north, up, heat}) {
            places.push_back(place_of(particle, field, n));
        }
    }
    return places;
}

// Lays the particles' heats out, taking them in turn from `heats`. Every other float is 0. Gives
// null if the layout leaves the array.
float* upload(const std::vector<float>& heats, int n, int floats) {
    const std::unique_ptr<float, decltype(&free)> laid_out(
        static_cast<float*>(calloc(floats + 1, sizeof(float))), free);
    float* const to = laid_out.get();
    const float* const from = heats.data();
    const int period = static_cast<int>(heats.size());
    for (int particle = 0; particle < n; ++particle) {
        const int place = place_of(particle, heat, n);
        if (place < 0 || place >= floats) return nullptr;
        to[place] = from[particle % period];
    }
    float* particles = nullptr;
    CUDA_CHECK(cudaMalloc(&particles, std::max(floats, 1) * sizeof(float)));
    CUDA_CHECK(cudaMemcpy(particles, to, floats * sizeof(float), cudaMemcpyHostToDevice));
    return particles;
}

}  // namespace provided

int main() {
    while (harness::next_round()) {
        const int n = harness::input("n", 5), floats = floats_needed(n);
        harness::result("floats needed", floats);
        harness::result("places", provided::some_places(n));
        if (floats < 0 || floats > n * fields + 1024) continue;
        float* particles =
            provided::upload(harness::inputs<float>("heats", {0, 0.25f, 0.5f, 1}), n, floats);
        if (particles == nullptr) continue;
        // What an element holds until it is written.
        const DeviceArray<unsigned char> shades(std::vector<unsigned char>{0}, n);
        measured([&] { shade_particles(particles, shades.data(), n); });
        harness::result("shades", shades.download());
        CUDA_CHECK(cudaFree(particles));
    }
    return harness::finish();
}
