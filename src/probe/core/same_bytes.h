#pragma once

#include <cstdint>
#include <cstring>

namespace numport {

// On aarch64 and ppc64le, glibc's memcmp uses vector instructions that QEMU runs several times slower
// than this loop. `bytes` must be at least 8.
inline bool same_bytes(const void* first, const void* second, size_t bytes) {
#ifdef __x86_64__
  return memcmp(first, second, bytes) == 0;
#else
  const auto difference_at = [=](size_t at) {
    uint64_t words[2];
    memcpy(&words[0], static_cast<const char*>(first) + at, 8);
    memcpy(&words[1], static_cast<const char*>(second) + at, 8);
    return words[0] ^ words[1];
  };
  uint64_t difference = difference_at(bytes - 8);
  size_t at = 0;
  for (; at + 32 <= bytes; at += 32)
    difference |= difference_at(at) | difference_at(at + 8) | difference_at(at + 16) | difference_at(at + 24);
  for (; at + 8 < bytes; at += 8) difference |= difference_at(at);
  return difference == 0;
#endif
}

}  // namespace numport
