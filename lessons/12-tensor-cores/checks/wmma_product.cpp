#include "halves.hpp"

TEST_CASE("the product is right, for sizes that are not multiples of 16 too" * points(2) *
          see("Fragments")) {
    multiplying(of_halves(128, 128, 256)).check();
    multiplying(of_halves(131, 72, 136)).check();
}

TEST_CASE("the matrices may have any size" * points(1) * once_it_works() *
          see("Edges and fragments")) {
    check_alone_and_together(
        {multiplying(of_halves(1, 8, 8)), multiplying(of_halves(20, 200, 24))});
    check_largest_sizes(of_halves(1, 8, 8));
}

TEST_CASE("it takes at most 80 us" * points(5) * on_speed() * see("Feeding the tensor cores")) {
    check_speed(multiplying(of_halves(2048, 1024, 2048)), 80);
}
