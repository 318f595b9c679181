#include "../../device_array.h"
#include "../../harness.h"
#include "../../measured.h"

#ifndef ANSWER
#define ANSWER "../convolution.cu"
#endif
#include ANSWER

int main() {
    while (harness::next_round()) {
        const int width = harness::input("width", 4), height = harness::input("height", 3);
        const auto weights = harness::inputs<float>("weights", std::vector<float>(49, 1.0f / 49));
        const DeviceArray<float> in(harness::inputs<float>("in", {0, 0, 49, 0, 0}), width * height);
        // What an element holds until it is written.
        const DeviceArray<float> out(std::vector<float>{-999}, width * height);
        measured([&] { blur(in.data(), out.data(), width, height, weights.data()); });
        harness::result("out", out.download());
    }
    return harness::finish();
}
