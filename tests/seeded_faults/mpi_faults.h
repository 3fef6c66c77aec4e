/* Faults like those of real collectives, which pick an algorithm by the size of the message and of the job.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The name, and the places of the receive buffer, its count, its type, the root and the communicator. The
   last two say whether the buffer has a block for each rank, and whether only the root receives. */
#define COLLECTIVES                                              \
  COLLECTIVE(Bcast, 0, 1, 2, 3, 4, false, false)                 \
  COLLECTIVE(Reduce, 1, 2, 3, 5, 6, false, true)                 \
  COLLECTIVE(Allreduce, 1, 2, 3, -1, 5, false, false)            \
  COLLECTIVE(Scan, 1, 2, 3, -1, 5, false, false)                 \
  COLLECTIVE(Reduce_scatter_block, 1, 2, 3, -1, 5, false, false) \
  COLLECTIVE(Gather, 3, 4, 5, 6, 7, true, true)                  \
  COLLECTIVE(Scatter, 3, 4, 5, 6, 7, false, false)               \
  COLLECTIVE(Allgather, 3, 4, 5, -1, 6, true, false)             \
  COLLECTIVE(Alltoall, 3, 4, 5, -1, 6, true, false)

#define COLLECTIVE(name, ...) collective_##name,
enum { COLLECTIVES collective_count };
#undef COLLECTIVE

struct collective {
  const char* name;
  int buffer, count, type, root, communicator;
  bool has_blocks, is_for_root;
};

extern const struct collective collectives[collective_count];

/* The last byte that a rank receives is wrong, when each condition that is not 0 holds. */
struct mpi_fault {
  const char* kind;
  int collective;
  int unroll, remainder; /* of the count */
  long least_bytes, most_bytes;
  int ranks;
  int element_bytes;
  bool needs_last_root, needs_in_place;
};

struct mpi_fault draw_mpi_fault(uint64_t seed, int number);
