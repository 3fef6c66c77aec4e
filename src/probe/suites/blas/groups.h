// The groups of the blas suite. Each looks for one kind of defect, in every routine that it fits.
#pragma once

#include <vector>

#include "probe/call/draw.h"
#include "protocol/vocabulary.h"

namespace numport {
namespace blas {

// Cases that are enumerated and not drawn at random. Each level runs more of them.
struct CaseList {
  int64_t (*length)(const call::Routine& routine, Level level);
  // Changes an ordinary case into the one with the draw's number.
  void (*shape)(call::Draw& draw);
};

// The routines that get some series at `standard`. At `deep` all do.
enum class Reach {
  basic,  // level 1 and the most used, of which libraries build the rest
  all
};

struct SeriesPlan {
  int half_walks_at_quick;
  int walks;
  Reach reach_of_walks;
  Reach reach_of_tiny_sizes;
};

struct Group {
  const char* name;
  const char* description;
  call::Data data;
  Level level;
  int share;  // of a routine's budget, in thousandths
  SeriesPlan series;
  bool (*fits)(const call::Routine& routine);
  // Changes an ordinary case into one of the group's. Null if it has only a list.
  void (*shape)(call::Draw& draw);
  // Adds the knobs that it needs beyond the routine's own. May be null.
  void (*add_knobs)(const call::Routine& routine, Knobs& knobs);
  const CaseList* case_list;  // may be null
};

const std::vector<Group>& groups();

}  // namespace blas
}  // namespace numport
