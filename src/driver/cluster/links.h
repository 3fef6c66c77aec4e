// Checks the network: pairs of nodes in rounds, then all of them together.
#pragma once

#include <functional>

#include "driver/cluster/launcher.h"
#include "driver/model/report.h"

namespace numport {

// Adds to the report's links those that it lacks. `program` starts an agent, and `tell` takes progress.
void check_links(Report& report, Launcher& launcher, const MpiInstallation& mpi, const RunOptions& options,
                 const ClusterOptions& cluster, const std::string& program,
                 const std::function<void(const std::string&)>& tell);

}  // namespace numport
