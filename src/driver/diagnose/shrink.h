// Shrinks a case that the probe cannot shrink by itself, because it ends the process.
#pragma once

#include "driver/model/report.h"

namespace numport {

// Replaces the finding's case with the simplest one, found within the time, that fails alike.
void shrink_finding(Finding& finding, const Target& target, double timeout, double seconds);

}  // namespace numport
