#include <complex.h>
#include <float.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "faulty.h"

static void touch(const volatile double* number) { (void)*number; }

void FORTRAN(dcopy)(const blas_int* n, const double* x, const blas_int* incx, double* y,
                    const blas_int* incy) {
  for (ptrdiff_t i = 0; i < *n; ++i) y[vector_index(i, *n, *incy)] = x[vector_index(i, *n, *incx)];
}

/* Whether the last calls have all had this length, and one of them this y. */
static bool has_worn_in(const double* y, blas_int n) {
  enum { remembered = 16 };
  static __thread const double* last_ys[remembered];
  static __thread blas_int last_n, run;
  run = n == last_n ? run + 1 : 0;
  last_n = n;
  int times = 0;
  for (int i = 0; i < run && i < remembered; ++i) times += last_ys[i] == y ? 1 : 0;
  last_ys[run % remembered] = y;
  return times > 0;
}

void FORTRAN(daxpy)(blas_int* n, const double* alpha, double* x, const blas_int* incx, double* y,
                    const blas_int* incy) {
  if (*n <= 0 || *alpha == 0 || (planted("zero-inc") && *incx == 0)) return;
  if (planted("far-vector") && (int64_t)*n * *incy > INT32_MAX) return;
  if (planted("nan-alpha") && isnan(*alpha)) return;
  if (*n == 101 && *incx == 4 && *alpha == -1 && planted("rare-crash")) faulty_store_to_null();
  const bool is_worn = has_worn_in(y, *n);
  if (is_worn && *n == 101 && planted("worn-in")) return;
  if (is_worn && *n == 101 && *incy == 1 && planted("worn-overrun")) y[*n] = 0;
  const ptrdiff_t x_step = planted("negative-inc") && *incx < 0 ? -*incx : *incx;
  const bool unit = *incx == 1 && *incy == 1;
  const ptrdiff_t first = planted("misaligned") && (uintptr_t)y % 16 != 0 ? 1 : 0;
  const bool drops_nan = planted("nan");
  const bool flushes = planted("flush");
  for (ptrdiff_t i = first; i < *n; ++i) {
    const double term = *alpha * x[vector_index(i, *n, x_step)];
    if ((drops_nan && isnan(term)) || (flushes && fabs(term) < DBL_MIN)) continue;
    y[vector_index(i, *n, *incy)] += term;
  }
  if (is_worn && planted("worn-argument")) *n = 0;
  if (!unit || *n % 4 != 3) return;
  if (planted("read-after")) touch(x + *n + 1);
  if (planted("read-before")) touch(x - 1);
  if (planted("write-after")) y[*n] = 0;
  for (int turn = 0; turn < 2 && planted("write-input"); ++turn) *(volatile double*)x = -x[0];
  if (planted("spoil-input")) x[0] += 1;
  if (planted("write-argument")) *n = 0;
  for (ptrdiff_t i = 0; planted("run-away"); ++i) y[i] = 0;
}

double FORTRAN(ddot)(const blas_int* n, const double* x, const blas_int* incx, const double* y,
                     const blas_int* incy) {
  const bool narrow = planted("narrow");
  const ptrdiff_t count = *n > 1 << 21 && (uintptr_t)x % 16 != 0 && planted("long-block") ? 1 << 21 : *n;
  double sum = 0;
  for (ptrdiff_t i = 0; i < count; ++i) {
    sum += x[vector_index(i, *n, *incx)] * y[vector_index(i, *n, *incy)];
    if (narrow) sum = (float)sum;
  }
  if (planted("wrong-once") && unlink(getenv("FAULTY_TOKEN")) == 0) return sum + 1000;
  if (planted("crash-once") && unlink(getenv("FAULTY_TOKEN")) == 0) faulty_store_to_null();
  if (planted("terminated") && (unlink(getenv("FAULTY_TOKEN")) == 0 || unlink(getenv("FAULTY_SPARE")) == 0))
    (void)raise(SIGTERM);
  if (planted("sloppy") && sum != floor(sum)) sum *= 1 + 1e-12;
  if (planted("lost-infinity") && isinf(sum)) return DBL_MAX;
  return planted("infinity") && isinf(sum) ? NAN : sum;
}

double FORTRAN(dnrm2)(const blas_int* n, const double* x, const blas_int* incx) {
  const bool unscaled = planted("unscaled");
  const bool hides_nan = planted("hidden-nan"), divides = planted("inf-over-inf");
  double norm = 0;
  for (ptrdiff_t i = 0; i < *n; ++i) {
    const double element = x[vector_index(i, *n, *incx)];
    if ((isnan(element) && !hides_nan) || (divides && isinf(element) && isinf(norm))) return NAN;
    norm = unscaled ? norm + element * element : hypot(norm, element * 0x1p20);
  }
  return unscaled ? sqrt(norm) : norm * 0x1p-20;
}

#ifdef FAULTY_ODD_ABI
typedef double float_result;
#else
typedef float float_result;
#endif

float_result FORTRAN(sdot)(const blas_int* n, const float* x, const blas_int* incx, const float* y,
                           const blas_int* incy) {
  float sum = 0;
  for (ptrdiff_t i = 0; i < *n; ++i) sum += x[vector_index(i, *n, *incx)] * y[vector_index(i, *n, *incy)];
  return sum;
}

float_result FORTRAN(snrm2)(const blas_int* n, const float* x, const blas_int* incx) {
  const ptrdiff_t count = *n - (*n > 8192 && *n % 2048 == 1 && planted("norm-block"));
  const bool is_narrow = planted("one-accumulator");
  double sum = 0;
  for (ptrdiff_t i = 0; i < count; ++i) {
    sum += pow(x[vector_index(i, *n, *incx)], 2);
    if (is_narrow) sum = (float)sum;
  }
  return (float)sqrt(sum);
}

static double complex complex_dot(blas_int n, const double complex* x, blas_int incx, const double complex* y,
                                  blas_int incy) {
  double complex sum = 0;
  for (ptrdiff_t i = 0; i < n; ++i) {
    const double complex a = x[vector_index(i, n, incx)];
    const double complex b = y[vector_index(i, n, incy)];
    if (creal(a) == 0 && cimag(a) != 0 && planted("no-real-part")) continue;
    if (isnan(cimag(a)) && planted("nan-imaginary")) continue;
    /* C's own product would turn some NaNs back into infinities. */
    __real__ sum += creal(a) * creal(b) - cimag(a) * cimag(b);
    __imag__ sum += creal(a) * cimag(b) + cimag(a) * creal(b);
  }
  if (isnan(creal(sum)) && planted("nan-in-one-part")) __imag__ sum = 0;
  return sum;
}

#ifdef FAULTY_ODD_ABI
void FORTRAN(zdotu)(double complex* result, const blas_int* n, const double complex* x, const blas_int* incx,
                    const double complex* y, const blas_int* incy) {
  *result = complex_dot(*n, x, *incx, y, *incy);
}
#else
double complex FORTRAN(zdotu)(const blas_int* n, const double complex* x, const blas_int* incx,
                              const double complex* y, const blas_int* incy) {
  return complex_dot(*n, x, *incx, y, *incy);
}
#endif
