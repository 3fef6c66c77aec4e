// Tells a hang from a slow or starved process. Time without progress counts only while the process
// sleeps of its own accord or really has a CPU.
#pragma once

#include <sys/types.h>

#include <vector>

namespace numport {

struct Activity {
  double cpu_seconds = 0;  // since it started
  int runnable = 0;        // threads that want a CPU
  bool in_io = false;
};

// Summed over the processes.
Activity read_activity(const std::vector<pid_t>& pids);
std::vector<pid_t> threads_of(pid_t pid);

class Watchdog {
 public:
  enum class Opinion { fine, asleep, spinning };

  Watchdog(double asleep_limit, double spinning_limit)
      : asleep_limit_(asleep_limit), spinning_limit_(spinning_limit) {}

  void note_progress();
  // Call at intervals while there is none. `patience` multiplies the limit on spinning.
  Opinion note_stall(double elapsed_seconds, const Activity& activity, double patience);

 private:
  double asleep_limit_;
  double spinning_limit_;
  double asleep_ = 0;
  double spinning_ = 0;
  double last_cpu_seconds_ = -1;
};

}  // namespace numport
