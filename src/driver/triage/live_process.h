#pragma once

#include "driver/triage/trace.h"

namespace numport {

// Samples a process, its children and the other ranks of its job, and leaves them running. Throws Error.
Trace trace_of_process(pid_t process, double seconds);

}  // namespace numport
