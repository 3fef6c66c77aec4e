#pragma once

#include "probe/blas/routine_cases.h"

namespace numport {
namespace conventions {

// Checks of what one call leaves in the caller's registers and stack.
std::unique_ptr<Suite> make_abi_suite(blas::Session& session);

}  // namespace conventions
}  // namespace numport
