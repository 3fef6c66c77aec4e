// The groups of the blas suite. Each looks for one kind of defect, in every routine that it fits.
#pragma once

#include <vector>

#include "probe/blas/draw.h"
#include "protocol/vocabulary.h"

namespace numport {
namespace blas {

struct Group {
  const char* name;
  const char* description;
  Data data;
  Level level;
  int share;  // of a routine's budget, in thousandths
  bool (*fits)(const Routine& routine);
  // Changes an ordinary case into one of the group's.
  void (*shape)(Draw& draw);
  // Adds the knobs that it needs beyond the routine's own. May be null.
  void (*add_knobs)(const Routine& routine, Knobs& knobs);
};

const std::vector<Group>& groups();

}  // namespace blas
}  // namespace numport
