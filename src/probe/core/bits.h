#pragma once

#include <cstdint>
#include <cstring>

namespace numport {

template <typename To, typename From>
To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From), "sizes differ");
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// The least b with 2^b >= value.
inline int bits_to_count(uint64_t value) { return value <= 1 ? 0 : 64 - __builtin_clzll(value - 1); }

}  // namespace numport
