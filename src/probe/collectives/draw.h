// The groups of cases that collectives get. Each changes an ordinary small call into its own kind.
#pragma once

#include "probe/collectives/collective.h"
#include "probe/core/random.h"

namespace numport {
namespace collectives {

struct Draw {
  Call& call;
  int64_t number;
  Random random;

  int64_t& operator[](int slot) { return call.settings[slot]; }
  const Collective& collective() const { return *call.collective; }
  // Sets the count so that a block has about this many bytes.
  void set_bytes(int64_t bytes);
};

// `types` are the names to choose among; empty for the usual ones.
void draw_ordinary(Draw& draw, const std::vector<std::string>& types);

void draw_empty(Draw& draw);
void draw_large(Draw& draw);
void draw_derived_types(Draw& draw);
// For a reduction.
void draw_lower_bounds(Draw& draw);
void draw_split(Draw& draw);
void draw_user_operation(Draw& draw);
// Any legal pair of operation and type, with extreme values.
void draw_extremes(Draw& draw);
// For the operation and the type that the call has.
void draw_around_vector_widths(Draw& draw);
// Lengths on both sides of where libraries change their protocol.
void draw_around_eager_limits(Draw& draw);
// Lengths that are below, at and far above the number of ranks, and that take segments.
void draw_for_algorithm(Draw& draw);

}  // namespace collectives
}  // namespace numport
