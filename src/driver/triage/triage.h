#pragma once

#include <functional>

#include "driver/execute/run.h"
#include "driver/model/triage.h"

namespace numport {

struct Prompter {
  std::function<void(const std::string&)> say;  // announces each stage
  std::function<bool(const std::string&)> ask;  // asks for consent to run the command again
};

// Throws Error if the command cannot be started, or the file or process cannot be read. `observer` follows
// the checks.
Triage run_triage(const TriageOptions& options, const Prompter& user, const RunObserver& observer);

}  // namespace numport
