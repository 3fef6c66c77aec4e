// Finds MPI installations on disk.
#pragma once

#include "driver/model/target.h"

namespace numport {

// The installations that an --mpi value names: a prefix, a launcher or a library. Throws Error.
std::vector<MpiInstallation> resolve_mpi(const std::string& name);

// The installations in a sysroot, or else those in the prefix of the launcher on PATH, its own family first.
// Throws Error.
std::vector<MpiInstallation> installed_mpi(const std::string& sysroot);

// The ScaLAPACK that is named, or else the one that lies beside the MPI. Throws Error.
std::string scalapack_for(const MpiInstallation& mpi, const std::string& named);

}  // namespace numport
