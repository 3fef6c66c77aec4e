#pragma once

#include <stdint.h>

static inline int random_between(uint64_t* state, int low, int high) {
  for (int round = 0; round < 2; ++round) {
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    *state ^= *state >> 29;
  }
  return low + (int)((*state >> 32) % (uint64_t)(high - low + 1));
}
