#include "../../device_array.h"
#include "../../harness.h"
#include "../../measured.h"

#ifndef ANSWER
#define ANSWER "../layer_norm.cu"
#endif
#include ANSWER

int main() {
    while (harness::next_round()) {
        const int rows = harness::input("rows", 2), cols = harness::input("cols", 3);
        const DeviceArray<float> in(harness::inputs<float>("in", {1, 2, 3, 4001, 4002, 4003}),
                                    rows * cols);
        const DeviceArray<float> gain(harness::inputs<float>("gain", {1}), cols);
        const DeviceArray<float> bias(harness::inputs<float>("bias", {0}), cols);
        // What an element holds until it is written.
        const DeviceArray<float> out(std::vector<float>{-999}, rows * cols);
        measured([&] { layer_norm(in.data(), out.data(), rows, cols, gain.data(), bias.data()); });
        harness::result("out", out.download());
    }
    return harness::finish();
}
