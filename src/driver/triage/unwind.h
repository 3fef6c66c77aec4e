#pragma once

#include <sys/types.h>

#include "protocol/messages.h"

namespace numport {

// The stacks of threads that this process has stopped with ptrace, from the unwind tables that
// stripped files keep too.
std::vector<std::vector<CodeAddress>> stacks_of(pid_t process, const std::vector<pid_t>& threads);

}  // namespace numport
