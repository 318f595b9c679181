#include "../../device_array.h"
#include "../../harness.h"
#include "../../measured.h"

#ifndef ANSWER
#define ANSWER "../mixed_precision.cu"
#endif
#include ANSWER

int main() {
    while (harness::next_round()) {
        const int rows = harness::input("rows", 3), cols = harness::input("cols", 8);
        const auto floats = harness::inputs<float>("weights", {1, 0.5, -2});
        const DeviceArray<Weight> weights(std::vector<Weight>(floats.begin(), floats.end()),
                                          rows * cols);
        const DeviceArray<float> x(harness::inputs<float>("x", {1, 100000}), cols);
        // What an element holds until it is written.
        const DeviceArray<float> y(rows, -999);
        measured([&] { multiply(weights.data(), x.data(), y.data(), rows, cols); });
        harness::result("y", y.download());
    }
    return harness::finish();
}
