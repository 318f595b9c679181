#include "../../product_checks.hpp"

TEST_CASE("the product is still right" * points(0) * see("A patch for each thread")) {
    multiplying({128, 64, 256}).check();
    check_full_precision();
}

TEST_CASE("the matrices may have any size" * points(0) * see("Edges")) {
    check_alone_and_together(
        {multiplying({131, 19, 70}), multiplying({1, 1, 1}), multiplying({9, 45, 133})});
    check_largest_sizes({1, 1, 1});
}

TEST_CASE("it takes at most 450 us" * points(8) * on_speed() * see("A patch for each thread")) {
    check_speed(multiplying({2048, 1024, 2048}), 450);
}
