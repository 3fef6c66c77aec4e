// Asks probes what there is: the checks, and the facts of each target.
#pragma once

#include "driver/model/options.h"
#include "driver/model/report.h"

namespace numport {

std::vector<CheckInfo> list_checks();

// Fills in the report's targets, and notes on them. Throws Error for a library that was named and
// cannot be tested.
void find_targets(const RunOptions& options, Report& report);

}  // namespace numport
