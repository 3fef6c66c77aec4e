#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "faulty.h"

typedef int (*Routine)(word, word, word, word, word, word, word, word, word, word);

static __thread char* pending; /* the buffer of a call that has not been waited for */

static bool is_faulty_rank(void) {
  const char* rank = getenv("OMPI_COMM_WORLD_RANK");
  if (rank == NULL) rank = getenv("PMI_RANK");
  return rank != NULL && atoi(rank) == kFaultyRank;
}

static int forward(const char* name, const word* a) {
  return ((Routine)dlsym(RTLD_DEFAULT, name))(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]);
}

static void flip(char* buffer) {
  const word in_place = 1; /* or -1 */
  if (is_planted("flipped-bit") && is_faulty_rank() && labs((word)buffer) > in_place) buffer[0] ^= 1;
}

/* As a CUDA-aware MPI does, it reaches the simulated device's memory, which the host's code cannot. */
static word* reaching_devices(word* a) {
  if (getenv("FAULTY_OPENS") == NULL) return a;
  word (*contents_of)(word) = (word(*)(word))dlsym(RTLD_DEFAULT, "contents_of");
  for (int index = 0; contents_of != NULL && !is_planted("host-only") && index < 10; ++index)
    a[index] = contents_of(a[index]);
  return a;
}

#define ROUTINE(name, body)                                                                                  \
  int MPI_##name(word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9) { \
    word a[] = {a0, a1, a2, a3, a4, a5, a6, a7, a8, a9};                                                     \
    return body("PMPI_" #name, reaching_devices(a));                                                         \
  }

#define RECEIVES_AT(index)                                       \
  static int blocking_##index(const char* name, const word* a) { \
    const int status = forward(name, a);                         \
    flip((char*)a[index]);                                       \
    return status;                                               \
  }                                                              \
  static int starting_##index(const char* name, const word* a) { \
    pending = (char*)a[index];                                   \
    return forward(name, a);                                     \
  }
#define BOTH(name, nonblocking, index) ROUTINE(name, blocking_##index) ROUTINE(nonblocking, starting_##index)

RECEIVES_AT(0)
RECEIVES_AT(1)
RECEIVES_AT(3)
RECEIVES_AT(4)

static int finish(const char* name, const word* a) {
  const int status = forward(name, a);
  flip(pending);
  pending = NULL;
  return status;
}

/* Of bytes. A sum that has wrapped is less than one of its terms. */
static int saturating_sum(const char* name, const word* a) {
  const int status = forward(name, a);
  const uint8_t* terms = (const uint8_t*)a[0];
  uint8_t* sums = (uint8_t*)a[1];
  for (int index = 0; labs(a[0]) > 1 && index < (int)a[2]; ++index) {
    if (sums[index] < terms[index]) sums[index] = UINT8_MAX;
  }
  return status;
}

/* The shared memory of this rank, and what the launcher above its keeper has open in /tmp. */
static void list_files(void) {
  char command[256];
  snprintf(command, sizeof command,
           "{ grep -o '/dev/shm/[^ ]*' /proc/%d/maps; readlink /proc/$(cut -d ' ' -f 4 /proc/%d/stat)/fd/* | "
           "grep ^/tmp/; } >>\"$FAULTY_LISTS_FILES\"",
           getpid(), getppid());
  if (getenv("FAULTY_LISTS_FILES") != NULL && system(command) != 0) abort();
}

/* The C library notices neither: one is in the padding, and the other beyond the buffer's header. */
static void damage_heap(void) {
  volatile char* volatile scratch = malloc(17);
  if (is_planted("heap-overrun")) scratch[17] = 0;
  if (is_planted("heap-underrun")) scratch[-40] = (char)~scratch[-40];
  free((char*)scratch);
}

/* Calls of one element are spared, to show that other cases still run. */
static int allreduce(const char* name, const word* a) {
  const int count = (int)a[2];
  if (!is_faulty_rank() || count < 2) return blocking_1(name, a);
  list_files();
  misbehave();
  damage_heap();
  if (is_planted("refusal")) return 1;
  if (is_planted("crashes-by-data") && labs(a[0]) > 1 && __builtin_parity(*(const unsigned char*)a[0]))
    abort();
  if (is_planted("saturates")) return saturating_sum(name, a);
  if (!is_planted("lost-tail")) return blocking_1(name, a);
  int bytes = 0;
  forward("PMPI_Type_size", (word[10]){a[3], (word)&bytes});
  char* tail = (char*)a[1] + (size_t)(count - 1) * (size_t)bytes;
  char before[64];
  memcpy(before, tail, (size_t)bytes);
  const int status = forward(name, a);
  memcpy(tail, before, (size_t)bytes);
  return status;
}

static int barrier(const char* name, word* a) {
  const word mpich_self = 0x44000001;
  const word open_mpi_self = (word)dlsym(RTLD_DEFAULT, "ompi_mpi_comm_self");
  if (is_planted("no-barrier")) a[0] = open_mpi_self != 0 ? open_mpi_self : mpich_self;
  return forward(name, a);
}

static int initialise(const char* name, const word* a) {
  if (is_planted("no-start")) {
    fputs("the fabric <is> down\n", stderr);
    _exit(1);
  }
  const char* driver = getenv("FAULTY_OPENS");
  if (driver != NULL && dlopen(driver, RTLD_LAZY | RTLD_GLOBAL) == NULL) abort();
  return forward(name, a);
}

static int split(const char* name, word* a) {
  if (is_planted("no-keys")) a[2] = 0;
  return forward(name, a);
}

static int vector(const char* name, word* a) {
  if (is_planted("no-gaps")) a[2] = a[1];
  return forward(name, a);
}

static int put(const char* name, const word* a) { return is_planted("lost-put") ? 0 : forward(name, a); }

static int size_of_type(const char* name, const word* a) {
  const int status = forward(name, a);
  if (is_planted("narrow-size")) *(int64_t*)a[1] &= UINT32_MAX;
  return status;
}

/* A rank's send and its receive work only the first time. */
static int start(const char* name, const word* a) {
  static int starts;
  return is_planted("starts-once") && ++starts > 2 ? 0 : forward(name, a);
}

static int duplicate_info(const char* name, const word* a) {
  return is_planted("empty-copy") ? forward("PMPI_Info_create", (word[10]){a[1]}) : forward(name, a);
}

/* A call is wrong only after a longer one. */
static int broadcast(const char* name, const word* a) {
  static int last_count;
  const int status = blocking_0(name, a);
  if (is_planted("stale-state") && is_faulty_rank() && (int)a[1] > 0 && (int)a[1] < last_count)
    *(char*)a[0] ^= 1;
  last_count = (int)a[1];
  /* Once it has refused a long call, it refuses all. */
  static bool has_refused;
  has_refused |= is_planted("keeps-refusing") && is_faulty_rank() && (int)a[1] > 4;
  if (has_refused) return 1;
  return status;
}

static int access_at(const char* name, word* a) {
  if (is_planted("next-offset")) ++a[1];
  return forward(name, a);
}

static int write_all(const char* name, word* a) {
  static int calls;
  if (is_planted("lost-write") && ++calls == 500) a[2] = 0;
  return forward(name, a);
}

int MPIX_Query_cuda_support(void) { return getenv("FAULTY_OPENS") != NULL; }

ROUTINE(Init, initialise)
ROUTINE(Init_thread, initialise)
ROUTINE(Comm_split, split)
ROUTINE(File_write_all, write_all)
ROUTINE(Type_vector, vector)
ROUTINE(Type_size_x, size_of_type)
ROUTINE(Put, put)
ROUTINE(Start, start)
ROUTINE(Info_dup, duplicate_info)
ROUTINE(File_read_at, access_at)
ROUTINE(File_read_at_all, access_at)
ROUTINE(File_write_at, access_at)
ROUTINE(Isend, forward)
ROUTINE(Wait, finish)
ROUTINE(Waitall, finish)
ROUTINE(Barrier, barrier)
ROUTINE(Ibarrier, barrier)
ROUTINE(Allreduce, allreduce)
ROUTINE(Iallreduce, starting_1)
BOTH(Recv, Irecv, 0)
ROUTINE(Bcast, broadcast)
ROUTINE(Ibcast, starting_0)
BOTH(Reduce, Ireduce, 1)
BOTH(Reduce_scatter, Ireduce_scatter, 1)
BOTH(Reduce_scatter_block, Ireduce_scatter_block, 1)
BOTH(Scan, Iscan, 1)
BOTH(Exscan, Iexscan, 1)
BOTH(Gather, Igather, 3)
BOTH(Gatherv, Igatherv, 3)
BOTH(Scatter, Iscatter, 3)
BOTH(Scatterv, Iscatterv, 4)
BOTH(Allgather, Iallgather, 3)
BOTH(Allgatherv, Iallgatherv, 3)
BOTH(Alltoall, Ialltoall, 3)
BOTH(Neighbor_alltoall, Ineighbor_alltoall, 3)
BOTH(Alltoallv, Ialltoallv, 4)
BOTH(Alltoallw, Ialltoallw, 4)

int MPI_Sendrecv(word a0, word a1, word a2, word a3, word a4, word buffer, word a6, word a7, word a8, word a9,
                 word a10, word a11) {
  typedef int (*Long)(word, word, word, word, word, word, word, word, word, word, word, word);
  const int status =
      ((Long)dlsym(RTLD_DEFAULT, "PMPI_Sendrecv"))(a0, a1, a2, a3, a4, buffer, a6, a7, a8, a9, a10, a11);
  flip((char*)buffer);
  return status;
}
