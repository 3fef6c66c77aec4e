/* A group's calls are noted, and carried out together at its end. */
#include "simulated.h"

enum Kind { kAllReduce, kBroadcast, kReduce, kAllGather, kReduceScatter, kMessages };
enum { kSum, kProduct, kMax };

struct Rank {
  int number;
  const char* send;
  char* receive;
  const char* to[kDevices];
  char* from[kDevices];
};

static struct Rank ranks[kDevices];
static struct {
  enum Kind kind;
  int size, type, op, root;
  size_t count, bytes;
} group;

#define FOLD(number, T, Wrapping)                                                                       \
  for (size_t index = 0; group.type == (number) && index < group.count; ++index) {                      \
    const T a = ((T*)sum)[index];                                                                       \
    const T b = ((const T*)term)[index];                                                                \
    ((T*)sum)[index] = (T)(group.op == kSum       ? (Wrapping)a + (Wrapping)b                           \
                           : group.op == kProduct ? (Wrapping)a * (Wrapping)b                           \
                                                  : (Wrapping)((a > b) == (group.op == kMax) ? a : b)); \
  }

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-signed-char-misuse) */
static void fold(void* sum, const void* term) {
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
                struct Rank* rank) {
  static const size_t widths[] = {1, 1, 4, 4, 8, 8, 2, 4, 8};
  if (rank->number >= group.size) group.size = rank->number + 1;
  group.kind = kind;
  group.type = type;
  group.op = op;
  group.root = root;
  group.count = count;
  group.bytes = count * widths[type];
  rank->send = send;
  rank->receive = receive;
  return kSuccess;
}

static void deliver(const struct Rank* rank, char* to, const char* from) {
  memmove(to, from, group.bytes);
  if (is_planted("flipped-bit") && rank->number == 1 && group.bytes > 0) to[0] ^= 1;
}

static void reduce(char* sum, size_t offset) {
  memcpy(sum, ranks[0].send + offset, group.bytes);
  for (int peer = 1; peer < group.size; ++peer) fold(sum, ranks[peer].send + offset);
}

int ncclCommInitAll(struct Rank** communicators, int size) {
  for (int number = 0; number < size; ++number) {
    ranks[number].number = number;
    communicators[number] = &ranks[number];
  }
  return kSuccess;
}

int ncclGroupStart(void) {
  group.size = 0;
  return kSuccess;
}

int ncclGroupEnd(void) {
  char* sum = malloc(group.bytes + 1);
  if (group.kind == kAllReduce || group.kind == kReduce) reduce(sum, 0);
  if (group.kind == kBroadcast) memcpy(sum, ranks[group.root].send, group.bytes);
  for (const struct Rank* rank = ranks; rank < ranks + group.size; ++rank) {
    if (group.kind == kReduceScatter) reduce(sum, group.bytes * (size_t)rank->number);
    for (int peer = 0; peer < group.size; ++peer) {
      if (group.kind == kAllGather)
        deliver(rank, rank->receive + group.bytes * (size_t)peer, ranks[peer].send);
      if (group.kind == kMessages) deliver(rank, rank->from[peer], ranks[peer].to[rank->number]);
    }
    if (group.kind == kReduce ? rank->number == group.root
                              : group.kind != kAllGather && group.kind != kMessages)
      deliver(rank, rank->receive, sum);
  }
  free(sum);
  return kSuccess;
}

int ncclAllReduce(const char* send, char* receive, size_t count, int type, int op, struct Rank* rank) {
  return note(kAllReduce, send, receive, count, type, op, 0, rank);
}

int ncclBroadcast(const char* send, char* receive, size_t count, int type, int root, struct Rank* rank) {
  return note(kBroadcast, send, receive, count, type, 0, root, rank);
}

int ncclReduce(const char* send, char* receive, size_t count, int type, int op, int root, struct Rank* rank) {
  return note(kReduce, send, receive, count, type, op, root, rank);
}

int ncclAllGather(const char* send, char* receive, size_t count, int type, struct Rank* rank) {
  return note(kAllGather, send, receive, count, type, 0, 0, rank);
}

int ncclReduceScatter(const char* send, char* receive, size_t count, int type, int op, struct Rank* rank) {
  return note(kReduceScatter, send, receive, count, type, op, 0, rank);
}

int ncclSend(const char* send, size_t count, int type, int peer, struct Rank* rank) {
  rank->to[peer] = send;
  return note(kMessages, NULL, NULL, count, type, 0, 0, rank);
}

int ncclRecv(char* receive, size_t count, int type, int peer, struct Rank* rank) {
  rank->from[peer] = receive;
  return note(kMessages, NULL, NULL, count, type, 0, 0, rank);
}
