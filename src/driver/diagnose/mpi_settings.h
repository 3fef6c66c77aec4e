// Looks for a setting of an MPI under which a failing case passes.
#pragma once

#include "driver/diagnose/experiments.h"

namespace numport {

// Returns the setting, or nothing, and adds what was seen to `clauses`.
std::string vary_mpi_settings(Experiments& experiments, const Result& result, const Target& target,
                              std::vector<std::string>& clauses);

}  // namespace numport
