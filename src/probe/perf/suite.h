// The checks that measure the machine and its BLAS. The driver judges their figures.
#pragma once

#include "probe/blas/routine_cases.h"

namespace numport {
namespace perf {

std::unique_ptr<Suite> make_perf_suite(blas::Session& session);

}  // namespace perf
}  // namespace numport
