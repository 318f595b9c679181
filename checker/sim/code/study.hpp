#pragma once

// What a check works out once about a function's code.

#include <atomic>
#include <memory>
#include <mutex>

#include "sim/code/routine.hpp"

namespace warpschool::sim {

class Linker;

inline std::atomic<std::size_t> kinds_of_study = 0;
/// Threads have routines of their own, but a study may read what is made on first use for all.
inline std::recursive_mutex making_a_study;

/// What a `Study(Linker&, const Routine&)` finds out about a routine. It is made when it is first
/// asked for, and lasts as long as the program.
template <class Study>
Study& study(Linker& linker, const Routine& routine) {
    static const std::size_t index = kinds_of_study++;
    if (routine.studies.size() <= index) routine.studies.resize(index + 1);
    if (!routine.studies[index]) {
        const std::scoped_lock lock(making_a_study);
        const std::shared_ptr<void> made = std::make_shared<Study>(linker, routine);
        routine.studies[index] = made;
    }
    return *static_cast<Study*>(routine.studies[index].get());
}

}  // namespace warpschool::sim
