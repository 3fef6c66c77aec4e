// Runs a batch of checks, starting the probe again after each case that ends it.
#pragma once

#include <atomic>
#include <functional>

#include "driver/model/options.h"
#include "driver/plan/selection.h"

namespace numport {

// The time that a target's deaths have cost, over all of its batches. A library that dies on every
// call must not take hours to reject.
struct DeathToll {
  std::atomic<int64_t> restart_milliseconds{0};
  std::atomic<int64_t> shrink_milliseconds{0};
};

// Writes only the batch's own results. Calls `on_result` as each is finished.
void run_batch(const Batch& batch, const RunOptions& options, Report& report, DeathToll& toll,
               const std::function<void(Result&)>& on_result);

}  // namespace numport
