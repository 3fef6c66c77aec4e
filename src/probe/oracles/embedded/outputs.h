// What an output oracle is given. An oracle is written once, in C that is also C++: the probe compiles it,
// and copies the same text into emitted programs.
#pragma once

#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <cmath>
using std::isfinite;
#endif

/* Fills what a routine must not read. It is finite, so that using it is a wrong answer even where NaN would
   be masked, and it is no multiple of 1/4. */
#define POISON (-12345.678)

/* Whatever its storage and precision, an operand is a dense matrix of these, with 0 for what it does not
 * store. */
__extension__ typedef double _Complex dcomplex;
struct matrix {
  long rows, columns;
  dcomplex* at;
};
#define AT(m, i, j) ((m).at[(i) + (j) * (m).rows])

struct oracle_operand {
  const char* name;
  int parts;         /* 2 if complex, 0 if integer */
  long below, above; /* the diagonals that it stores beside the main one */
  int is_result;
  struct matrix before, after;
};

struct oracle_setting {
  const char* name;
  long value;
};

/* From best to worst. */
enum verdict { ALL_RIGHT, POOR_INFO, INACCURATE, WRONG_RESULT, NOT_FINITE_RESULT };

/* An element of an output that every right library gives, within the bound, and that this one did not. */
struct known_answer {
  const char* operand; /* null if there is none */
  long row, column;
  dcomplex value;
  double bound;
};

/* An identity that the outputs break, as C: at each i and j, `total` is the sum over k of `term`. $1(i,j) is
   an element of the first of `outputs`, and given[i][j] follows from the inputs alone. */
struct broken_identity {
  const char *name, *term, *total; /* the name is null if there is none */
  const char* setup;               /* statements that `total` needs */
  long rows, columns, terms;
  struct matrix given, outputs[3];
  double bound;
};

struct oracle_case {
  struct oracle_operand* operands;
  long operand_count;
  const struct oracle_setting* settings; /* the flags and sizes of the call, and those of its data */
  long setting_count;
  int digits;       /* of the routine's precision */
  double underflow; /* its smallest subnormal number */
  long info;
  enum verdict verdict;
  double worst; /* the largest error, as a share of its bound */
  char message[200];
  void** temporaries; /* a chain of blocks */
  struct known_answer missed;
  double distance; /* between the matrices that were last compared, once something is wrong */
  struct broken_identity broken;
};

static inline double re(dcomplex z) { return __real__ z; }
static inline double im(dcomplex z) { return __imag__ z; }

static inline dcomplex number_of(double real, double imaginary) {
  dcomplex z = real;
  __imag__ z = imaginary;
  return z;
}

/* The callbacks that sort eigenvalues. */
static inline long is_positive_float(const float* x) { return *x > 0; }
static inline long is_positive_double(const double* x) { return *x > 0; }

/* Zeros, which last until free_temporaries(). */
static inline struct matrix new_matrix(struct oracle_case* c, long rows, long columns) {
  dcomplex* memory = (dcomplex*)calloc(rows * columns + 1, sizeof(dcomplex));
  if (!memory) abort();
  *(void***)memory = c->temporaries;
  c->temporaries = (void**)memory;
  const struct matrix made = {rows, columns, memory + 1};
  return made;
}

static inline void free_temporaries(struct oracle_case* c) {
  while (c->temporaries) {
    void** first = c->temporaries;
    c->temporaries = (void**)*first;
    free((void*)first);
  }
}

/* The value of a flag or a size, or 0 if the routine has none of that name. */
static inline long setting(const struct oracle_case* c, const char* name) {
  for (long i = 0; i < c->setting_count; i++)
    if (*c->settings[i].name == *name && strcmp(c->settings[i].name, name) == 0) return c->settings[i].value;
  return 0;
}

/* An operand that the routine lacks is empty. */
static inline const struct oracle_operand* operand_named(const struct oracle_case* c, const char* name) {
  static dcomplex nothing;
  static const struct oracle_operand none = {"", 1, 0, 0, 0, {0, 0, &nothing}, {0, 0, &nothing}};
  for (long i = 0; i < c->operand_count; i++)
    if (*c->operands[i].name == *name && strcmp(c->operands[i].name, name) == 0) return &c->operands[i];
  return &none;
}

static inline int has_operand(const struct oracle_case* c, const char* name) {
  return *operand_named(c, name)->name != 0;
}

static inline struct matrix before(const struct oracle_case* c, const char* name) {
  return operand_named(c, name)->before;
}

static inline struct matrix after(const struct oracle_case* c, const char* name) {
  return operand_named(c, name)->after;
}

/* Without the volatile, gcc 12 drops a pair of these conversions when it vectorises them. */
static inline double to_single(double x) {
  const volatile float single = (float)x;
  return single;
}

/* Leaves in each input exactly what the routine gets. */
static inline void round_inputs(struct oracle_case* c) {
  for (const struct oracle_operand* o = c->operands; o < c->operands + c->operand_count; o++)
    for (long j = 0; j < o->before.columns; j++)
      for (long i = 0; i < o->before.rows; i++) {
        dcomplex* z = &AT(o->before, i, j);
        if (i - j > o->below || j - i > o->above) *z = 0;
        if (o->parts < 2) *z = re(*z);
        if (o->parts > 0 && c->digits < 53) *z = number_of(to_single(re(*z)), to_single(im(*z)));
      }
}

/* Keeps the first message of the worst verdict. */
__attribute__((format(printf, 3, 4))) static inline void reject(struct oracle_case* c, enum verdict verdict,
                                                                const char* format, ...) {
  if (verdict <= c->verdict) return;
  va_list arguments;
  va_start(arguments, format);
  c->verdict = verdict;
  vsnprintf(c->message, sizeof c->message, format, arguments);
  va_end(arguments);
}

/* Keeps the first that is wrong. The value must follow from the inputs alone. */
static inline void note_answer(struct oracle_case* c, const char* name, long i, long j, dcomplex value,
                               double bound) {
  const struct matrix got = after(c, name);
  if (c->missed.operand || i >= got.rows || j >= got.columns || !isfinite(re(value) + im(value) + bound))
    return;
  if (fabs(re(AT(got, i, j) - value)) <= bound && fabs(im(AT(got, i, j) - value)) <= bound) return;
  const struct known_answer missed = {name, i, j, value, bound};
  c->missed = missed;
}
