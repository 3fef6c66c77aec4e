// Draws the arguments of a case, densely where real defects hide.
#pragma once

#include "probe/blas/routine.h"
#include "probe/core/random.h"

namespace numport {
namespace blas {

// Every argument at its simplest.
Case simplest_case(const Routine& routine);

// The arguments that special data can go to, as indexes into Routine::arguments.
std::vector<int64_t> possible_targets(const Routine& routine);

// Each step changes only what it names.
class Draw {
 public:
  // `number` counts the cases of a check; steps use it to walk through what chance might miss.
  Draw(const Routine& for_routine, uint64_t check_seed, uint64_t case_number);

  // Flags, small sizes, scalars, strides and a seed.
  void ordinary();
  void flags();
  void small_sizes();
  void scalars();
  void nonzero_scalars();
  void strides();
  void target();
  void target(Argument::Type type);
  int64_t spot();

  std::vector<int> slots(Argument::Type type) const;
  int pick(const std::vector<int>& choices) {
    return choices[random.between(0, static_cast<int64_t>(choices.size()) - 1)];
  }

  const Routine& routine;
  const int64_t number;
  Random random;
  Case call;

 private:
  Number scalar(const Argument& argument);
};

}  // namespace blas
}  // namespace numport
