#include "../../product_checks.hpp"

TEST_CASE("the product is still right" * points(0) * see("Four floats at a time")) {
    multiplying({128, 64, 256}).check();
    check_full_precision();
}

TEST_CASE("the matrices may have any size" * points(0) * see("Rows that are not aligned")) {
    check_alone_and_together({multiplying({131, 20, 70}), multiplying({3, 1, 5}),
                              multiplying({9, 46, 132}), multiplying({5, 7, 3})});
    check_largest_sizes({1, 4, 4});
}

TEST_CASE("it takes at most 225 us" * points(8) * on_speed() * see("Wide loads and banks")) {
    check_speed(multiplying({2048, 1024, 2048}), 225);
}
