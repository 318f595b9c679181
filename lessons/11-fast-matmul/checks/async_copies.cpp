#include "../../product_checks.hpp"

TEST_CASE("the product is still right" * points(0) * see("Asynchronous copies")) {
    multiplying({128, 64, 256}).check();
    check_full_precision();
}

TEST_CASE("the matrices may have any size" * points(0) * see("Edges")) {
    check_alone_and_together(
        {multiplying({131, 20, 136}), multiplying({1, 4, 4}), multiplying({9, 164, 72})});
    check_largest_sizes({1, 4, 4});
}

TEST_CASE("it takes at most 108 us" * points(8) * on_speed() * see("Two buffers")) {
    check_speed(multiplying({1024, 1024, 2048}), 108);
}
