// Calls are timed in the processor's ticks, which cost less to read than a clock.
#pragma once

#include <chrono>

#include "probe/arch/machine.h"

namespace numport {

class TickClock {
 public:
  // Since it was made.
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  double seconds_in(uint64_t ticks) const {
    return seconds() * static_cast<double>(ticks) / static_cast<double>(arch::ticks() - start_ticks_ + 1);
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  uint64_t start_ticks_ = arch::ticks();
};

}  // namespace numport
