// One slice of a soak, on one CPU. The driver plans the slices.
#pragma once

#include "probe/blas/routine_cases.h"

namespace numport {
namespace soak {

std::unique_ptr<Suite> make_soak_suite(blas::Session& session);

}  // namespace soak
}  // namespace numport
