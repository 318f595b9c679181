#include "../../as_halves.h"
#include "../../device_array.h"
#include "../../harness.h"
#include "../../measured.h"

#ifndef ANSWER
#define ANSWER "../mma_swizzle.cu"
#endif
#include ANSWER

int main() {
    while (harness::next_round()) {
        const int m = harness::input("m", 128), k = harness::input("k", 64),
                  n = harness::input("n", 128);
        const DeviceArray<__half> a(as_halves(harness::inputs<float>("a", {1, 2, 3})), m * k);
        const DeviceArray<__half> b(as_halves(harness::inputs<float>("b", {1, 0, 2, 0, 0})), k * n);
        // What an element holds until it is written.
        const DeviceArray<float> c(std::vector<float>{-999.5}, m * n);
        measured([&] { multiply(a.data(), b.data(), c.data(), m, k, n); });
        harness::result("c", c.download());
    }
    return harness::finish();
}
