#pragma once

#include "driver/triage/trace.h"

namespace numport {

// Reads a core of the kernel's, gdb's or QEMU's, of any architecture. `program` and `sysroot` may be empty.
// Throws Error.
Trace trace_of_core(const std::string& path, const std::string& program, std::string sysroot);

}  // namespace numport
