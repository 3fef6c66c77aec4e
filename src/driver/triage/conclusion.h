// Weighs a failure against the audit and the checks.
#pragma once

#include "driver/model/triage.h"
#include "driver/triage/trace.h"

namespace numport {

// Sets the blame, the conclusion and the replay. `inventory` is null if what was loaded is unknown.
void conclude(const Trace& trace, const Stack& stack, const Inventory* inventory, Triage& triage);

}  // namespace numport
