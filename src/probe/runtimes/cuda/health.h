// What NVML says of a device. It only reads, and changes no setting.
#pragma once

#include "probe/runtimes/cuda/check.h"

namespace numport {
namespace cuda {

// A reading that the device does not offer is 0.
struct Health {
  bool is_known = false;
  unsigned lanes = 0;
  unsigned most_lanes = 0;
  unsigned long long uncorrected_errors = 0;  // since the driver was loaded
  bool awaits_repair = false;                 // pages or rows are to be retired at the next reset
  bool cannot_be_repaired = false;
  std::string slowdown;  // by heat or by the power supply; reaching the power limit is normal
};

Health health_of(const Trial& trial);

// Throws Fault for what has gone wrong since `earlier`, which may be blank.
void require_healthy(const Health& health, const Health& earlier);

}  // namespace cuda
}  // namespace numport
