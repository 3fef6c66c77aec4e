/* The readings of NVML. It exports no function that changes a setting. */
#include "simulated.h"

int nvmlInit_v2(void) { return kSuccess; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, const char** device) {
  *device = address;
  return kSuccess;
}

int nvmlDeviceGetMaxPcieLinkWidth(const char* device, unsigned* lanes) {
  *lanes = 16;
  return device == NULL ? kInvalidValue : kSuccess;
}

int nvmlDeviceGetCurrPcieLinkWidth(const char* device, unsigned* lanes) {
  *lanes = is_planted("narrow-link") ? 8 : 16;
  return device == NULL ? kInvalidValue : kSuccess;
}

/* With the fault, each reading finds one more. */
int nvmlDeviceGetTotalEccErrors(const char* device, int kind, int period, unsigned long long* count) {
  static unsigned long long errors;
  *count = is_planted("ecc-errors") && kind == 1 && period == 0 ? ++errors : 0;
  return device == NULL ? kInvalidValue : kSuccess;
}

int nvmlDeviceGetRetiredPagesPendingStatus(const char* device, unsigned* is_pending) {
  *is_pending = is_planted("pages-to-retire");
  return device == NULL ? kInvalidValue : kSuccess;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(const char* device, unsigned long long* reasons) {
  enum { kAtPowerLimit = 0x4, kTooHot = 0x40 };
  *reasons = is_planted("too-hot") ? kTooHot : kAtPowerLimit;
  return device == NULL ? kInvalidValue : kSuccess;
}
