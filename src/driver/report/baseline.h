// The findings of an earlier report, which no longer fail a run.
#pragma once

#include <map>
#include <set>

#include "driver/model/report.h"

namespace numport {

// A finding is known by its architecture, vendor, integer width, check, kind, signature and severity: not by
// paths, versions or its smallest case, which change from run to run. The kernel must match too,
// unless the baseline never saw that kernel, since CI runners differ in their CPUs. Where the
// same cases ran, a wrong value in clearly more of them is new.
class Baseline {
 public:
  Baseline() = default;
  explicit Baseline(const Report& report);

  void mark_known(Result& result, const Report& run) const;

 private:
  std::set<std::string> kernels_;
  std::map<std::string, uint64_t> counts_;
  Level level_ = Level::standard;
  uint64_t seed_ = 0;
  std::string version_;
};

}  // namespace numport
