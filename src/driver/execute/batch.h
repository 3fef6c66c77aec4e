// Runs a batch of checks, starting the probe again after each case that ends it.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <set>

#include "driver/model/options.h"
#include "driver/plan/selection.h"

namespace numport {

// The time that a target's deaths have cost, over all of its batches. A library that dies on every
// call must not take hours to reject.
struct DeathToll {
  std::atomic<int64_t> restart_milliseconds{0};
  std::atomic<int64_t> shrink_milliseconds{0};
  std::atomic<int> hangs{0};

  bool is_first_to_shrink(const std::string& death) {
    const std::lock_guard lock(mutex_);
    return shrunk_.insert(death).second;
  }

 private:
  std::mutex mutex_;
  std::set<std::string> shrunk_;
};

// Writes only the batch's own results. Calls `on_result` as each is finished.
void run_batch(const Batch& batch, const RunOptions& options, Report& report, DeathToll& toll,
               const std::function<void(Result&)>& on_result);

}  // namespace numport
