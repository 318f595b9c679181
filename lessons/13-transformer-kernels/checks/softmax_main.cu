#include <cmath>

#include "../../device_array.h"
#include "../../harness.h"
#include "../../measured.h"

#ifndef ANSWER
#define ANSWER "../softmax.cu"
#endif
#include ANSWER

int main() {
    while (harness::next_round()) {
        const int rows = harness::input("rows", 2), cols = harness::input("cols", 4);
        const DeviceArray<float> in(harness::inputs<float>("in", {1, 2, 3, -INFINITY, 500}),
                                    rows * cols);
        // What an element holds until it is written.
        const DeviceArray<float> out(std::vector<float>{-999}, rows * cols);
        measured([&] { softmax(in.data(), out.data(), rows, cols); });
        harness::result("out", out.download());
    }
    return harness::finish();
}
