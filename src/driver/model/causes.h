// Groups findings by cause, so that one bad kernel is a few lines.
#pragma once

#include "driver/model/report.h"

namespace numport {

struct Cause {
  const Result* result;    // of the example
  const Finding* example;  // the worst, and then the simplest
  std::vector<std::string> routines;
  std::vector<size_t> targets;
  size_t checks = 0;
  uint64_t cases = 0;
};

// Failures first. Known findings are left out.
std::vector<Cause> causes_of(const Report& report);

}  // namespace numport
