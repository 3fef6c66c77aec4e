/* Devices, contexts, streams and events. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "simulated.h"

static pid_t initialised_in;
static struct Context primary_contexts[kDevices] = {{0, {0}}, {1, {0}}, {2, {0}}};
static __thread struct Context* current;

static int driver_status(void) {
  if (initialised_in == getpid()) return kSuccess;
  if (initialised_in != 0 && is_planted("crash-after-fork")) raise(SIGSEGV);
  return kNotInitialised;
}

struct Context* current_context(void) {
  return current;
}

int context_status(void) {
  if (driver_status() != kSuccess) return kNotInitialised;
  return current == NULL ? kInvalidContext : kSuccess;
}

int cuInit(void) {
  if (is_planted("no-device")) return kNoDevice;
  if (is_planted("other-kernel-module")) return kDriverMismatch;
  if (initialised_in == 0) initialised_in = getpid();
  return driver_status();
}

int cuDriverGetVersion(int* version) {
  *version = kDriverVersion;
  return kSuccess;
}

int cuGetErrorName(int status, const char** name) {
  *name = status == kIllegalAddress ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR";
  return kSuccess;
}

int cuDeviceGetCount(int* count) {
  *count = kDevices;
  return driver_status();
}

int cuDeviceGet(int* device, int number) {
  *device = number;
  return number < 0 || number >= kDevices ? kInvalidValue : driver_status();
}

int cuDeviceGetName(char* name, int bytes) {
  snprintf(name, (size_t)bytes, "Simulated GPU");
  return driver_status();
}

int cuDeviceGetPCIBusId(char* address, int bytes, int device) {
  snprintf(address, (size_t)bytes, "0000:0%X:00.0", 10 + device);
  return driver_status();
}

int cuDeviceGetAttribute(int* value, int attribute) {
  const int major_capability = 75;
  *value = attribute == major_capability ? 8 : 0;
  return driver_status();
}

/* Devices 1 and 2 have no link. */
int cuDeviceCanAccessPeer(int* can, int device, int peer) {
  *can = device != peer && (device == 0 || peer == 0);
  return driver_status();
}

int cuDevicePrimaryCtxRetain(struct Context** context, int device) {
  *context = &primary_contexts[device];
  return driver_status();
}

int cuCtxSetCurrent(struct Context* context) {
  current = context;
  return driver_status();
}

int cuCtxEnablePeerAccess(const struct Context* peer) {
  if (context_status() != kSuccess) return context_status();
  int can = 0;
  cuDeviceCanAccessPeer(&can, current->device, peer->device);
  if (!can) return kInvalidValue;
  if (current->reaches[peer->device]) return kPeerAccessEnabled;
  current->reaches[peer->device] = true;
  return kSuccess;
}

static int create(void** handle) {
  *handle = &initialised_in;
  return context_status();
}

static int synchronise(void) {
  finish_kernels();
  return context_status();
}

int cuStreamCreate(void** stream) { return create(stream); }
int cuEventCreate(void** event) { return create(event); }
int cuEventRecord(void) { return context_status(); }
int cuStreamWaitEvent(void) { return context_status(); }
int cuCtxSynchronize(void) { return synchronise(); }
int cuStreamSynchronize(void) { return synchronise(); }
int cuEventSynchronize(void) { return synchronise(); }
