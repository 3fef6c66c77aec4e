#include "simulated.h"

struct Generator {
  bool on_device;
  uint64_t seed;
};

static int create(struct Generator** generator, bool on_device) {
  *generator = malloc(sizeof **generator);
  **generator = (struct Generator){on_device, 0};
  return kSuccess;
}

int curandCreateGenerator(struct Generator** generator) { return create(generator, true); }
int curandCreateGeneratorHost(struct Generator** generator) { return create(generator, false); }

int curandSetPseudoRandomGeneratorSeed(struct Generator* generator, uint64_t seed) {
  generator->seed = seed;
  return kSuccess;
}

int curandGenerate(const struct Generator* generator, uint32_t* out, size_t count) {
  if (generator->on_device && is_planted("stale-length")) ++count;
  for (size_t index = 0; index < count; ++index)
    out[index] = (uint32_t)((generator->seed + index) * 0x9E3779B97F4A7C15U >> 32);
  return kSuccess;
}

int curandDestroyGenerator(struct Generator* generator) {
  free(generator);
  return kSuccess;
}
