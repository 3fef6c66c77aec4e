// Writes the record when the probe is about to die.
#pragma once

#include <csetjmp>
#include <cstdint>

#include "protocol/messages.h"

namespace numport {

// Call again after code that may have replaced the handlers, such as a library's constructor.
void install_crash_handlers();

// Until it is called with null, a fault of this thread in the library's own code is recorded and then jumps
// to `landing`.
void survive_crashes(sigjmp_buf* landing);

// Ends the process as hung once it has used so much more CPU time. 0 lifts the limit.
void limit_cpu(int64_t microseconds);

CodeAddress locate_code(uintptr_t address);

}  // namespace numport
