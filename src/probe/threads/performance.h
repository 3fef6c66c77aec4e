// Performs a script.
#pragma once

#include "probe/blas/routine_cases.h"
#include "probe/threads/script.h"

namespace numport {
namespace threads {

struct Performance {
  std::vector<Failure> failures;
  uint64_t calls = 0;
  uint64_t library_ticks = 0;
  uint64_t fastest_ticks = UINT64_MAX;  // of the lead's calls
  uint64_t threads = 0;                 // seen to work on one call
};

Performance perform(const Script& script, blas::Session& session, const blas::Routine& routine, bool explain);

}  // namespace threads
}  // namespace numport
