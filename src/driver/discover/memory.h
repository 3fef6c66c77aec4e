// Finds how much memory a run may take.
#pragma once

#include <cstdint>

namespace numport {

// What the machine has available, or the limit of this process's control group if that is lower.
uint64_t available_memory_bytes();

}  // namespace numport
