// Runs a command and its child processes under ptrace, to see how and where they end.
#pragma once

#include "driver/launch/spawn.h"
#include "driver/triage/trace.h"

namespace numport {

struct Launch {
  Command command;
  uint64_t stack_bytes = 0;  // 0: the limit as it is
  // If set, this is the user's real job: it may read piped input, and processes that it leaves are not
  // killed.
  bool is_only_run = false;
  Signatures signatures;  // of the routines whose calls are to be recorded
};

// With a `timeout` of 0, the command is stopped only if it deadlocks. Throws Error if it cannot be started.
Trace trace(const Launch& launch, double timeout);

}  // namespace numport
