// Runs as much as a time budget allows, in the order that Priorities chooses.
#pragma once

#include <functional>

#include "driver/plan/selection.h"
#include "driver/support/deadline.h"

namespace numport {

// No check runs past `last_sweep`; a failure that was found by then is still studied. `on_result` is called
// for each level of each check, one call at a time.
void run_within_budget(const std::vector<Batch>& batches, const std::vector<CheckInfo>& checks,
                       const RunOptions& options, Deadline::Time last_sweep, Report& report,
                       const std::function<void(Result&)>& on_result);

// Adds an error for each target that has a routine which the budget did not reach.
void note_unreached(Report& report);

}  // namespace numport
