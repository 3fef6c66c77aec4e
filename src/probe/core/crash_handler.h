// Writes the record when the probe is about to die.
#pragma once

#include <cstdint>

#include "protocol/messages.h"

namespace numport {

// Call again after code that may have replaced the handlers, such as a library's constructor.
void install_crash_handlers();

CodeAddress locate_code(uintptr_t address);

}  // namespace numport
