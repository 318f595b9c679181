#include "../../device_array.h"
#include "../../harness.h"
#include "side_stream.h"

#ifndef ANSWER
#define ANSWER "../cub_on_a_stream.cu"
#endif
#include ANSWER

int main() {
    while (harness::next_round()) {
        const SideStream stream;
        const LateArray<unsigned> shops(harness::inputs<unsigned>("shops", {7, 3, 7, 9, 3}));
        const LateArray<int> amounts(harness::inputs<int>("amounts", {10, 20, 30, 40, -5}));
        const int count = shops.size();
        // What an element holds until it is written.
        const DeviceArray<unsigned> total_shops(count, 999);
        const DeviceArray<int> total_amounts(count, -999), total_count(1, -999);
        shops.send(stream);
        amounts.send(stream);
        stream.wait_unless_late();
        add_up_by_shop({shops.data(), amounts.data(), count},
                       {total_shops.data(), total_amounts.data(), total_count.data()},
                       stream.handle);
        stream.wait();
        harness::result("count", total_count.download());
        harness::result("shops", total_shops.download());
        harness::result("amounts", total_amounts.download());
    }
    return harness::finish();
}
