/* A CUDA driver for three devices whose memory is the host's. Work is done when it is asked for. It
   insists on what a real driver does: cuInit, a current context, peer access, and no use after fork. */
#pragma once

#include <stdint.h>

#include "support/fault.h"

enum { kDevices = 3, kDriverVersion = 12020 };

enum Status {
  kSuccess = 0,
  kInvalidValue = 1,
  kNotInitialised = 3,
  kNoDevice = 100,
  kInvalidContext = 201,
  kUnsupportedPtx = 222,
  kIllegalAddress = 700,
  kPeerAccessEnabled = 704,
  kDriverMismatch = 803,
};

struct Context {
  int device;
  bool reaches[kDevices];
};

/* Null without one. */
struct Context* current_context(void);
/* What any call that needs a context returns first. */
int context_status(void);
/* The device that holds all of these bytes, or -1. */
int device_holding(const void* address, size_t bytes);
/* Follows every transfer. The link from device 0 to device 2 is the one that can be faulty. */
void cross_link(int from, int to, void* written, size_t bytes);
void finish_kernels(void);
