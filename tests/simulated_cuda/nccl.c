/* A group's calls are noted, and carried out together when one of its devices is waited for. */
#include <stdio.h>
#include <unistd.h>

#include "simulated.h"

enum Kind { kAllReduce, kBroadcast, kReduce, kAllGather, kReduceScatter, kMessages };
enum { kSum, kProduct, kMax };
enum { kCudaError = 1, kInvalidArgument = 4 };

/* The ranks of several processes leave their inputs in the folder that this names. */
struct UniqueId {
  char folder[128];
};

static struct UniqueId job;
static int job_ranks;

struct Communicator {
  int rank;
  struct Context* context;
};

struct Rank {
  struct Context* context;
  const char* send;
  char* receive;
  const char* to[kMostDevices];
  char* from[kMostDevices];
};

struct Group {
  enum Kind kind;
  int size, type, op, root;
  size_t count, bytes;
  struct Rank ranks[kMostDevices];
  int own_ranks, finished_ranks;
};

static struct Group* open_group;

#define FOLD(number, T, Wrapping)                                                                         \
  for (size_t index = 0; group->type == (number) && index < group->count; ++index) {                      \
    const T a = ((T*)sum)[index];                                                                         \
    const T b = ((const T*)term)[index];                                                                  \
    ((T*)sum)[index] = (T)(group->op == kSum       ? (Wrapping)a + (Wrapping)b                            \
                           : group->op == kProduct ? (Wrapping)a * (Wrapping)b                            \
                                                   : (Wrapping)((a > b) == (group->op == kMax) ? a : b)); \
  }

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-signed-char-misuse) */
static void fold(const struct Group* group, void* sum, const void* term) {
  FOLD(0, int8_t, uint64_t)
  FOLD(1, uint8_t, uint64_t)
  FOLD(2, int32_t, uint64_t)
  FOLD(3, uint32_t, uint64_t)
  FOLD(4, int64_t, uint64_t)
  FOLD(5, uint64_t, uint64_t)
  FOLD(7, float, float)
  FOLD(8, double, double)
}
/* NOLINTEND(bugprone-macro-parentheses,bugprone-signed-char-misuse) */

static int note(enum Kind kind, const char* send, char* receive, size_t count, int type, int op, int root,
                const struct Communicator* communicator) {
  static const size_t widths[] = {1, 1, 4, 4, 8, 8, 2, 4, 8};
  struct Group* group = open_group;
  const int device = communicator->context->device;
  if ((send != NULL && device_holding(send, 0) != device) ||
      (receive != NULL && device_holding(receive, 0) != device))
    return kInvalidArgument;
  if (communicator->rank >= group->size) group->size = communicator->rank + 1;
  group->kind = kind;
  group->type = type;
  group->op = op;
  group->root = root;
  group->count = count;
  group->bytes = count * widths[type];
  struct Rank* rank = &group->ranks[communicator->rank];
  rank->context = communicator->context;
  rank->send = contents_of(send);
  rank->receive = contents_of(receive);
  return kSuccess;
}

static void deliver(const struct Group* group, int rank, char* to, const char* from) {
  if (group->bytes == 0 || group->ranks[rank].context == NULL) return;
  memmove(to, from, group->bytes);
  const int device = group->ranks[rank].context->device;
  if ((is_planted("flipped-bit") && device == 1) || (is_planted("flipped-bit@gpu9") && device == 9))
    to[0] ^= 1;
}

static void reduce(const struct Group* group, char* sum, size_t offset) {
  memcpy(sum, group->ranks[0].send + offset, group->bytes);
  for (int peer = 1; peer < group->size; ++peer) fold(group, sum, group->ranks[peer].send + offset);
}

static void carry_out(const struct Group* group) {
  const struct Rank* ranks = group->ranks;
  const enum Kind kind = group->kind;
  char* sum = malloc(group->bytes + 1);
  if (kind == kAllReduce || kind == kReduce) reduce(group, sum, 0);
  if (kind == kBroadcast) memcpy(sum, ranks[group->root].send, group->bytes);
  for (int rank = 0; rank < group->size; ++rank) {
    if (kind == kReduceScatter) reduce(group, sum, group->bytes * (size_t)rank);
    for (int peer = 0; peer < group->size; ++peer) {
      if (kind == kAllGather)
        deliver(group, rank, ranks[rank].receive + group->bytes * (size_t)peer, ranks[peer].send);
      if (kind == kMessages) deliver(group, rank, ranks[rank].from[peer], ranks[peer].to[rank]);
    }
    if (kind == kReduce ? rank == group->root : kind != kAllGather && kind != kMessages)
      deliver(group, rank, ranks[rank].receive, sum);
  }
  free(sum);
}

static void name_input(char* path, size_t room, int call, int rank) {
  snprintf(path, room, "%s/%d-%d", job.folder, call, rank);
}

static void carry_out_across_processes(struct Group* group) {
  static int call;
  char path[192];
  char draft[200];
  const size_t bytes = group->bytes * (size_t)(group->kind == kReduceScatter ? job_ranks : 1);
  char* inputs = malloc(bytes * (size_t)job_ranks);
  group->size = job_ranks;
  for (int rank = 0; rank < job_ranks; ++rank) {
    if (group->ranks[rank].context == NULL) continue;
    name_input(path, sizeof path, call, rank);
    snprintf(draft, sizeof draft, "%s.new", path);
    FILE* file = fopen(draft, "w");
    if (file == NULL || fwrite(group->ranks[rank].send, bytes, 1, file) != 1 || fclose(file) != 0) abort();
    rename(draft, path);
  }
  for (int rank = 0; rank < job_ranks; ++rank) {
    name_input(path, sizeof path, call, rank);
    FILE* file = NULL;
    while ((file = fopen(path, "r")) == NULL) usleep(1000);
    if (fread(inputs + bytes * (size_t)rank, bytes, 1, file) != 1) abort();
    fclose(file);
    group->ranks[rank].send = inputs + bytes * (size_t)rank;
  }
  /* Whoever has left an input of this call has read those of the last. */
  for (int rank = 0; rank < job_ranks; ++rank) {
    name_input(path, sizeof path, call - 1, rank);
    unlink(path);
  }
  ++call;
  carry_out(group);
  free(inputs);
}

static int finish_rank(const struct Context* context, void* arguments) {
  struct Group* group = *(struct Group**)arguments;
  if (group->finished_ranks == 0) job_ranks > 0 ? carry_out_across_processes(group) : carry_out(group);
  if (++group->finished_ranks == group->own_ranks) free(group);
  return context->fault;
}

int ncclGetUniqueId(struct UniqueId* id) {
  snprintf(id->folder, sizeof id->folder, "nccl-XXXXXX");
  return mkdtemp(id->folder) != NULL ? kSuccess : kCudaError;
}

int ncclCommInitRank(struct Communicator** communicator, int ranks, struct UniqueId id, int rank) {
  job = id;
  job_ranks = ranks;
  *communicator = malloc(sizeof **communicator);
  **communicator = (struct Communicator){rank, current_context()};
  return kSuccess;
}

/* It connects every pair that it can, for good, and needs memory for that. */
int ncclCommInitAll(struct Communicator** communicators, int size, const int* devices) {
  struct Context* before = current_context();
  int status = free_mebibytes() < kMebibytesOfDevice ? kCudaError : kSuccess;
  for (int rank = 0; rank < size; ++rank) {
    communicators[rank] = malloc(sizeof **communicators);
    communicators[rank]->rank = rank;
    if (cuDevicePrimaryCtxRetain(&communicators[rank]->context, devices == NULL ? rank : devices[rank]) !=
        kSuccess)
      return kCudaError;
  }
  for (int pair = 0; pair < size * size; ++pair) {
    cuCtxSetCurrent(communicators[pair / size]->context);
    if (cuCtxEnablePeerAccess(communicators[pair % size]->context) == kTooManyPeers) status = kCudaError;
  }
  cuCtxSetCurrent(before);
  return status;
}

int ncclGroupStart(void) {
  open_group = calloc(1, sizeof *open_group);
  return kSuccess;
}

int ncclGroupEnd(void) {
  struct Context* before = current_context();
  int status = kSuccess;
  if (open_group->size == 0) return free(open_group), status;
  for (int rank = 0; rank < open_group->size; ++rank)
    open_group->own_ranks += open_group->ranks[rank].context != NULL;
  for (int rank = 0; rank < open_group->size; ++rank) {
    if (open_group->ranks[rank].context == NULL) continue;
    cuCtxSetCurrent(open_group->ranks[rank].context);
    if (enqueue(NULL, finish_rank, (const void*)&open_group, sizeof(void*)) != kSuccess) status = kCudaError;
  }
  cuCtxSetCurrent(before);
  return status;
}

int ncclAllReduce(const char* send, char* receive, size_t count, int type, int op,
                  const struct Communicator* own) {
  return note(kAllReduce, send, receive, count, type, op, 0, own);
}

int ncclBroadcast(const char* send, char* receive, size_t count, int type, int root,
                  const struct Communicator* own) {
  return note(kBroadcast, send, receive, count, type, 0, root, own);
}

int ncclReduce(const char* send, char* receive, size_t count, int type, int op, int root,
               const struct Communicator* own) {
  return note(kReduce, send, receive, count, type, op, root, own);
}

int ncclAllGather(const char* send, char* receive, size_t count, int type, const struct Communicator* own) {
  return note(kAllGather, send, receive, count, type, 0, 0, own);
}

int ncclReduceScatter(const char* send, char* receive, size_t count, int type, int op,
                      const struct Communicator* own) {
  return note(kReduceScatter, send, receive, count, type, op, 0, own);
}

#ifndef BEFORE_2_7
int ncclSend(const char* send, size_t count, int type, int peer, const struct Communicator* own) {
  open_group->ranks[own->rank].to[peer] = contents_of(send);
  return note(kMessages, send, NULL, count, type, 0, 0, own);
}

int ncclRecv(char* receive, size_t count, int type, int peer, const struct Communicator* own) {
  open_group->ranks[own->rank].from[peer] = contents_of(receive);
  return note(kMessages, NULL, receive, count, type, 0, 0, own);
}
#endif
