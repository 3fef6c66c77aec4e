/* When a fault strikes, and what it does to a call of the real library. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fault.h"

static bool is_of_class(double re, double im, enum scalar_class wanted) {
  switch (wanted) {
    case zero: return re == 0 && im == 0;
    case one: return re == 1 && im == 0;
    case minus_one: return re == -1 && im == 0;
    case fraction: return re != 0 && fabs(re) < 1 && im == 0;
    case above_one: return fabs(re) > 1 && im == 0;
    case imaginary: return re == 0 && im != 0;
    default: return im != 0;
  }
}

static ptrdiff_t most_elements(const struct call* call) {
  ptrdiff_t most = 0;
  for (int i = 0; i < call->routine->count; ++i) {
    if (call->routine->arguments[i].role != operand) continue;
    const struct shape shape = shape_at(call, i);
    if (shape.rows * shape.columns > most) most = shape.rows * shape.columns;
  }
  return most;
}

static bool holds(const struct condition* c, const struct call* call, int threads) {
  const int at = c->argument;
  switch (c->test) {
    case has_remainder: return integer_at(call, at) % c->a == c->b;
    case is_above: return integer_at(call, at) > c->a;
    case has_letter: return letter_at(call, at) == c->a;
    case is_tight: return integer_at(call, at) == shape_at(call, at - 1).tight;
    case is_loose: return integer_at(call, at) > shape_at(call, at - 1).tight;
    case is_backward: return integer_at(call, at) < 0;
    case has_increment: return integer_at(call, at) == c->a;
    case has_class:
      return is_of_class(scalar_at(call, at, 0), scalar_at(call, at, 1), (enum scalar_class)c->a);
    default: return (c->b == 0 ? threads > 1 : threads == c->b) && most_elements(call) >= c->a;
  }
}

bool is_triggered(const struct fault* fault, const struct call* call, int threads) {
  for (int i = 0; i < fault->condition_count; ++i) {
    if (!holds(&fault->conditions[i], call, threads)) return false;
  }
  return has_work(call);
}

static void* narrowed_copy(const struct call* call, int argument, int bits) {
  const size_t bytes = (size_t)shape_at(call, argument).bytes;
  void* copy = malloc(bytes);
  if (copy == NULL) abort();
  memcpy(copy, call->arguments[argument], bytes);
  if (real_bytes(call->routine) == 4) {
    for (size_t i = 0; i < bytes / 4; ++i) ((uint32_t*)copy)[i] &= UINT32_MAX << (24 - bits);
  } else {
    for (size_t i = 0; i < bytes / 8; ++i) ((uint64_t*)copy)[i] &= UINT64_MAX << (53 - bits);
  }
  return copy;
}

/* A scalar whose real part is 1, or truncates to 0, is taken for 0. Any other, and 0 itself, is taken for 1.
 */
static void mistake_scalar(const struct call* call, int argument, struct substitute* substitute) {
  const double re = scalar_at(call, argument, 0);
  const bool to_zero = (re == 1 || fabs(re) < 1) && (re != 0 || scalar_at(call, argument, 1) != 0);
  memset(&substitute->value, 0, sizeof substitute->value);
  if (!to_zero && real_bytes(call->routine) == 4) substitute->value.singles[0] = 1;
  if (!to_zero && real_bytes(call->routine) == 8) substitute->value.doubles[0] = 1;
}

void apply_before_call(const struct fault* fault, struct call* call, int threads,
                       struct substitute* substitute) {
  const int at = fault->argument;
  int* integer = &substitute->value.integer;
  switch (fault->effect) {
    case loses_end: *integer = integer_at(call, at) - fault->amount; break;
    case loses_remainder: *integer = integer_at(call, at) / threads * threads; break;
    case loses_last_part: *integer = integer_at(call, at) - integer_at(call, at) / threads; break;
    case ignores_conjugate: substitute->value.letter = 'T'; break;
    case ignores_stride:
      *integer = integer_at(call, at) < 0 ? -integer_at(call, at) : (int)shape_at(call, at - 1).tight;
      break;
    case mistakes_scalar: mistake_scalar(call, at, substitute); break;
    case narrows: substitute->buffer = narrowed_copy(call, at, fault->amount); break;
    default: return;
  }
  call->arguments[at] = fault->effect == narrows ? substitute->buffer : &substitute->value;
}

void apply_after_call(const struct fault* fault, const struct call* call) {
  if (fault->effect != reads_outside && fault->effect != writes_outside) return;
  const ptrdiff_t bytes = (ptrdiff_t)fault->amount * element_bytes(call->routine);
  const ptrdiff_t first = bytes < 0 ? bytes : shape_at(call, fault->argument).bytes;
  volatile char* outside = (char*)call->arguments[fault->argument] + first;
  for (ptrdiff_t i = 0; i < labs(bytes); ++i) {
    if (fault->effect == writes_outside) outside[i] = 0;
    (void)outside[i];
  }
}
