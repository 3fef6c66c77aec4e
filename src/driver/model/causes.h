// Groups findings by cause, so that one bad kernel is a few lines.
#pragma once

#include "driver/model/report.h"

namespace numport {

struct Cause {
  const Result* result;    // of the example
  const Finding* example;  // the worst, and then the simplest
  std::vector<std::string> routines;
  std::vector<size_t> targets;
  std::vector<std::pair<const Result*, const Finding*>> members;
  NodeSet nodes;
  uint64_t cases = 0;

  size_t check_count() const;
  // "crash in dgemm, sgemm and 3 more".
  std::string title(size_t most_routines) const;
};

// The causes of the findings that count, or of the accepted ones. Failures come first, and among those the
// ones that the catalogue lacks. In a matrix, a cause spans libraries and architectures.
std::vector<Cause> causes_of(const Report& report, bool accepted = false);

}  // namespace numport
