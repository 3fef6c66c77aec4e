// The known ways of failing that fit a trace, by its stack and by the messages in its output.
#pragma once

#include "driver/model/triage.h"
#include "driver/triage/trace.h"

namespace numport {

// The likeliest comes first. `inventory` may be null.
std::vector<Mechanism> mechanisms_for(const Trace& trace, const Stack& stack, const Inventory* inventory);

}  // namespace numport
