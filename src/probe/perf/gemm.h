// Times verified products of square matrices.
#pragma once

#include <functional>

#include "probe/blas/routine_cases.h"

namespace numport {
namespace perf {

// Has a library that is not yet loaded start with so many threads.
void ask_for_threads(int threads);

struct GemmTiming {
  std::vector<double> rates;  // GFLOP/s
  std::vector<Failure> failures;
};

// The order grows until a call takes about `seconds`. `between` runs before each timed call.
GemmTiming time_gemm(blas::Session& session, const blas::Routine& routine, double seconds,
                     const std::function<void()>& between);

// The CPUs that this process's threads may use between them.
int cpus_allowed_to_threads();

}  // namespace perf
}  // namespace numport
