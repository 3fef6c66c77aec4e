// Tells when the machine, and not the library, may be why a probe ended. Sound libraries crash, exit or
// spin when they are refused memory, threads or files.
#pragma once

#include "driver/launch/probe.h"

namespace numport {

class ShortageWatch {
 public:
  // Make it before the probe starts. `folder` is the probe's.
  explicit ShortageWatch(std::string folder);

  // These give a phrase such as "under a limit of 200 MiB on address space (ulimit -v)", or nothing.
  std::string behind(const Outcome& death) const;
  // What would make any call of an MPI or of CUDA fail.
  std::string behind_refusal() const;

 private:
  std::string of_memory_or_threads(uint64_t peak_bytes) const;  // 0 if unknown
  std::string of_disk() const;

  const std::string folder_;
  const uint64_t memory_kills_;
  const uint64_t refused_forks_;
};

}  // namespace numport
