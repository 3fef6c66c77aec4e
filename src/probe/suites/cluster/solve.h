// Solves one dense system across all ranks with the site's ScaLAPACK, as HPL does.
#pragma once

#include "probe/runtimes/mpi/world.h"

namespace numport {
namespace cluster {

// Adds the rate, or a failure, to `world`. Throws std::runtime_error if ScaLAPACK cannot be used.
void solve(const mpi::Library& mpi, const Request& request, mpi::World& world);

}  // namespace cluster
}  // namespace numport
