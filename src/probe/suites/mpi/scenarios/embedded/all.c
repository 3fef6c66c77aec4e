// Has ci/lint compile every scenario against a real <mpi.h>.
#include "runtime.c"

#include "scenarios.h"
