#include "halves.hpp"

TEST_CASE("the product is right" * points(3) * see("Who holds what")) {
    multiplying(of_halves(128, 64, 128)).check();
}

TEST_CASE("there may be many tiles, and many rounds" * points(1) * once_it_works() *
          see("Who holds what")) {
    check_alone_and_together(
        {multiplying(of_halves(128, 256, 128)), multiplying(of_halves(256, 64, 384))});
    check_calls_keep_nothing(multiplying(of_halves(128, 64, 128)).scenario);
}

TEST_CASE("it takes at most 68 us" * points(4) * on_speed() * see("Swizzling")) {
    check_speed(multiplying(of_halves(2048, 2048, 2048)), 68);
}
