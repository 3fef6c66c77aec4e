// Other ways to do collectives across nodes. MPI starts the ranks and introduces them to each other.
#pragma once

#include "probe/runtimes/mpi/world.h"

namespace numport {
namespace cluster {

// Every rank calls one of these. Failures and figures go to `world`. Each returns why it cannot run, or
// nothing, and all ranks agree on whether it can.
std::string check_algorithms(const Request& request, mpi::World& world);
std::string check_gloo(const Request& request, mpi::World& world);
std::string check_nccl(const Request& request, mpi::World& world);

}  // namespace cluster
}  // namespace numport
