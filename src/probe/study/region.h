// The failures of one signature that meet one set of conditions.
#pragma once

#include "probe/study/case_runner.h"

namespace numport {

struct Region {
  Failure failure;  // of its smallest case, with all that is known of the defect
  Settings smallest = Settings();
  Conditions first_conditions;  // before any widening
  bool is_scanned = false;      // if not, it holds the failures that did not recur
  bool is_widened = false;      // beyond what experiments have shown
  bool is_inherited = false;    // its conditions come from an earlier check of the routine
  bool are_conditions_tested = false;
  AfterError after_error = AfterError::restart;  // for its experiments
  // A few of its cases, from the first.
  std::vector<Settings> failing;
  std::vector<Settings> passing;
  // In the sequence that is running:
  uint64_t failures = 0;
  int64_t cost = 0;
  bool skips_rest = false;     // the rest of its cases need not run
  bool skips_as_sure = false;  // because it always failed until then

  Defect& defect() { return failure.defect; }
  const Defect& defect() const { return failure.defect; }
  // No case that meets its conditions has passed.
  bool always_fails() const {
    return is_scanned && !is_widened && passing.empty() && !defect().is_intermittent;
  }
  bool takes(const Failure& other) const { return is_scanned && failure.is_like(other); }
};

// Conditions that each name one parameter cannot draw a border such as m > n. It shows as many regions in
// the same parameters, and another seed would find yet more. These join such regions into one, which keeps
// the conditions that they share.
// While the check runs: joins the newest region with similar ones, if there are three or one was already
// joined.
void join_last(std::vector<Region>& regions);
// After the check: joins any two similar regions, unless each is clearly a separate defect.
void join_pairs(std::vector<Region>& regions);

}  // namespace numport
