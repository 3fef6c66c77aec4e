// Runs a check of the perf suite. Nothing else may run meanwhile.
#pragma once

#include "driver/model/options.h"
#include "driver/model/report.h"

namespace numport {

// Measures again when the figures are noisy or short, since one bad moment proves nothing.
void run_measurement(Result& result, const Target& target, const RunOptions& options);

// Adds errors for floors that nothing was held to, and for doubt where the suite is required.
void note_unmeasured(Report& report, const RunOptions& options);

}  // namespace numport
