/* The suite's two kernels, known by name. */
#include "simulated.h"

static const char kFill[] = "fill";
static const char kCombine[] = "combine";

/* Of either kernel. */
struct Launch {
  uint32_t* out;
  uint32_t count;
  uint32_t number; /* the seed or the factor */
  const uint32_t* x;
  const uint32_t* y;
};

static bool can_reach(const struct Context* context, const void* address, uint32_t count) {
  const int device = device_holding(address, count * sizeof count);
  if (is_planted("illegal-access") && context->device == 1) return false;
  return device == context->device || (device >= 0 && context->reaches[device]);
}

static int fill(const struct Context* context, void* arguments) {
  const struct Launch* call = arguments;
  if (!can_reach(context, call->out, call->count)) return kIllegalAddress;
  uint32_t* out = contents_of(call->out);
  const uint32_t end = is_planted("long-kernel") ? call->count + 1 : call->count;
  for (uint32_t index = 0; index < end; ++index)
    out[index] = (index + call->number) * 2654435761U ^ index >> 7;
  leak_cell();
  return kSuccess;
}

static int combine(const struct Context* context, void* arguments) {
  const struct Launch call = *(const struct Launch*)arguments;
  if (!can_reach(context, call.out, call.count) || !can_reach(context, call.x, call.count) ||
      !can_reach(context, call.y, call.count))
    return kIllegalAddress;
  uint32_t* out = contents_of(call.out);
  const uint32_t* x = contents_of(call.x);
  const uint32_t* y = contents_of(call.y);
  for (uint32_t index = 0; index < call.count; ++index) out[index] = x[index] * call.number + y[index];
  cross_link(device_holding(call.x, 1), device_holding(call.out, 1), out, call.count * sizeof *out);
  return kSuccess;
}

int cuModuleLoadData(const void** module, const char* image) {
  const char* const target = ".target sm_";
  *module = image;
  if (atoi(strstr(image, target) + strlen(target)) > capability()) return kInvalidPtx;
  return is_planted("old-compiler") ? kUnsupportedPtx : context_status();
}

int cuModuleGetFunction(const char** kernel, const char* module, const char* name) {
  *kernel = strcmp(name, kFill) == 0 ? kFill : kCombine;
  return strstr(module, name) == NULL ? kInvalidValue : context_status();
}

int cuLaunchKernel(const char* kernel, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                   struct Stream* stream, void** arguments) {
  struct Launch call = {*(uint32_t**)arguments[0], *(uint32_t*)arguments[1],
                        *(uint32_t*)arguments[kernel == kFill ? 2 : 3], NULL, NULL};
  if (blocks * threads < call.count || blocks_y * blocks_z * threads_y * threads_z != 1 || shared_bytes != 0)
    return kInvalidValue;
  if (kernel == kFill) return enqueue(stream, fill, &call, sizeof call);
  call.x = *(uint32_t**)arguments[2];
  call.y = *(uint32_t**)arguments[4];
  return enqueue(stream, combine, &call, sizeof call);
}
