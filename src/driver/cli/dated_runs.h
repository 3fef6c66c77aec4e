#pragma once

#include <optional>

#include "driver/model/report.h"

namespace numport {

// If the files are runs of one cluster on different days, and the latest repeats the checks of the others:
// the latest, with the trends of its figures. It holds one report at a time besides. Throws Error.
std::optional<Report> latest_of_dated_runs(const std::vector<std::string>& files);

}  // namespace numport
