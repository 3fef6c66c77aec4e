#pragma once

#include "probe/call/emit/program.h"

namespace numport {
namespace call {

// For emitted programs: assembly that stands between the caller and the routine, and compares the
// callee-saved registers, the floating-point control and the caller's stack around the call.
Harness shim_harness(int stack_arguments, Scratch scratch, bool flags);

}  // namespace call
}  // namespace numport
