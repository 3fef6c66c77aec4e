// What one number in an output may be.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "probe/core/bits.h"

namespace numport {
namespace blas {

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

struct Expected {
  double value = 0;
  double alternative = 0;  // as good as `value`
  double tolerance = 0;
  bool allows_number = true;
  bool allows_nan = false;
  bool allows_infinity = false;

  static Expected near(double value, double tolerance) {
    Expected expected;
    expected.value = expected.alternative = value;
    expected.tolerance = tolerance;
    return expected;
  }
  static Expected exactly(double value) { return near(value, 0); }
  static Expected nan() {
    Expected expected;
    expected.allows_number = false;
    expected.allows_nan = true;
    return expected;
  }
  static Expected not_finite() { return nan().or_not_finite(); }
  static Expected anything() { return near(0, INFINITY).or_not_finite(); }

  Expected or_not_finite() const {
    Expected expected = *this;
    expected.allows_nan = expected.allows_infinity = true;
    return expected;
  }

  double share_of_bound(double got) const {
    return std::min(std::fabs(got - value), std::fabs(got - alternative)) / tolerance;
  }

  bool admits(double got) const {
    if (std::isnan(got)) return allows_nan;
    if (std::isinf(got)) return allows_infinity || got == value;
    return allows_number &&
           (std::fabs(got - value) <= tolerance || std::fabs(got - alternative) <= tolerance);
  }
};

}  // namespace blas
}  // namespace numport
