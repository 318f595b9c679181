#include "../../as_halves.h"
#include "../../device_array.h"
#include "../../harness.h"
#include "../../measured.h"

#ifndef ANSWER
#define ANSWER "../attention.cu"
#endif
#include ANSWER

int main() {
    while (harness::next_round()) {
        const int heads = harness::input("heads", 1), tokens = harness::input("tokens", 3);
        const int count = heads * tokens * 64;
        const DeviceArray<__half> q(as_halves(harness::inputs<float>("q", {1, 0, -1})), count);
        const DeviceArray<__half> k(as_halves(harness::inputs<float>("k", {0.5, 0, 0})), count);
        const DeviceArray<__half> v(as_halves(harness::inputs<float>("v", {1, 2, 3, 4, 5})), count);
        // What an element holds until it is written.
        const DeviceArray<float> out(std::vector<float>{-999}, count);
        measured([&] { attend(q.data(), k.data(), v.data(), out.data(), heads, tokens); });
        harness::result("out", out.download());
    }
    return harness::finish();
}
