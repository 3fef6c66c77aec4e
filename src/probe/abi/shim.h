#pragma once

#include "probe/blas/emit/program.h"

namespace numport {
namespace conventions {

// For emitted programs: assembly that stands between the caller and the routine, and compares the
// callee-saved registers, the floating-point control and the caller's stack around the call.
blas::Surroundings shim_surroundings(int stack_arguments, bool poison, bool flags);

}  // namespace conventions
}  // namespace numport
