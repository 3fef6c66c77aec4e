// One routine's cases in one group: drawn ones, then a tour, then series.
#pragma once

#include "probe/blas/groups.h"
#include "probe/blas/routine_cases.h"

namespace numport {
namespace blas {

std::unique_ptr<Cases> group_cases(Session& session, const Routine& routine, const Group& group,
                                   const std::string& check);

}  // namespace blas
}  // namespace numport
