// Makes the data of a large problem. It must agree with scramble() and Problem::generate().
#include "types.c"

/* The data is small integers, so every sum is exact in any order. An element is named by its
   position p in line l: its row and column, or its column and row in row-major layout. */
static uint64_t scramble(uint64_t v) {
  v = (v ^ v >> 32) * 0xD6E8FEB86659FD93ULL;
  v = (v ^ v >> 32) * 0xD6E8FEB86659FD93ULL;
  return v ^ v >> 32;
}

static uint64_t key(uint64_t seed, int operand) { return scramble(seed * 8 + operand); }

static double integer(uint64_t hash, int bits) {
  const double magnitude = (double)(hash >> 1 & ((1ULL << bits) - 1)) + 1;
  return hash & 1 ? -magnitude : magnitude;
}

enum { SOME_ZEROS = 1, IMAGINARY_PARTS, REAL_PARTS, EITHER_PART }; /* what is zero */

static double complex draw(uint64_t key, long p, long l, int bits, int parts, int zeros) {
  const uint64_t hash = scramble(key + ((uint64_t)l << 32) + p);
  const double real = integer(hash, bits), imaginary = integer(hash >> 24 | hash << 40, bits);
  if (zeros == SOME_ZEROS && hash < 3ULL << 61) return 0;
  if (zeros == EITHER_PART) zeros = hash >> 63 ? IMAGINARY_PARTS : REAL_PARTS;
  if (parts == 1 || zeros == IMAGINARY_PARTS) return real;
  return (zeros == REAL_PARTS ? 0 : real) + imaginary * I;
}
