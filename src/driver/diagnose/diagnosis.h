// Says what a failure depends on, what avoids it, and how the library might be rebuilt.
#pragma once

#include "driver/model/report.h"

namespace numport {

// Gives the example of each of the report's first causes a diagnosis.
void diagnose_causes(Report& report, double timeout, int jobs);

}  // namespace numport
