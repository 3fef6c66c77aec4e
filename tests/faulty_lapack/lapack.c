/* A few LAPACK routines to name with --lapack. They plant their faults around those of the BLAS library. */
#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <stddef.h>

#include "support/fault.h"

#define NEXT(name) ((__typeof__(name)*)dlsym(RTLD_NEXT, #name))

int openblas_get_num_threads(void);

static void use_stack(void) {
  volatile char frame[2 << 20];
  for (size_t i = sizeof frame; i > 0; i -= 1024) frame[i - 1] = 0;
}

void dgetrf_(const int* m, const int* n, double* a, const int* lda, int* pivots, int* info) {
  NEXT(dgetrf_)(m, n, a, lda, pivots, info);
  if (is_planted("shifted-info") && *info == -4) *info = -3;
  if (*info < 0 || *m == 0 || *n == 0) return;
  double* last = &a[*m - 1 + (ptrdiff_t)(*n - 1) * *lda];
  if (is_planted("quiet-singular")) *info = 0;
  if (is_planted("second-block") && *m > 16 && *n > 16) *last += 1e-6;
  if (is_planted("one-remainder") && *n % 32 == 21) *last += 1e-6;
  if (is_planted("with-threads") && openblas_get_num_threads() > 1) *last += 1e-3;
  if (is_planted("extra-pivot")) pivots[*m < *n ? *m : *n] = 1;
  if (is_planted("large-frame")) use_stack();
  if (is_planted("rounding")) fesetround(FE_UPWARD);
}

void dpotrf_(const char* uplo, const int* n, double* a, const int* lda, int* info, size_t length) {
  NEXT(dpotrf_)(is_planted("upper-case") && *uplo > 'Z' ? "?" : uplo, n, a, lda, info, length);
}

/* A row-major triangle is the other one of the transpose. */
int LAPACKE_dpotrf(int layout, char uplo, int n, double* a, int lda) {
  const bool is_upper = (uplo | 32) == 'u', flips = layout == 101 && !is_planted("ignores-layout");
  int info = 0;
  dpotrf_(is_upper != flips ? "U" : "L", &n, a, &lda, &info, 1);
  return info < 0 ? info - 1 : info;
}

static void scale_column(double* column, int length, double factor) {
  for (int i = 0; i < length; i++) column[i] *= factor;
}

/* Unlike the reference routine, this is right for a column whose length nearly overflows. */
void dgeqrf_(const int* m, const int* n, double* a, const int* lda, double* tau, double* work,
             const int* lwork, int* info) {
  int huge = -1;
  for (int j = 0; j < *n && *lwork >= *n; j++)
    for (int i = 0; i < *m; i++) {
      const volatile double* element = &a[i + (ptrdiff_t)j * *lda];
      if (fabs(*element) > 1e300 && !is_planted("overflows")) huge = j;
      if (is_planted("never-converges"))
        while (isinf(*element)) continue;
    }
  if (huge >= 0) scale_column(a + (ptrdiff_t)huge * *lda, *m, 1.0 / 256);
  NEXT(dgeqrf_)(m, n, a, lda, tau, work, lwork, info);
  if (huge >= 0) scale_column(a + (ptrdiff_t)huge * *lda, huge < *m ? huge + 1 : *m, 256);
  if (is_planted("short-query") && *lwork == -1 && *n > 900) work[0] = *n - 1;
  if (is_planted("past-work") && *lwork > 0) (void)((volatile double*)work)[*lwork];
}

double dlange_(const char* norm, const int* m, const int* n, const double* a, const int* lda, double* work,
               size_t length) {
  if ((*norm | 32) != 'f' && (*norm | 32) != 'e') return NEXT(dlange_)(norm, m, n, a, lda, work, length);
  double result = 0;
  for (int j = 0; j < *n; j++)
    for (int i = 0; i < *m; i++) {
      const double x = a[i + (ptrdiff_t)j * *lda];
      result = is_planted("plain-squares") ? sqrt(result * result + x * x) : hypot(result, x);
    }
  return result;
}
