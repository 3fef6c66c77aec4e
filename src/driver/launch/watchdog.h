// Tells a hang from a slow or starved process. Time without progress counts only while the process
// sleeps of its own accord or really has a CPU.
#pragma once

#include "driver/launch/process_table.h"

namespace numport {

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
