/* Reads the arguments of a call by its routine's signature. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "routines.h"

enum { most_arguments = 15, lapack_level = 4 };

enum interface { fortran, cblas, lapack };

enum role { flag, size, band_width, scalar, operand, stride, workspace_length, other };

struct argument {
  enum role role;
  const char* word; /* in the signature; a stride shares its operand's */
};

struct routine {
  const char* name;
  enum interface interface;
  char precision;
  int level;
  int count;
  struct argument arguments[most_arguments];
};

struct call {
  const struct routine* routine;
  void* arguments[most_arguments];
};

struct shape {
  ptrdiff_t rows, columns;
  ptrdiff_t tight; /* the least stride */
  ptrdiff_t bytes; /* from the first element to the end of the last */
};

/* By SEEDED_INTERFACE, which is fortran unless it is set. */
enum interface chosen_interface(void);
/* It has no arguments if it gets no faults in that interface. */
struct routine routine_numbered(int number, enum interface interface);

static inline bool is_complex(const struct routine* r) { return r->precision == 'c' || r->precision == 'z'; }
static inline int real_bytes(const struct routine* r) {
  return r->precision == 's' || r->precision == 'c' ? 4 : 8;
}
static inline int element_bytes(const struct routine* r) { return real_bytes(r) * (is_complex(r) ? 2 : 1); }
bool is_output(const struct argument* argument);
bool is_complex_scalar(const struct routine* routine, int argument);
const char* letters_of(const struct routine* routine, int argument);

static inline int integer_at(const struct call* call, int argument) {
  return *(int*)call->arguments[argument];
}
char letter_at(const struct call* call, int argument);
double scalar_at(const struct call* call, int argument, int part);
struct shape shape_at(const struct call* call, int argument);
/* Whether the call is legal and none of its sizes and increments is zero. */
bool has_work(const struct call* call);
