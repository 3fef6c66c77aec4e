// Floating-point numbers as integers times a power of two. The conversions use integer
// instructions only, which an emulator runs far faster than floating-point ones.
#pragma once

#include <cmath>
#include <cstdint>

#include "probe/call/embedded/half.h"
#include "probe/core/bits.h"

namespace numport {
namespace call {

// An x86_64 probe is seldom emulated, so there the hardware converts the usual values.
#ifdef __x86_64__
constexpr bool kHardwareConverts = true;
#else
constexpr bool kHardwareConverts = false;
#endif

struct Format {
  int bytes;
  int digits;
  int min_exponent;  // the smallest subnormal is 2 to this power
  int max_exponent;  // 2 to this power overflows

  bool is_half() const { return digits == 11; }
  uint64_t sign_bit() const { return 1ULL << (8 * bytes - 1); }
  uint64_t infinity() const { return (sign_bit() - 1) >> (digits - 1) << (digits - 1); }
  uint64_t nan() const { return infinity() | 1ULL << (digits - 2); }

  // value * 2^scale. The bits mean nothing unless that is representable.
  uint64_t encode(int64_t value, int scale) const {
    const auto negate = static_cast<uint64_t>(value >> 63);  // branches would be mispredicted
    const uint64_t magnitude = (static_cast<uint64_t>(value) ^ negate) - negate;
    const int normalising = digits - 64 + __builtin_clzll(magnitude | 1);
    const int shift = normalising < scale - min_exponent ? normalising : scale - min_exponent;
    const uint64_t exponent = static_cast<uint64_t>(scale - shift - min_exponent) << (digits - 1);
    return (((magnitude << (shift & 63)) + exponent) | (negate & sign_bit())) &
           -static_cast<uint64_t>(value != 0);
  }

  // Of single and double only.
  uint64_t encode_quarters(int64_t value) const {
    if (!kHardwareConverts) return encode(value, -2);
    return bytes == 8 ? bit_cast<uint64_t>(static_cast<double>(value) / 4)
                      : bit_cast<uint32_t>(static_cast<float>(value) / 4);
  }

  // Fails unless `bits` is a multiple of 2^scale below 2^(scale + digits).
  bool decode(uint64_t bits, int scale, int64_t& value) const {
    const uint64_t magnitude = bits & (sign_bit() - 1);
    value = 0;
    if (magnitude == 0) return true;
    const uint64_t field = magnitude >> (digits - 1);
    const uint64_t exponent = field == 0 ? 0 : field - 1;
    const uint64_t mantissa = magnitude - (exponent << (digits - 1));
    const int shift = scale - min_exponent - static_cast<int>(exponent);
    if (shift < 0 || shift >= digits || (mantissa & ((1ULL << shift) - 1)) != 0) return false;
    const int64_t negate = -static_cast<int64_t>(magnitude != bits);  // a branch would be mispredicted
    value = (static_cast<int64_t>(mantissa >> shift) ^ negate) - negate;
    return true;
  }

  // Like decode() with a scale of -2, but it may accept larger multiples.
  bool decode_quarters(uint64_t bits, int64_t& value) const {
    if (!kHardwareConverts) return decode(bits, -2, value);
    const double quarters = to_double(bits) * 4;
    value = static_cast<int64_t>(std::fabs(quarters) < 1e18 ? quarters : 0);
    return static_cast<double>(value) == quarters;
  }

  double to_double(uint64_t bits) const {
    if (bytes == 8) return bit_cast<double>(bits);
    if (is_half()) return half_to_double(static_cast<uint32_t>(bits));
    return bit_cast<float>(static_cast<uint32_t>(bits << (32 - 8 * bytes)));
  }

  uint64_t from_double(double value) const {
    if (bytes == 8) return bit_cast<uint64_t>(value);
    if (is_half()) return half_from_double(value);
    return bit_cast<uint32_t>(static_cast<float>(value)) >> (32 - 8 * bytes);
  }
};

constexpr Format kHalf = {2, 11, -24, 16};
constexpr Format kBfloat16 = {2, 8, -133, 128};
constexpr Format kSingle = {4, 24, -149, 128};
constexpr Format kDouble = {8, 53, -1074, 1024};

}  // namespace call
}  // namespace numport
