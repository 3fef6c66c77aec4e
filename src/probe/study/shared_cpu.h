// Keeps a probe and its workers on one CPU. They take turns every few microseconds, and waking an idle CPU
// for each turn would take longer than the call.
#pragma once

#include <sched.h>
#include <sys/types.h>

#include <chrono>
#include <vector>

namespace numport {

class SharedCpu {
 public:
  SharedCpu();

  // Call before `worker` takes its turn. Now and then it frees them all, so that they can leave a busy CPU.
  void bring(pid_t worker);
  // Call before `worker` is reaped.
  void forget(pid_t worker);
  void release();

 private:
  const cpu_set_t allowed_;
  cpu_set_t chosen_;
  std::chrono::steady_clock::time_point since_;
  std::vector<pid_t> workers_;
  bool is_chosen_ = false;
};

}  // namespace numport
