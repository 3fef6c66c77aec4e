// Weighs a failure against the audit and the checks.
#pragma once

#include "driver/model/triage.h"
#include "driver/triage/tracer.h"

namespace numport {

// Sets the blame, the conclusion and the replay. `survey` is null if what was loaded is unknown.
void conclude(const Trace& trace, const Stack& stack, const Survey* survey, Triage& triage);

// Whether a file is a BLAS, an MPI, gloo or one of CUDA's.
bool is_platforms(const std::string& file, const Survey* survey);

}  // namespace numport
