/* The suite's two kernels, known by name. */
#include "simulated.h"

static const char kFill[] = "fill";
static const char kCombine[] = "combine";

struct Combination {
  uint32_t* out;
  uint32_t count;
  const uint32_t* x;
  uint32_t factor;
  const uint32_t* y;
};

static __thread struct Combination overtaken;

static void combine(struct Combination call) {
  for (uint32_t index = 0; index < call.count; ++index)
    call.out[index] = call.x[index] * call.factor + call.y[index];
}

void finish_kernels(void) {
  combine(overtaken);
  overtaken.count = 0;
}

static bool can_reach(const void* address, uint32_t count) {
  const int device = device_holding(address, count * sizeof count);
  return device == current_context()->device || (device >= 0 && current_context()->reaches[device]);
}

int cuModuleLoadData(const void** module, const char* image) {
  *module = image;
  return is_planted("old-compiler") ? kUnsupportedPtx : context_status();
}

int cuModuleGetFunction(const char** kernel, const char* module, const char* name) {
  *kernel = strcmp(name, kFill) == 0 ? kFill : kCombine;
  return strstr(module, name) == NULL ? kInvalidValue : context_status();
}

int cuLaunchKernel(const char* kernel, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                   const void* stream, void** arguments) {
  uint32_t* out = *(uint32_t**)arguments[0];
  const uint32_t count = *(uint32_t*)arguments[1];
  if (context_status() != kSuccess) return context_status();
  if (blocks * threads < count || blocks_y * blocks_z * threads_y * threads_z != 1 || shared_bytes != 0)
    return kInvalidValue;
  if (!can_reach(out, count) || (is_planted("illegal-access") && current_context()->device == 1))
    return kIllegalAddress;
  if (kernel == kFill) {
    const uint32_t seed = *(uint32_t*)arguments[2];
    const uint32_t end = is_planted("long-kernel") ? count + 1 : count;
    for (uint32_t index = 0; index < end; ++index) out[index] = (index + seed) * 2654435761U ^ index >> 7;
    return kSuccess;
  }
  const struct Combination call = {out, count, *(uint32_t**)arguments[2], *(uint32_t*)arguments[3],
                                   *(uint32_t**)arguments[4]};
  if (!can_reach(call.x, count) || !can_reach(call.y, count)) return kIllegalAddress;
  if (is_planted("ignored-event") && stream != NULL && overtaken.count == 0) {
    overtaken = call;
    return kSuccess;
  }
  combine(call);
  finish_kernels();
  cross_link(device_holding(call.x, 1), device_holding(out, 1), out, count * sizeof count);
  return kSuccess;
}
