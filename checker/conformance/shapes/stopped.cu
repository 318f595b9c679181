// Programs that run into a limit. stopping_test.cpp gives each its limits.
#include <signal.h>
#include <unistd.h>

#include "shapes.h"

SHAPE(spins) { for (;;) sink = 1; }
SHAPE(sleeps) { pause(); }
SHAPE(hoards_memory) { memset(malloc(128 << 20), 1, 128 << 20), pause(); }
SHAPE(prints) { for (;;) puts("again"); }
SHAPE(calls) { for (;;) cudaGetLastError(); }
SHAPE(starts_threads) { for (int i = 0; i < 16; ++i) std::thread(pause).detach(); pause(); }
SHAPE(writes_a_file) { fprintf(fopen("file", "w"), "%2000000d", 0), pause(); }
SHAPE(is_killed) { raise(SIGKILL); }
SHAPE(scribbles_on_the_record) { sink = write(atoi(getenv("WARPSCHOOL_RECORD_FD")), "\1\0\0\0\77", 5); }
__global__ void idle() {}
SHAPE(launches_a_huge_grid) { idle<<<1 << 30, 32>>>(), cudaDeviceSynchronize(); }
