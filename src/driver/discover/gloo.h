// Finds gloo on disk.
#pragma once

#include "driver/model/options.h"
#include "driver/support/files.h"

namespace numport {

// Those that are named, or else those that are installed. Throws Error if a named prefix has none.
std::vector<fs::path> find_gloo(const TargetOptions& options);

}  // namespace numport
