// What a user without root can read of a machine's hardware. NUMPORT_SYSFS replaces /sys.
#pragma once

#include <optional>

#include "driver/support/files.h"
#include "protocol/messages.h"

namespace numport {

fs::path sysfs();

// The model, BIOS, microcode, NUMA layout, network ports and GPU firmware, as far as the machine shows them.
Environment hardware_inventory();
uint64_t installed_memory_bytes();

// The kernel's running counts of errors and throttling. A count is missing where the machine has no such
// counter.
struct HealthCounts {
  std::optional<uint64_t> corrected;
  std::optional<uint64_t> uncorrected;
  std::optional<uint64_t> throttlings;
};

HealthCounts health_counts();

}  // namespace numport
