// A baseline that is small enough to keep in a repository.
#pragma once

#include "driver/model/report.h"

namespace numport {

// Keeps only what tells a known failure from a new one, with one target or result on each line.
std::string trimmed_baseline(const std::vector<Report>& reports);

}  // namespace numport
