// Runs a batch of checks, starting the probe again after each case that ends it.
#pragma once

#include <functional>

#include "driver/model/options.h"
#include "driver/plan/selection.h"
#include "driver/support/deadline.h"

namespace numport {

// Writes only the batch's own results. Calls `on_result` as each is finished. After `last_sweep`, it only
// studies the failures that it has found.
void run_batch(const Batch& batch, const RunOptions& options, Report& report,
               const std::function<void(Result&)>& on_result,
               Deadline::Time last_sweep = Deadline::Time::max());

}  // namespace numport
