// Starts programs on nodes, through Slurm or mpirun.
#pragma once

#include <memory>

#include "driver/launch/process.h"
#include "driver/model/options.h"
#include "driver/model/target.h"

namespace numport {

class Launcher {
 public:
  using Words = std::vector<std::string>;
  virtual ~Launcher() = default;

  // Holds the nodes until it is destroyed. Returns those that cannot be had, with why. Throws Error.
  virtual Environment reserve(const Words& nodes, double seconds) = 0;
  // Throws Error if it has been cancelled or has run out, which is no fault of a node.
  virtual void confirm_reservation() const {}
  virtual Command on_node(const std::string& node, const Words& program) const = 0;
  // As an MPI job, with a rank on each.
  virtual Command across(const Words& nodes, const MpiInstallation& mpi, const Words& program) = 0;
  // For when no such job starts. Returns false if there is no other way to try.
  virtual bool change_way_across() { return false; }
};

// These throw Error if the launcher is not installed.
std::unique_ptr<Launcher> slurm_launcher(const ClusterOptions& options);
std::unique_ptr<Launcher> mpirun_launcher(const ClusterOptions& options, const MpiInstallation& mpi);

}  // namespace numport
