#include "mpi_faults.h"

#include "random.h"

#define COLLECTIVE(name, ...) {"MPI_" #name, __VA_ARGS__},
const struct collective collectives[collective_count] = {COLLECTIVES};

enum kind { tail, threshold, window, ranks, element, root, in_place, kind_count };

static bool require(struct mpi_fault* fault, enum kind kind, uint64_t* state) {
  switch (kind) {
    case tail:
      fault->unroll = 1 << random_between(state, 1, 4);
      fault->remainder = random_between(state, 1, fault->unroll - 1);
      return true;
    case threshold:
    case window:
      fault->least_bytes = 1L << random_between(state, 6, 17);
      fault->most_bytes = kind == window ? 4 * fault->least_bytes : 0;
      return true;
    case ranks: fault->ranks = random_between(state, 2, 4); return true;
    case element: fault->element_bytes = 1 << random_between(state, 0, 3); return true;
    case root: return fault->needs_last_root = collectives[fault->collective].root >= 0;
    default:
      return fault->needs_in_place =
                 fault->collective != collective_Bcast && fault->collective != collective_Scatter;
  }
}

/* The kinds take turns. Half the faults get the condition of a second kind, if their collective can have it.
 */
struct mpi_fault draw_mpi_fault(uint64_t seed, int number) {
  static const char* const names[] = {"tail", "threshold", "window", "ranks", "element", "root", "in-place"};
  uint64_t state = (seed << 32) + (uint64_t)number;
  struct mpi_fault fault;
  do {
    fault = (struct mpi_fault){.kind = names[number % kind_count],
                               .collective = random_between(&state, 0, collective_count - 1)};
  } while (!require(&fault, (enum kind)(number % kind_count), &state));
  if (random_between(&state, 0, 1) == 1)
    require(&fault, (enum kind)random_between(&state, 0, kind_count - 1), &state);
  return fault;
}
