#include "driver/launch/watchdog.h"

#include <algorithm>

namespace numport {

void Watchdog::note_progress() {
  asleep_ = spinning_ = suspended_ = cpu_used_ = 0;
  last_cpu_seconds_ = -1;
}

Watchdog::State Watchdog::note_stall(double elapsed_seconds, const Activity& activity,
                                     double timeout_factor) {
  // A long gap means that the driver itself was stopped.
  const double elapsed = std::min(elapsed_seconds, 0.5);
  const double used = last_cpu_seconds_ < 0 ? 0 : std::max(0.0, activity.cpu_seconds - last_cpu_seconds_);
  last_cpu_seconds_ = activity.cpu_seconds;
  if (activity.is_suspended) {
    suspended_ += elapsed;
    return suspended_ > kSuspendedLimit ? State::suspended : State::fine;
  }
  if (activity.runnable > 0 || used > elapsed / 4) {
    // Threads that wait by spinning take CPU time from the one that works. A thread that yields
    // on a busy machine gets almost none, so some wall time counts too.
    spinning_ += std::clamp(used / std::clamp(activity.runnable, 1, 4), elapsed / 20, elapsed);
    if (!activity.in_io) cpu_used_ += std::max(used, elapsed / 20);
  } else {
    asleep_ += activity.in_io ? elapsed / 20 : elapsed;
  }
  if (asleep_ > asleep_limit_ * share_) return State::asleep;
  if (cpu_limit_ > 0 && cpu_used_ > cpu_limit_) return State::spinning;
  return spinning_ > spinning_limit_ * share_ * timeout_factor ? State::spinning : State::fine;
}

}  // namespace numport
