// The perf suite's checks of MPI, and those of a cluster.
#pragma once

#include "probe/collectives/rank_cases.h"
#include "probe/mpi/library.h"

namespace numport {
namespace mpi {

void add_world_checks(std::vector<CheckInfo>& checks);
// Null for another id. `started` is the library of a job on this machine.
std::unique_ptr<Cases> open_world_check(collectives::Job& job, const Library& started, const std::string& id);

}  // namespace mpi
}  // namespace numport
