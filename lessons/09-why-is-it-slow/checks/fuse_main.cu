#include "../../device_array.h"
#include "../../harness.h"
#include "../../measured.h"

#ifndef ANSWER
#define ANSWER "../fuse.cu"
#endif
#include ANSWER

int main() {
    while (harness::next_round()) {
        const int n = harness::input("n", 5);
        const Layer layer{harness::input("mean", 1.0f), harness::input("spread", 2.0f),
                          harness::input("cap", 6.0f)};
        const DeviceArray<float> in(harness::inputs<float>("in", {-3, 0, 1, 4, 50}), n);
        // What an element holds until it is written.
        const DeviceArray<float> out(std::vector<float>{-999}, n);
        measured([&] { activate(in.data(), out.data(), n, layer); });
        harness::result("out", out.download());
    }
    return harness::finish();
}
