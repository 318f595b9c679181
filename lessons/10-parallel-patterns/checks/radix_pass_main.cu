#include "../../device_array.h"
#include "../../harness.h"
#include "../../measured.h"

#ifndef ANSWER
#define ANSWER "../radix_pass.cu"
#endif
#include ANSWER

namespace provided {

// The first two steps of a pass, for `keys` over and over. A real sort does them with kernels.
std::vector<int> starts_of(const std::vector<unsigned>& keys, int n, int shift) {
    const int tiles = (n + 4095) / 4096, period = static_cast<int>(keys.size());
    std::vector<int> starts(static_cast<size_t>(tiles) * 256);
    int* const table = starts.data();
    const unsigned* const key = keys.data();
    for (int i = 0; i < n; ++i) ++table[i / 4096 * 256 + (key[i % period] >> shift & 255)];
    int next = 0;
    for (int digit = 0; digit < 256; ++digit) {
        for (int tile = 0; tile < tiles; ++tile) {
            const int count = table[tile * 256 + digit];
            table[tile * 256 + digit] = next;
            next += count;
        }
    }
    return starts;
}

}  // namespace provided

int main() {
    while (harness::next_round()) {
        const int n = harness::input("n", 6), shift = harness::input("shift", 0);
        const auto keys = harness::inputs<unsigned>("keys", {258, 1, 2, 513, 256, 257});
        const DeviceArray<unsigned> in(keys, n);
        const DeviceArray<int> starts(provided::starts_of(keys, n, shift));
        // What an element holds until it is written.
        const DeviceArray<unsigned> out(std::vector<unsigned>{999}, n);
        measured([&] { sort_by_digit(in.data(), out.data(), n, shift, starts.data()); });
        harness::result("out", out.download());
    }
    return harness::finish();
}
