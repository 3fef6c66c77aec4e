/* A CUDA driver that insists on what a real one does: cuInit, a current context, peer access, and no use
   after fork. The host cannot touch a device's memory, and work is put off until something waits for it.
   The machine is set by variables:

     SIMULATED_DEVICES     how many, 3 by default
     SIMULATED_PEERS       the most that a device can have at a time, 8 by default
     SIMULATED_CAPABILITY  80 by default
     SIMULATED_VERSION     of the driver and its libraries, 12020 by default
     SIMULATED_MODE        the compute mode
     SIMULATED_LOCKS       a folder, through which processes in exclusive mode keep each other out
     SIMULATED_BUSY        a device that another process has
     SIMULATED_FREE_MIB    the memory that other processes have left
     SIMULATED_MEGAHERTZ   the clock of its one multiprocessor; without it, the device tells no clock */
#pragma once

#include <stdint.h>

#include "support/fault.h"

enum { kMostDevices = 16, kMebibytesOfDevice = 320 };

enum Status {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kNotInitialised = 3,
  kDeviceUnavailable = 46,
  kNoDevice = 100,
  kInvalidDevice = 101,
  kInvalidContext = 201,
  kPeerAccessUnsupported = 217,
  kInvalidPtx = 218,
  kUnsupportedPtx = 222,
  kInvalidHandle = 400,
  kIllegalAddress = 700,
  kPeerAccessEnabled = 704,
  kPeerAccessNotEnabled = 705,
  kTooManyPeers = 711,
  kDriverMismatch = 803,
  kUnknown = 999,
};

static inline int setting(const char* variable, int usual) {
  const char* value = getenv(variable);
  return value == NULL ? usual : atoi(value);
}

static inline int device_count(void) { return setting("SIMULATED_DEVICES", 3); }
static inline int capability(void) { return setting("SIMULATED_CAPABILITY", 80); }
static inline int driver_version(void) { return setting("SIMULATED_VERSION", 12020); }
static inline int free_mebibytes(void) { return setting("SIMULATED_FREE_MIB", kMebibytesOfDevice); }

struct Stream;

struct Context {
  int device;
  bool reaches[kMostDevices];
  int fault;              /* of work that has failed; it stays */
  struct Stream* streams; /* the newest first */
  struct Stream* default_stream;
};

/* The driver's libraries call these too. */
int cuDevicePrimaryCtxRetain(struct Context** context, int device);
int cuCtxSetCurrent(struct Context* context);
int cuCtxEnablePeerAccess(const struct Context* peer);

/* Null without one. */
struct Context* current_context(void);
/* What any call that needs a context returns first. */
int context_status(void);

/* The device that holds all of these bytes, or -1. */
int device_holding(const void* address, size_t bytes);
/* Where the bytes at a device's address are kept. Any other address comes back as it is. */
void* contents_of(const void* address);
/* Follows every kernel. A faulty cell lies so far up that only many allocations reach it. */
void leak_cell(void);
/* Follows every transfer. The link from device 0 to device 2 is the one that can be faulty. */
void cross_link(int from, int to, void* written, size_t bytes);

/* Work gets a copy of its arguments, and returns a status. A null stream is the context's default one. */
typedef int (*Work)(const struct Context* context, void* arguments);
int enqueue(struct Stream* stream, Work work, const void* arguments, size_t bytes);
/* These two do the work that has been put off, and return the context's status. */
int finish_stream(struct Stream* stream);
int finish_all(void);
