// What every scenario uses.
#pragma once

static uint64_t mix_bits(uint64_t bits) {
  for (int turn = 0; turn < 3; turn++) bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93ULL;
  return bits ^ bits >> 32;
}

/* From 0 to `limit` - 1. Every rank gets the same number for a key. */
static int number_for(int key, int limit) {
  return (int)(mix_bits(((uint64_t)given.seed << 32) + (uint64_t)key + 1) % (uint64_t)limit);
}

/* The next number of a sequence that every rank must draw alike. `given.seed` is its state. */
static int draw_between(int low, int high) {
  given.seed = number_for(-2, INT32_MAX);
  return low + number_for(-3, high - low + 1);
}

static int lesser(int a, int b) { return a < b ? a : b; }

static int greater(int a, int b) { return a > b ? a : b; }

static int next_rank(void) { return (rank + 1) % given.ranks; }

static int previous_rank(void) { return (rank + given.ranks - 1) % given.ranks; }

static void expect_number(const char* what, long got, long right) {
  if (got != right) complain(what, "%s is %ld, not %ld", what, got, right);
}

/* ROUTINE makes the call under test. In its other forms it leaves a request, which this completes. */
static void complete_routine(void) {
  if (given.form == PERSISTENT) MPI_Start(&request);
  if (given.form != BLOCKING) MPI_Wait(&request, &status);
}

static void expect_count(const MPI_Status* of, MPI_Datatype datatype, int right) {
  int got = -1;
  MPI_Get_count(of, datatype, &got);
  expect_number("the status's count", got, right);
}

/* As the routine under test takes them: MPI_Count and MPI_Aint in the large-count calls, and otherwise int.
 */
static void* array_of(const int* numbers, int length, int is_wide) {
  void* array = scratch(8L * length);
  for (int i = 0; i < length; i++) {
    if (is_wide) ((int64_t*)array)[i] = numbers[i];
    if (!is_wide) ((int*)array)[i] = numbers[i];
  }
  return array;
}

/* Ranks of `world`, in order. */
struct members {
  int size;
  int at[MOST_RANKS];
};

/* -1 if it is none of them. */
static int place_among(const struct members* list, int member) {
  for (int i = 0; i < list->size; i++) {
    if (list->at[i] == member) return i;
  }
  return -1;
}

static void append_member(struct members* list, int member) { list->at[list->size++] = member; }

static struct members no_members(void) {
  struct members list;
  memset(&list, 0, sizeof list);
  return list;
}

static MPI_Group group_of(const struct members* list) {
  MPI_Group whole, part;
  MPI_Comm_group(world, &whole);
  MPI_Group_incl(whole, list->size, list->at, &part);
  MPI_Group_free(&whole);
  return part;
}

static void free_group(MPI_Group group) {
  if (group != MPI_GROUP_EMPTY) MPI_Group_free(&group);
}
