// Starts programs on nodes, through Slurm or mpirun.
#pragma once

#include <memory>

#include "driver/cluster/remote_commands.h"
#include "driver/model/options.h"
#include "driver/model/target.h"

namespace numport {

// What a scheduler says of a node.
struct NodeListing {
  std::string blocker;         // why nothing can run there
  std::string out_of_service;  // the reason for which it was drained or set down
  int gpus = 0;
  int gpus_held = 0;  // by the job
  int cpus = 0;
  int cpus_held = 0;
};
using NodeListings = std::map<std::string, NodeListing>;

struct Switch {
  int level = 0;  // 0 for one to which nodes are connected
  std::vector<std::string> nodes;
};

class Launcher {
 public:
  using Words = std::vector<std::string>;
  virtual ~Launcher() = default;

  // Reserves the nodes for `seconds`, or until the launcher is destroyed. The run is certain to need
  // `least_seconds`. Throws Error.
  virtual NodeListings reserve(const Words& /*nodes*/, double /*seconds*/, double /*least_seconds*/) {
    return {};
  }
  // The nodes' current state. Throws Error if the reservation has ended, which is no node's fault.
  virtual NodeListings look_up() const { return {}; }
  // Empty if the scheduler knows no topology.
  virtual std::vector<Switch> switches() const { return {}; }
  // Commands that run an agent on each node. Nodes share a command only if the others survive when one dies.
  virtual std::vector<RemoteCommand> on_each(const Words& nodes, const Words& agent,
                                             bool with_gpus) const = 0;
  // How many commands can safely run at the same time.
  virtual size_t safe_width() const = 0;
  // A command that runs `program` as an MPI job, with one rank on each node.
  virtual Command across(const Words& nodes, const MpiInstallation& mpi, const Words& program) = 0;
  // Switches to the next way of starting an MPI job, and returns its name. After the last way, returns "" and
  // goes back to the first.
  virtual std::string change_way_across() { return ""; }
};

// These throw Error if the launcher is not installed.
std::unique_ptr<Launcher> slurm_launcher(const ClusterOptions& options);
std::unique_ptr<Launcher> mpirun_launcher(const ClusterOptions& options, const MpiInstallation& mpi);

}  // namespace numport
