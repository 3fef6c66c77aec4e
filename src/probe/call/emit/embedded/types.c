// The start of every program that calls a described routine.
#include "stand_ins.h"

#define _GNU_SOURCE
#include <complex.h>
#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* An index counts real numbers from the address that the library is given. */
struct input {
  long index;
  double value;
};
enum { NAN_OK = 1, INF_OK = 2, NOT_FINITE = 4, OTHER_OK = 8 };
struct output {
  long index;
  double value, tolerance;
  int rules;
  double other;
};
struct window {
  long first, end;
};

struct operand {
  const char* name;
  int size; /* of a real number */
  int is_integer, is_half;
  long extent;
  long lead, trail; /* bytes to the guard page on each side; only one is kept exactly */
  int at_end, read_only, gaps_may_change;
  double poison; /* fills the windows, around and between the elements */
  const struct window* windows;
  long window_count;
  const struct input* inputs;
  long input_count;
  const struct output* outputs;
  long output_count;
};

struct problem {
  int (*call)(char** at);
  struct operand operands[OPERANDS];
};
struct memory {
  char* at[OPERANDS];
};

#define TABLE(table) (table), sizeof(table) / sizeof *(table)
static const struct problem* problems[PROBLEMS];
static const char* library_path;
static void* library;
static void* lapack; /* the same, unless a separate LAPACK runs over it */
static void* routine;
static volatile int wrong, finished;
static __thread int xerbla_argument; /* the argument that xerbla was told of, or -1 for argument 0 */

static void* find_in(void* handle, const char* symbol);
static inline void* find(const char* symbol) { return find_in(library, symbol); }
static inline void* find_lapack(const char* symbol) { return find_in(lapack, symbol); }

static inline double number_at(const char* at, long index, int size, int is_integer) {
  if (is_integer) return size == 8 ? (double)((const int64_t*)at)[index] : ((const int32_t*)at)[index];
  float single = 0; /* a bfloat16 is the upper half of one */
  if (size == 8) return ((const double*)at)[index];
  memcpy((char*)&single + 4 - size, at + index * size, size);
  return single;
}
