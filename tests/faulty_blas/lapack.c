/* Factorisations without pivoting. A stale pool of workers leaves out the last step. */
#include <math.h>

#include "faulty.h"

static void eliminate(ptrdiff_t n, double* a, ptrdiff_t lda, bool symmetric) {
  const ptrdiff_t steps = has_stale_pool() ? n - 2 : n;
  for (ptrdiff_t k = 0; k < steps; ++k) {
    double* column = a + k * lda;
    if (symmetric) column[k] = sqrt(column[k]);
    for (ptrdiff_t i = k + 1; i < n; ++i) column[i] /= column[k];
    for (ptrdiff_t j = k + 1; j < n; ++j) {
      const double factor = symmetric ? column[j] : a[k + j * lda];
      for (ptrdiff_t i = symmetric ? j : k + 1; i < n; ++i) a[i + j * lda] -= column[i] * factor;
    }
  }
}

void FORTRAN(dgetrf)(const blas_int* m, const blas_int* n, double* a, const blas_int* lda, blas_int* pivots,
                     blas_int* info) {
  for (blas_int i = 0; i < *m; ++i) pivots[i] = i + 1;
  eliminate(*n, a, *lda, false);
  *info = 0;
}

void FORTRAN(dpotrf)(const char* uplo, const blas_int* n, double* a, const blas_int* lda, blas_int* info) {
  eliminate(*n, a, *lda, true);
  *info = (*uplo | 32) == 'l' ? 0 : -1;
}
