#include "../../speed_checks.hpp"

namespace {

constexpr int window = 16;

Trial watching(int sensors, int hours) {
    const auto readings = random_multiples(period, -100, 100),
               gains = random_multiples(hours, 1, 8);
    const auto peak_of = [=](std::size_t sensor) {
        // Each reading has lost one unit of weight by the next hour.
        const auto at = [&](int hour) {
            if (hour < 0) return 0.0F;
            return readings[(static_cast<std::size_t>(hour) * sensors + sensor) % period] *
                   gains[hour];
        };
        float peak = 0, weighted = 0, plain = 0;
        for (int hour = 0; hour < hours; ++hour) {
            weighted += window * at(hour) - plain;
            plain += at(hour) - at(hour - window);
            peak = std::max(peak, weighted);
        }
        return peak;
    };
    return {Scenario()
                .input("sensors", sensors)
                .input("hours", hours)
                .input("readings", readings)
                .input("gains", gains),
            [=](const Run& ran) {
                if (sensors > 0) check_done_on_device(ran, "find_peaks");
                check_computed_values<float>(ran, "peaks", repeating<float>(peak_of),
                                             {.tolerance = 1e-5, .unwritten = -999});
                check_inputs_are_kept(ran);
            }};
}

constexpr int most = 1 << 18;

const Trial& graded() {
    static const Trial trial = watching(most, 64);
    return trial;
}

}  // namespace

TEST_CASE("the peaks are still right" * points(0) * see("Registers and local memory")) {
    watching(512, 32).check();
}

TEST_CASE("any number of sensors and hours will do" * points(0) * see("Enough blocks")) {
    check_alone_and_together(
        {watching(301, 21), watching(5, 256), watching(0, 4), watching(1, 1), watching(1030, 3)});
    check_calls_keep_nothing(watching(1, 1).scenario);
    watching(most, 1).check_large();
}

TEST_CASE("it takes at most 800 us" * points(3) * on_speed() * see("Enough blocks")) {
    check_speed(graded(), 800);
}

TEST_CASE("it takes at most 150 us" * points(3) * on_speed() * see("Occupancy")) {
    check_speed(graded(), 150);
}

TEST_CASE("it takes at most 45 us" * points(3) * on_speed() * see("Registers and local memory")) {
    check_speed(graded(), 45);
}
