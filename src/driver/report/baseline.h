// The findings of an earlier report, which no longer fail a run.
#pragma once

#include <set>

#include "driver/model/report.h"

namespace numport {

// A finding is known by its architecture, vendor, check, kind, signature and severity: not by
// paths, versions or its smallest case, which change from run to run. The kernel must match too,
// unless the baseline never saw that kernel, since CI runners differ in their CPUs.
class Baseline {
 public:
  Baseline() = default;
  explicit Baseline(const Report& report);

  void mark_known(Result& result, const Target& target) const;

 private:
  std::set<std::string> kernels_;
  std::set<std::string> findings_;
};

}  // namespace numport
