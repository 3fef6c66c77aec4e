// OpenMP as this toolchain compiles it. The module is linked to no runtime, so that the probe can choose one.
#include "probe/suites/abi/modules/embedded/openmp.h"
#include "probe/suites/abi/modules/interface.h"

#define EXPORT_TEST(name)                                                     \
  extern "C" EXPORTED const char* callee_openmp_##name(int threads, long n) { \
    return test_##name(threads, n);                                           \
  }

EXPORT_TEST(reductions)
EXPORT_TEST(atomics)
EXPORT_TEST(locks)
EXPORT_TEST(schedules)
EXPORT_TEST(tasks)
EXPORT_TEST(untied)
EXPORT_TEST(threadprivate)
