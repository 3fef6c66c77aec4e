// Runs a batch of checks, starting the probe again after each case that ends it.
#pragma once

#include <functional>

#include "driver/model/options.h"
#include "driver/plan/selection.h"
#include "driver/support/deadline.h"

namespace numport {

// How a time budget cuts a batch short.
struct BatchLimits {
  Deadline::Time last_start = Deadline::Time::max();  // after it, no further check gets a probe
  Deadline::Time last_sweep = Deadline::Time::max();  // after it, only the failures so far are studied
  bool studies = true;  // otherwise a check ends at its first failure, as a defect of that one case
};

// Writes only the batch's own results. Calls `on_result` as each is finished.
void run_batch(const Batch& batch, const RunOptions& options, Report& report,
               const std::function<void(Result&)>& on_result, const BatchLimits& limits = {});

}  // namespace numport
