// Keeps numport's own probes from competing for gigabytes of memory, or for a GPU, which may admit one
// process at a time and has a limit on peers that all processes share.
#pragma once

#include <functional>
#include <string>

#include "protocol/suites.h"

namespace numport {

bool takes_turns(const Policy& policy);

// Like run_parallel(), but such checks run last, one at a time. They cannot overlap the other work, since any
// job of a CUDA-aware MPI may open a device.
void run_with_turns(size_t count, int jobs, const std::function<std::string(size_t)>& check_of_work,
                    const std::function<void(size_t)>& work);

}  // namespace numport
