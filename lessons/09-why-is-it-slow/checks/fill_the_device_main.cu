#include "../../device_array.h"
#include "../../harness.h"
#include "../../measured.h"

#ifndef ANSWER
#define ANSWER "../fill_the_device.cu"
#endif
#include ANSWER

int main() {
    while (harness::next_round()) {
        const int sensors = harness::input("sensors", 2);
        const DeviceArray<float> gains(harness::inputs<float>("gains", {1, 1, 2}));
        const DeviceArray<float> readings(harness::inputs<float>("readings", {1, 2, 3, 4, 5, 6}),
                                          static_cast<size_t>(sensors) * gains.size());
        // What an element holds until it is written.
        const DeviceArray<float> peaks(std::vector<float>{-999}, sensors);
        measured([&] {
            find_peaks(readings.data(), gains.data(), peaks.data(), sensors, gains.size());
        });
        harness::result("peaks", peaks.download());
    }
    return harness::finish();
}
