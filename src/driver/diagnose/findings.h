// Turns what a probe reported, or how it ended, into findings.
#pragma once

#include "driver/launch/probe.h"
#include "driver/model/options.h"
#include "driver/model/report.h"

namespace numport {

Finding finding_from(const Failure& failure, const Target& target);

// For a fatal outcome. The finding's case is the one that the probe's record names.
Finding finding_from(const Outcome& outcome, const Target& target);

// The findings of a probe that ran a single case.
std::vector<Finding> findings_in(const Outcome& outcome, const Target& target);

// Fills in the cause and the replay command, once the case is final.
void complete_finding(Finding& finding, const Result& result, const Target& target,
                      const RunOptions& options);

// A defect made of a single case, so that a baseline can recognize that case.
Defect defect_of(const Example& example);

}  // namespace numport
