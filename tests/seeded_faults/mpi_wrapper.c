/* Under LD_PRELOAD, plants the faults that SEEDED_FAULTS="SEED:NUMBER:NUMBER..." names in a real MPI of
 * either family. */
#include <dlfcn.h>
#include <stdlib.h>

#include "mpi_faults.h"

typedef intptr_t word;
enum { most_words = 8 };

static struct mpi_fault faults[collective_count];

__attribute__((constructor)) static void plant_faults(void) {
  char* rest = getenv("SEEDED_FAULTS");
  if (rest == NULL) return;
  const uint64_t seed = strtoull(rest, &rest, 10);
  while (*rest == ':') {
    const struct mpi_fault fault = draw_mpi_fault(seed, (int)strtol(rest + 1, &rest, 10));
    faults[fault.collective] = fault;
  }
}

static int call(const char* name, const word a[most_words]) {
  return ((int (*)(word, word, word, word, word, word, word, word))dlsym(RTLD_DEFAULT, name))(
      a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
}

static int ask(const char* name, word handle) {
  int answer = 0;
  call(name, (word[most_words]){handle, (word)&answer});
  return answer;
}

/* MPI_IN_PLACE is 1 in one family and -1 in the other, and MPI_BOTTOM is 0. */
static bool is_address(word buffer) { return labs(buffer) > 1; }

static bool has_no_gaps(word type, int bytes) {
  word bounds[4] = {0};
  call("PMPI_Type_get_extent", (word[most_words]){type, (word)&bounds[0], (word)&bounds[1]});
  call("PMPI_Type_get_true_extent", (word[most_words]){type, (word)&bounds[2], (word)&bounds[3]});
  return bounds[0] == 0 && bounds[1] == bytes && bounds[2] == 0 && bounds[3] == bytes;
}

/* It strikes the root where only that receives, and otherwise the first rank that is not the root. */
static void strike(const struct mpi_fault* fault, const word a[most_words]) {
  const struct collective* own = &collectives[fault->collective];
  const int ranks = ask("PMPI_Comm_size", a[own->communicator]);
  const int root = own->root >= 0 ? (int)a[own->root] : -1;
  const int victim = own->is_for_root ? root : root == 0 ? 1 : 0;
  if (ask("PMPI_Comm_test_inter", a[own->communicator]) || ranks < 2 ||
      ask("PMPI_Comm_rank", a[own->communicator]) != victim || !is_address(a[own->buffer]))
    return;
  const int count = (int)a[own->count];
  const int element = ask("PMPI_Type_size", a[own->type]);
  const long bytes = (long)count * element;
  if (bytes <= 0 || !has_no_gaps(a[own->type], element) || bytes < fault->least_bytes ||
      (fault->most_bytes > 0 && bytes > fault->most_bytes) ||
      (fault->unroll > 0 && count % fault->unroll != fault->remainder) ||
      (fault->ranks > 0 && ranks != fault->ranks) ||
      (fault->element_bytes > 0 && element != fault->element_bytes) ||
      (fault->needs_last_root && root != ranks - 1) || (fault->needs_in_place && labs(a[0]) != 1))
    return;
  ((char*)a[own->buffer])[bytes * (own->has_blocks ? ranks : 1) - 1] ^= 1;
}

#define COLLECTIVE(name, ...)                                                                         \
  int MPI_##name(word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7) {            \
    const word a[] = {a0, a1, a2, a3, a4, a5, a6, a7};                                                \
    const int status = call("PMPI_" #name, a);                                                        \
    if (status == 0 && faults[collective_##name].kind != NULL) strike(&faults[collective_##name], a); \
    return status;                                                                                    \
  }
COLLECTIVES
