// How a provided `main` calls code that is graded on speed.
#pragma once

#include "harness.h"

#ifdef WARPSCHOOL_MEASURE
#include "kernel_time.h"
#endif

// Does the work once. For `verify --measure`, which defines that macro, it then times it.
template <class Work>
void measured(Work work) {
    work();
#ifdef WARPSCHOOL_MEASURE
    // The checker's tracing makes each call slow, so the host needs a long start.
    harness::result("measured microseconds", median_microseconds(work, 40));
#endif
}
