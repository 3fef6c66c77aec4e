// How dgemm gains from threads, beside how the machine itself does.
#pragma once

#include "probe/blas/routine_cases.h"

namespace numport {
namespace perf {

std::string obstacle_to_scaling(const blas::Session& session);
// Adds figures, a curve and the time in the library to `cases`.
std::vector<Failure> measure_scaling(blas::Session& session, Cases& cases);

}  // namespace perf
}  // namespace numport
