#include "../../device_array.h"
#include "../../harness.h"
#include "../../measured.h"

#ifndef ANSWER
#define ANSWER "../compaction.cu"
#endif
#include ANSWER

int main() {
    while (harness::next_round()) {
        const int n = harness::input("n", 6);
        const float threshold = harness::input("threshold", 2.5f);
        const DeviceArray<float> in(harness::inputs<float>("in", {5, 1, 4, 2, 2, 3}), n);
        // What an element holds until it is written.
        const DeviceArray<float> out(std::vector<float>{-999}, n);
        const DeviceArray<int> count(1, -999);
        int* scratch = nullptr;
        CUDA_CHECK(cudaMalloc(&scratch, (2 * n + 4096) * sizeof(int)));
        measured([&] { keep_above(in.data(), n, threshold, out.data(), count.data(), scratch); });
        harness::result("count", count.download());
        harness::result("out", out.download());
        CUDA_CHECK(cudaFree(scratch));
    }
    return harness::finish();
}
