// Tells a hang from slow work, by looking at every thread of some processes several times.
#pragma once

#include <functional>

#include "driver/triage/trace.h"

namespace numport {

struct ThreadControl {
  // Calls `look` while the thread is stopped, unless it cannot be stopped.
  std::function<void(pid_t thread, const std::function<void()>& look)> while_stopped;
  std::function<void(double seconds)> wait;
};

// Takes about `seconds`, or twice that if the signs of work are few. Sets how the trace ends, its threads,
// and what it says of the process that matters most.
void sample_processes(const std::vector<pid_t>& ids, double seconds, const ThreadControl& control,
                      Trace& trace);

// Sets what /proc says of the process that failed. Any of its threads will do.
void describe_process(pid_t thread, Trace& trace);

}  // namespace numport
