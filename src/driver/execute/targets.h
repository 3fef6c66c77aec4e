// Everything that a run tests.
#pragma once

#include "driver/execute/inspect.h"
#include "driver/model/options.h"
#include "driver/model/report.h"

namespace numport {

// Fills in the report's targets, and notes on them. A subject that is not installed gets a target
// with no library, which is skipped. Throws Error for a library that was named and cannot be tested.
void find_targets(const RunOptions& options, const Subjects& subjects, Report& report);

}  // namespace numport
