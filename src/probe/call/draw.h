// Draws the arguments of a case, densely where real defects hide.
#pragma once

#include "probe/call/routine.h"
#include "probe/core/random.h"

namespace numport {
namespace call {

// Every argument at its simplest.
Case simplest_case(const Routine& routine);

// The arguments that special data can go to, as indexes into Routine::arguments.
std::vector<int64_t> possible_targets(const Routine& routine);

// A walk tries each size up to a little over twice the widest unroll factor, for each of the routine's sizes.
// Its first half has the larger sizes, and so every remainder after a full unrolled step. Returns its number
// of steps.
int64_t walk_length(const Routine& routine);

struct WalkStep {
  int64_t walk;
  int64_t step;
};

// Numbers the steps of many walks so that the first halves of the first `early` walks come before all else.
WalkStep walk_step(const Routine& routine, int64_t number, int64_t early);

// Over this many cases, called turns, each argument takes every class of value that some library treats
// specially.
constexpr int64_t kTurns = 8;

// Builds one case. Each function changes only the parameters that it is named after.
class Draw {
 public:
  // `case_number` counts the cases of a check. Some steps enumerate values by it, which random draws might
  // miss.
  Draw(const Routine& for_routine, uint64_t seed_of_check, uint64_t case_number);

  // Flags, small sizes, scalars, strides and a seed.
  void ordinary();
  void flags();
  void small_sizes();
  void scalars();
  void nonzero_scalars();
  void strides();
  // Draws each size that the description bounds by others, and the flags again while they make no legal call.
  void fit_bounds();
  // For LAPACK: m and n, as far as the routine has them, a few right-hand sides, and then fit_bounds().
  void matrix_sizes(int64_t rows, int64_t columns);
  // The sizes at one step of a walk. Those that do not walk are tiny.
  void walk_sizes(int64_t step);
  // Makes a band matrix nearly square, since otherwise the end of its long side holds no elements.
  void stretch_band();
  // Cases with the same `round` share the order of their turns. An even turn and the next have opposite
  // flags.
  void take_turn(int64_t turn, int64_t round);
  void flags_in_turn(int64_t turn, int64_t round);
  // Fills `classes` with a value of each class, 0 last, and returns how many there are.
  int scalar_classes(const Argument& argument, Number (&classes)[kTurns]);
  // Puts the largest element of a search or a norm last, where a kernel that drops its tail would miss it.
  void spots_at_end();
  void target();
  void target(Argument::Type type);
  int64_t spot();

  std::vector<int> slots(Argument::Type type) const;
  int pick(const std::vector<int>& choices) {
    return choices[random.between(0, static_cast<int64_t>(choices.size()) - 1)];
  }

  const Routine& routine;
  const uint64_t check_seed;
  const int64_t number;
  Random random;
  Case call;

 private:
  Number scalar(const Argument& argument);
  void strides_in_turn(int64_t turn, int64_t round);
  void scalars_in_turn(int64_t turn, int64_t round);
  int64_t first_turn(const Argument& argument, int64_t round) const;
};

}  // namespace call
}  // namespace numport
