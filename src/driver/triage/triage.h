#pragma once

#include <functional>

#include "driver/model/options.h"
#include "driver/model/triage.h"

namespace numport {

// `say` hears of each stage. Throws Error if the command cannot be started.
Triage run_triage(const TriageOptions& options, const std::function<void(const std::string&)>& say);

}  // namespace numport
