// Tells a hang from a slow or starved process. Time without progress counts only while the process sleeps
// voluntarily or really has a CPU, and never while it is suspended from outside.
#pragma once

#include "driver/launch/process_table.h"

namespace numport {

class Watchdog {
 public:
  // `suspended` is not a hang, but the wait must end sometime. A job that is suspended as a whole never
  // reaches that limit, since the driver stops with it.
  enum class State { fine, asleep, spinning, suspended };
  static constexpr double kSuspendedLimit = 600;

  Watchdog(double asleep_limit, double spinning_limit)
      : asleep_limit_(asleep_limit), spinning_limit_(spinning_limit) {}

  void note_progress();
  // Scales the limits for the current case.
  void set_share(double share) { share_ = share; }
  // A further limit for the current case, on the CPU time of all its processes together. 0 is none.
  void set_cpu_limit(double seconds) { cpu_limit_ = seconds; }
  // Call at intervals while there is no progress. `timeout_factor` multiplies the limit on spinning.
  State note_stall(double elapsed_seconds, const Activity& activity, double timeout_factor);

 private:
  double asleep_limit_;
  double spinning_limit_;
  double share_ = 1;
  double cpu_limit_ = 0;
  double cpu_used_ = 0;
  double asleep_ = 0;
  double spinning_ = 0;
  double suspended_ = 0;
  double last_cpu_seconds_ = -1;
};

}  // namespace numport
