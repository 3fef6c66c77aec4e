// One case of a described routine: its arguments, its data and where its operands lie.
#pragma once

#include <cstdlib>

#include "probe/core/knobs.h"

namespace numport {
namespace call {

enum Slot {
  kLayout,  // flags hold their letter
  kSide,
  kUplo,
  kTransA,
  kTransB,
  kDiag,
  kM,
  kN,
  kK,
  kKl,
  kKu,
  kAlpha,  // scalars hold quarters
  kAlphaImaginary,
  kBeta,
  kBetaImaginary,
  kStride,              // by operand: a vector's increment, or the padding in a matrix's leading dimension
  kForm = kStride + 3,  // a choice of the routine's own, such as rotm's flag
  kGroups,
  kGroupSize,
  kLowerCase,
  kZeros,
  kData,
  kPlace,
  kShift,   // four bits an operand: its misalignment, in numbers
  kTarget,  // the argument that takes the special data
  kSpot,    // a position and a line in it; negative ones count from the end
  kSpotLine,
  kPart,
  kSplit,  // which factor of a product is tiny or huge: the first, the second or both
  kBad,    // the argument that is illegal, counted from 1
  kSeed,
  kFirstFreeSlot,                   // seven slots for a suite's own parameters
  kWorkspace = kFirstFreeSlot + 7,  // 1 if workspaces have the size that a query gives, 0 if the least
  kFirstNamedSlot,                  // for the flags, sizes and strides that have no slot above
  kSecond = 58,                     // a second special value, as a Second
  kLongSum,                         // 1 if a sum must meet the bound that holds for random errors
  kMatrix = 60,                     // these four are for inputs that an oracle makes: the kind of matrix,
  kScale,                           // the power of two that multiplies it,
  kScaled,                          // which part of the problem that is,
  kSpots,                           // and the pattern of NaNs or infinities
};

constexpr int kStrideSlots = kForm - kStride;

enum class Data {
  plain,       // small integers
  mantissa,    // the target fills the mantissa
  real,        // every operand does, so results are rounded
  nan,         // one, in the target
  infinity,    // likewise
  tiny,        // normal numbers whose squares underflow
  subnormal,   // every result is
  huge,        // numbers whose squares overflow
  alpha_zero,  // NaN throughout whatever is multiplied by zero
  beta_zero,   // NaN throughout the output
  unread,      // NaN in padding, in the other triangle and in implied parts of the diagonal
};

// What is zero in the data: nothing, some elements, or one part of each complex number.
enum class Zeros { none, some, imaginary_parts, real_parts, either_part };

// It lies in the same line as the first.
enum class Second { none, same, opposite, infinity };

enum class Place { inside, at_end, at_start };

// A Gaussian integer.
struct Number {
  int64_t re;
  int64_t im;

  Number conjugate() const { return Number{re, -im}; }
  Number negative() const { return Number{-re, -im}; }
  bool is_zero() const { return re == 0 && im == 0; }
};

inline int64_t magnitude(Number value) { return std::abs(value.re) + std::abs(value.im); }

// As coefficients, which count quarters.
constexpr Number kOne = {4, 0};
constexpr Number kZero = {0, 0};
constexpr int kCoefficientScale = -2;

struct Case {
  Settings settings;

  int64_t& operator[](int slot) { return settings[slot]; }
  int64_t operator[](int slot) const { return settings[slot]; }

  int64_t m() const { return settings[kM]; }
  int64_t n() const { return settings[kN]; }
  int64_t k() const { return settings[kK]; }
  Number scalar(int slot) const { return Number{settings[slot], settings[slot + 1]}; }
  Number alpha() const { return scalar(kAlpha); }
  Number beta() const { return scalar(kBeta); }
  Data data() const { return static_cast<Data>(settings[kData]); }
  Place place() const { return static_cast<Place>(settings[kPlace]); }

  bool has_special_data() const { return data() == Data::nan || data() == Data::infinity; }

  void set_scalar(int slot, Number value) {
    settings[slot] = value.re;
    settings[slot + 1] = value.im;
  }
  void set_data(Data data) { settings[kData] = static_cast<int64_t>(data); }
};

// The index in [0, count) that a spot stands for.
inline int64_t index_at(int64_t spot, int64_t count) { return (spot % count + count) % count; }

}  // namespace call
}  // namespace numport
