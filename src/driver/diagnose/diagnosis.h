// Says what a failure depends on, what avoids it, and how the library might be rebuilt.
#pragma once

#include "driver/model/report.h"

namespace numport {

// Gives the example of each of the report's first causes a diagnosis, if it is one that threads or
// kernels can explain.
void diagnose_causes(Report& report, double timeout, int jobs);

}  // namespace numport
