// Writes the reports that were asked for.
#pragma once

#include "driver/cli/commands.h"
#include "driver/report/baseline.h"
#include "driver/report/summary.h"

namespace numport {

bool is_terminal(int file);
// A report on standard output keeps it to itself.
FILE* stream_for_people(const OutputOptions& output);

// Throws Error if an output cannot be written, or would overwrite an input, the baseline or another output.
void check_outputs(std::vector<std::string> inputs, const OutputOptions& output);

Baseline read_baseline(const OutputOptions& output);
void mark_known(Report& report, const Baseline& baseline);

// Returns the exit code.
int publish(const Report& report, const OutputOptions& output, SummaryStyle style);

}  // namespace numport
