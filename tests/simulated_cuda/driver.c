/* Devices, contexts and peers. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "simulated.h"

enum { kProhibited = 2, kExclusiveProcess = 3 };

static pid_t initialised_in;
static struct Context primary_contexts[kMostDevices];
static __thread struct Context* current;

static int compute_mode(void) { return setting("SIMULATED_MODE", 0); }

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
  return current == NULL ? kInvalidContext : current->fault;
}

int cuInit(void) {
  if (is_planted("no-device")) return kNoDevice;
  if (is_planted("other-kernel-module")) return kDriverMismatch;
  if (initialised_in == 0) initialised_in = getpid();
  return driver_status();
}

int cuDriverGetVersion(int* version) {
  *version = driver_version();
  return kSuccess;
}

int cuGetErrorName(int status, const char** name) {
  *name = status == kIllegalAddress ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR";
  return kSuccess;
}

int cuDeviceGetCount(int* count) {
  *count = device_count();
  return driver_status();
}

int cuDeviceGet(int* device, int number) {
  *device = number;
  return number < 0 || number >= device_count() ? kInvalidValue : driver_status();
}

int cuDeviceGetName(char* name, int bytes) {
  snprintf(name, (size_t)bytes, "Simulated GPU");
  return driver_status();
}

int cuDeviceGetPCIBusId(char* address, int bytes, int device) {
  snprintf(address, (size_t)bytes, "0000:%02X:00.0", 10 + device);
  return driver_status();
}

int cuDeviceGetAttribute(int* value, int attribute) {
  enum { kComputeMode = 20, kMajorCapability = 75, kMinorCapability = 76 };
  enum { kKilohertz = 13, kMultiprocessors = 16 };
  if (attribute == kKilohertz || attribute == kMultiprocessors) {
    *value = attribute == kKilohertz ? 1000 * setting("SIMULATED_MEGAHERTZ", 0) : 1;
  } else if (attribute == kComputeMode) {
    *value = compute_mode();
  } else if (attribute == kMajorCapability || attribute == kMinorCapability) {
    *value = attribute == kMajorCapability ? capability() / 10 : capability() % 10;
  } else {
    return kInvalidValue;
  }
  return driver_status();
}

/* The lock lasts as long as the process, and a child does not inherit it. */
static bool take_device(int device) {
  static bool is_taken[kMostDevices];
  const char* folder = getenv("SIMULATED_LOCKS");
  if (device == setting("SIMULATED_BUSY", -1)) return false;
  if (compute_mode() != kExclusiveProcess || folder == NULL || is_taken[device]) return true;
  char path[4096];
  snprintf(path, sizeof path, "%s/%d", folder, device);
  const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) abort();
  is_taken[device] = lockf(file, F_TLOCK, 0) == 0;
  if (!is_taken[device]) close(file);
  return is_taken[device];
}

int cuDevicePrimaryCtxRetain(struct Context** context, int device) {
  if (driver_status() != kSuccess) return driver_status();
  if (compute_mode() == kProhibited) return kUnknown;
  if (!take_device(device)) return driver_version() < 11000 ? kInvalidDevice : kDeviceUnavailable;
  primary_contexts[device].device = device;
  *context = &primary_contexts[device];
  return kSuccess;
}

/* In exclusive mode the primary context is the only one. */
int cuCtxCreate_v2(struct Context** context, unsigned flags, int device) {
  if (driver_status() != kSuccess) return driver_status();
  if (flags != 0) return kInvalidValue;
  if (compute_mode() != 0 || !take_device(device)) return kDeviceUnavailable;
  *context = current = calloc(1, sizeof **context);
  current->device = device;
  return kSuccess;
}

int cuCtxSetCurrent(struct Context* context) {
  current = context;
  return driver_status();
}

/* Devices 1 and 2 have no link. */
int cuDeviceCanAccessPeer(int* can, int device, int peer) {
  *can = device != peer && device * peer != 2;
  return driver_status();
}

/* A connection counts for both devices, whichever reaches the other. */
static bool are_connected(int device, int peer) {
  return primary_contexts[device].reaches[peer] || primary_contexts[peer].reaches[device];
}

static bool has_room_for_peer(int device) {
  int peers = 0;
  for (int peer = 0; peer < device_count(); ++peer) peers += are_connected(device, peer);
  return peers < setting("SIMULATED_PEERS", 8);
}

int cuCtxEnablePeerAccess(const struct Context* peer) {
  if (context_status() != kSuccess) return context_status();
  int can = 0;
  cuDeviceCanAccessPeer(&can, current->device, peer->device);
  if (!can) return kPeerAccessUnsupported;
  if (current->reaches[peer->device]) return kPeerAccessEnabled;
  if (!are_connected(current->device, peer->device) &&
      !(has_room_for_peer(current->device) && has_room_for_peer(peer->device)))
    return kTooManyPeers;
  current->reaches[peer->device] = true;
  return kSuccess;
}

int cuCtxDisablePeerAccess(const struct Context* peer) {
  if (context_status() != kSuccess) return context_status();
  if (!current->reaches[peer->device]) return kPeerAccessNotEnabled;
  current->reaches[peer->device] = false;
  return kSuccess;
}
