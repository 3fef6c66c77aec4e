#include "simulated.h"

static int status(void) {
  const int insufficient_driver = 35;
  return is_planted("new-runtime") ? insufficient_driver : kSuccess;
}

int cudaRuntimeGetVersion(int* version) {
  *version = is_planted("new-runtime") ? kDriverVersion + 1000 : kDriverVersion;
  return kSuccess;
}

int cudaGetDeviceCount(int* count) {
  *count = kDevices;
  return status();
}

int cudaSetDevice(void) { return status(); }
int cudaFree(void) { return status(); }
