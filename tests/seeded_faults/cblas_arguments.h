/* Turns the arguments of a CBLAS call into a call as Fortran makes it, and back. */
#pragma once

#include "call.h"

struct cblas_arguments {
  void* words[most_arguments];
  double reals[2]; /* a float is in the low half */
};

/* What the call points to, for the arguments that CBLAS takes by value. */
struct cblas_values {
  int integers[most_arguments];
  char letters[most_arguments];
  double reals[2];
};

struct call read_cblas(const struct routine* routine, const struct cblas_arguments* passed,
                       struct cblas_values* values);
/* Passes on the arguments in which the two calls differ. */
void write_cblas(const struct call* received, const struct call* changed, struct cblas_arguments* passed);
