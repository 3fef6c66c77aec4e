// Writes the reports that were asked for.
#pragma once

#include "driver/cli/outputs.h"
#include "driver/report/summary.h"

namespace numport {

bool is_terminal(int file);

// Returns the exit code.
int publish(const Report& report, const OutputOptions& output, SummaryStyle style);

}  // namespace numport
