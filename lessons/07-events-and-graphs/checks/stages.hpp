// What this lesson's checks share: the stages' arithmetic, and questions about the host.
#pragma once

#include <cstdlib>

#include "../../host_checks.hpp"
#include "../../parallel_checks.hpp"
#include "grading/trials.hpp"

inline std::vector<int> random_readings(int count) {
    return random_ints(count, 101, 4095);
}

inline int power_of(int reading) {
    return (reading - 100) * (reading - 100);
}

/// `count` frames of `n` readings, judged by their scores.
inline Trial scoring(int count, int n) {
    const auto raw = random_readings(count * n);
    std::vector<int> scores;
    for (int i = 0; i < count * n; ++i) {
        scores.push_back(power_of(raw[i]) + (i % n == 0 ? 0 : std::abs(raw[i] - raw[i - 1])));
    }
    return {Scenario().input("frames", count).input("n", n).input("raw", raw),
            [=](const Run& scored) {
                check_values("scores", scored.values<int>("scores"), scores,
                             {.columns = static_cast<std::size_t>(n), .unwritten = -999});
            }};
}

inline Run check_scores(int count, int n) {
    return scoring(count, n).check();
}

/// The line that queued the last of these launches, and its loop; or else the answer's last launch.
inline Where source_of(const Run& ran, const std::vector<Operation>& launches) {
    if (launches.empty()) {
        return last_call(ran, CallKind::launch) + definition_of("queue_frame") +
               definition_of("queue_batch") + definition_of("score_frames");
    }
    const Where call = ran.trace().calls.at(launches.back().call);
    return call + loop_around(call);
}

/// The launches of one kernel, in the order queued. Ends the check unless there are `expected`.
inline std::vector<Operation> launches_of(const Run& ran, const std::string& kernel,
                                          std::size_t expected) {
    auto launches = ran.kernels();
    std::erase_if(launches, [&](const Operation& launch) { return launch.kernel != kernel; });
    REQUIRE_AT(launches.size() == expected, source_of(ran, launches), "`", kernel, "` should run ",
               expected, " times here, and ran ", launches.size(), ".");
    return launches;
}

inline void check_before(const Run& ran, const Operation& first, const Operation& second) {
    if (ran.order().before(first.id, second.id)) return;
    fail_at(queued_at(ran, second) + queued_at(ran, first),
            "Nothing makes `" + second.kernel + "` wait for `" + first.kernel +
                "`, whose results it reads. Record an event after the one, and then make the "
                "other's stream wait for that event.");
}
