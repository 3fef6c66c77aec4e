// Operands of many gigabytes that take almost no memory. This is both C and C++.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "probe/call/embedded/half.h"

/* An index counts real numbers. */
struct vast_number {
  long index;
  uint64_t bits;           /* before the call */
  double value, tolerance; /* after it */
};

/* All is zero but for `numbers`. */
struct vast_operand {
  const char* name;
  int size, is_half, is_output;
  long extent;
  const struct vast_number* numbers;
  long count;
};

enum { VAST_TILE = 16 << 20, VAST_PAGE = 64 << 10 };

static inline long vast_room(const struct vast_operand* o) {
  return (o->extent * o->size / VAST_TILE + 1) * VAST_TILE;
}

static inline int vast_is_tiled(const struct vast_operand* o) {
  return o->is_output && vast_room(o) > 8L * VAST_TILE;
}

static inline char* vast_page(const struct vast_operand* o, char* at, long number) {
  return at + o->numbers[number].index * o->size / VAST_PAGE * VAST_PAGE;
}

/* An input reads as the system's page of zeros. An output is one tile, mapped again and again, since only
   zeros are to be written there. The tile follows it, and the numbers have pages of their own. Null if that
   fails. */
static inline char* vast_place(const struct vast_operand* o) {
  const int access = PROT_READ | PROT_WRITE, own = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  char* const guard = (char*)mmap(NULL, (size_t)(vast_room(o) + 2L * VAST_TILE), access, own, -1, 0);
  if (guard == MAP_FAILED) return NULL;
  /* What the library maps next lies just below, and an overrun of that should fault. */
  mprotect(guard, VAST_TILE, PROT_NONE);
  char* const at = guard + VAST_TILE;
  char* const tile = at + vast_room(o);
  madvise(at, (size_t)vast_room(o), MADV_HUGEPAGE);
  if (mmap(tile, VAST_TILE, access, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) return NULL;
  for (char* copy = at; copy < tile && vast_is_tiled(o); copy += VAST_TILE) {
    if (mremap(tile, 0, VAST_TILE, MREMAP_MAYMOVE | MREMAP_FIXED, copy) == MAP_FAILED) return NULL;
  }
  for (long i = 0; i < o->count && vast_is_tiled(o); i++) {
    if (mmap(vast_page(o, at, i), VAST_PAGE, access, own | MAP_FIXED, -1, 0) == MAP_FAILED) return NULL;
  }
  for (long i = 0; i < o->count; i++)
    memcpy(at + o->numbers[i].index * o->size, &o->numbers[i].bits, (size_t)o->size);
  if (!o->is_output) mprotect(at, (size_t)vast_room(o), PROT_READ);
  return at;
}

static inline void vast_release(const struct vast_operand* o, char* at) {
  munmap(at - VAST_TILE, (size_t)(vast_room(o) + 2L * VAST_TILE));
}

static inline double vast_value(const struct vast_operand* o, const char* number) {
  float single = 0;
  if (o->size == 8) return *(const double*)number;
  if (o->is_half) return half_to_double(*(const uint16_t*)number);
  memcpy((char*)&single + 4 - o->size, number, (size_t)o->size);
  return single;
}

static inline int vast_is_zero(const struct vast_operand* o, const char* from, long bytes) {
  for (long byte = 0; byte < bytes; byte += o->size) {
    if (vast_value(o, from + byte) != 0) return 0;
  }
  return 1;
}

/* Returns whether an output is wrong, and then says how in `text`. */
static inline int vast_is_wrong(const struct vast_operand* o, char* at, char* text, size_t room) {
  for (long i = 0; i < o->count; i++) {
    const struct vast_number* right = &o->numbers[i];
    const double got = vast_value(o, at + right->index * o->size);
    memset(at + right->index * o->size, 0, (size_t)o->size);
    if (fabs(got - right->value) <= right->tolerance) continue;
    snprintf(text, room, "%s[%ld] is %.17g, not %.17g", o->name, right->index, got, right->value);
    return 1;
  }
  int is_zero = vast_is_tiled(o) ? vast_is_zero(o, at + vast_room(o), VAST_TILE)
                                 : vast_is_zero(o, at, o->extent * o->size);
  for (long i = 0; i < o->count && vast_is_tiled(o); i++)
    is_zero &= vast_is_zero(o, vast_page(o, at, i), VAST_PAGE);
  snprintf(text, room, "a number in %s that should stay 0 has changed", o->name);
  return !is_zero;
}
