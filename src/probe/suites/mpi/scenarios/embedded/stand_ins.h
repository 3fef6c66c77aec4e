// Stands in for what the probe writes into a program, so that the files here compile by themselves for
// ci/lint.
#pragma once

#include "parameters.h"
#include "probe/runtimes/mpi/embedded/job.c"

extern struct parameters given;
int routine_under_test(int unused, ...);
#define ROUTINE(...) routine_under_test(0, __VA_ARGS__)
