// What this lesson's checks share.
#pragma once

#include "../../host_checks.hpp"
#include "../../speed_checks.hpp"

/// Runs it with its inputs still on their way in the learner's stream, and with nothing but that
/// stream waited for afterwards.
inline Run check_in_stream(Trial trial) {
    trial.scenario.input("late", true)
        .described("inputs that are still on their way in the stream");
    Run ran = trial.check_large();
    check_host_never_waits(ran);
    return ran;
}
