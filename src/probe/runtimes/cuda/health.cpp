#include "probe/runtimes/cuda/health.h"

#include "protocol/text.h"

namespace numport {
namespace cuda {

Health health_of(const Trial& trial) {
  Health health;
  if (trial.session.request.cuda.libraries.count("nvidia-ml") == 0) return health;
  const LoadingScope loading;
  const Library& nvml = trial.session.library("nvidia-ml");
  const auto ask = [&](const char* function, const std::vector<Word>& arguments) {
    return nvml.find(function) != nullptr && nvml.try_call(function, arguments) == 0;
  };
  Handle device = 0;
  const std::string& address = trial.session.facts.devices.at(trial.device).pci_address;
  if (!ask("nvmlInit_v2", {}) || !ask("nvmlDeviceGetHandleByPciBusId_v2", {address.c_str(), &device}))
    return health;
  health.is_known = true;
  ask("nvmlDeviceGetCurrPcieLinkWidth", {device, &health.lanes});
  ask("nvmlDeviceGetMaxPcieLinkWidth", {device, &health.most_lanes});
  const int uncorrected = 1;
  const int since_load = 0;
  ask("nvmlDeviceGetTotalEccErrors", {device, uncorrected, since_load, &health.uncorrected_errors});
  unsigned pages_pending = 0;
  unsigned rows[4] = {};  // corrected, uncorrected, pending, failed
  ask("nvmlDeviceGetRetiredPagesPendingStatus", {device, &pages_pending});
  ask("nvmlDeviceGetRemappedRows", {device, rows, rows + 1, rows + 2, rows + 3});
  health.awaits_repair = pages_pending != 0 || rows[2] != 0;
  health.cannot_be_repaired = rows[3] != 0;
  unsigned long long reasons = 0;
  ask("nvmlDeviceGetCurrentClocksThrottleReasons", {device, &reasons});
  const unsigned long long hardware = 0x8;
  const unsigned long long heat = 0x20 | 0x40;
  const unsigned long long power_brake = 0x80;
  health.slowdown = (reasons & heat) != 0          ? "heat"
                    : (reasons & power_brake) != 0 ? "its power supply"
                    : (reasons & hardware) != 0    ? "its hardware"
                                                   : "";
  ask("nvmlShutdown", {});
  return health;
}

void require_healthy(const Health& health, const Health& earlier) {
  std::vector<std::string> faults;
  if (health.uncorrected_errors > earlier.uncorrected_errors)
    faults.push_back("it has had " + counted(health.uncorrected_errors - earlier.uncorrected_errors,
                                             "uncorrected ECC error"));
  if (health.cannot_be_repaired && !earlier.cannot_be_repaired)
    faults.emplace_back("it could not remap a faulty row of memory");
  if (health.awaits_repair && !earlier.awaits_repair)
    faults.emplace_back("it needs a reset to retire faulty memory");
  if (!health.slowdown.empty()) faults.push_back("it is slowed by " + health.slowdown);
  if (health.lanes != 0 && health.lanes < health.most_lanes)
    faults.push_back(printed("its PCIe link has %u of %u lanes", health.lanes, health.most_lanes));
  if (!faults.empty()) throw Fault(Kind::device_fault, 0, "by NVML, " + join(faults, ", and "));
}

}  // namespace cuda
}  // namespace numport
