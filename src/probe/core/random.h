// Seeded numbers that are the same on every architecture and compiler, which <random>'s
// distributions are not. Saved replay ids depend on scramble(): it must never change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

namespace numport {

inline uint64_t scramble(uint64_t value) {
  value = (value ^ value >> 32) * 0xD6E8FEB86659FD93ULL;
  value = (value ^ value >> 32) * 0xD6E8FEB86659FD93ULL;
  return value ^ value >> 32;
}

inline uint64_t scramble(uint64_t seed, const std::string& text) {
  for (const char letter : text) seed = scramble(seed + static_cast<unsigned char>(letter));
  return seed;
}

// Draw one number in a statement: the order in which arguments are evaluated differs by compiler.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(scramble(seed)) {}

  uint64_t next() { return scramble(state_ += 0x9E3779B97F4A7C15ULL); }

  // Both ends are included. The range must be below 2^32.
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>((next() >> 32) * static_cast<uint64_t>(high - low + 1) >> 32);
  }

  // Every doubling of the range is as likely as any other. Needs low >= 1.
  int64_t spread(int64_t low, int64_t high) {
    int doublings = 0;
    while (low << (doublings + 1) < high) ++doublings;
    const int64_t start = low << between(0, doublings);
    return between(start, start * 2 < high ? start * 2 : high);
  }

  bool one_in(int64_t chances) { return between(1, chances) == 1; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int64_t>(choices.size()) - 1)];
  }

 private:
  uint64_t state_;
};

}  // namespace numport
