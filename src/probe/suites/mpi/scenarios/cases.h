// Runs a scenario as a check, and writes its cases as programs.
#pragma once

#include "probe/runtimes/mpi/backend.h"
#include "probe/suites/mpi/scenarios/table.h"

namespace numport {
namespace mpi {
namespace scenarios {

// The id may end in the name of an algorithm to force.
std::unique_ptr<Cases> open_scenario(collectives::Job& job, MpiBackend& backend, const Scenario& scenario,
                                     const std::string& id);

}  // namespace scenarios
}  // namespace mpi
}  // namespace numport
