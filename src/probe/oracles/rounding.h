// Converts exact sums to doubles, and bounds the rounding error of a library's sums.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "probe/core/bits.h"

namespace numport {
namespace oracles {

__extension__ using Wide = __int128;

// The shortcuts give the same bits, without a call.
inline double scaled(Wide value, int scale) {
  const auto narrow = static_cast<int64_t>(value);
  const double number = narrow == value ? static_cast<double>(narrow) : static_cast<double>(value);
  if (std::abs(scale) > 1022) return std::ldexp(number, scale);
  return number * bit_cast<double>(static_cast<uint64_t>(1023 + scale) << 52);
}

// The error allowed in a sum of `terms` real products, relative to the sum of their magnitudes.
// In any order, each product passes through at most `terms` roundings of 2^-digits each. The bound
// is twice that, plus the 16 epsilons that netlib's testers allow for scaling and short sums.
inline double rounding_bound(int digits, int64_t terms) { return scaled(terms + 16, 1 - digits); }

// Likewise, if the roundings are independent and unbiased: they then add up as a random walk does, and this
// is at least six of its standard deviations. A long sum in one accumulator passes it by dropping its small
// terms.
inline double random_rounding_bound(int digits, int64_t terms) {
  return rounding_bound(digits, static_cast<int64_t>(std::sqrt(static_cast<double>(terms))));
}

}  // namespace oracles
}  // namespace numport
