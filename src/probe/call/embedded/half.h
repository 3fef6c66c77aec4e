// IEEE 754's 16-bit numbers, which old compilers have no type for. This is both C and C++.
#pragma once

#include <math.h>
#include <stdint.h>

static inline double half_to_double(uint32_t bits) {
  const int field = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
  const double finite = field == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, field - 25);
  const double magnitude = field < 31 ? finite : fraction == 0 ? INFINITY : NAN;
  return bits & 0x8000 ? -magnitude : magnitude;
}

/* It rounds towards zero. */
static inline uint16_t half_from_double(double value) {
  const double magnitude = fabs(value);
  const unsigned sign = value < 0 ? 0x8000 : 0;
  if (!(magnitude < 65536)) return (uint16_t)(sign | (magnitude >= 65536 ? 0x7C00U : 0x7E00U));
  const int exponent = magnitude < ldexp(1, -14) ? -14 : ilogb(magnitude);
  return (uint16_t)(sign | (((unsigned)(exponent + 14) << 10) + (unsigned)ldexp(magnitude, 10 - exponent)));
}
