#include "faulty.h"

static blas_int gemv_error(const char* trans, blas_int m, blas_int n, blas_int lda, blas_int incx,
                           blas_int incy) {
  if (!is_trans_letter(trans)) return 1;
  if (m < 0 || n < 0) return m < 0 ? 2 : 3;
  if (lda < at_least_1(m)) return planted("misnumbered") ? 5 : 6;
  if (planted("refuses") && lda == m + 1) return 6;
  if (incx == 0 && !planted("unchecked")) return 8;
  return incy == 0 ? 11 : 0;
}

void FORTRAN(dgemv)(const char* trans, const blas_int* m, const blas_int* n, const double* alpha,
                    const double* a, const blas_int* lda, const double* x, const blas_int* incx,
                    const double* beta, double* y, const blas_int* incy) {
  if (rejected("DGEMV", gemv_error(trans, *m, *n, *lda, *incx, *incy)) || *m == 0 || *n == 0) return;
  if ((int64_t)*m * *n > INT32_MAX && planted("int-product")) return;
  const bool transposed = is_transposed(trans);
  const bool reads_a = *alpha != 0 || planted("alpha-zero");
  const bool wraps = planted("int-offset");
  const ptrdiff_t rows = transposed ? *n : *m;
  const ptrdiff_t columns = transposed ? *m : *n;
  for (ptrdiff_t i = 0; i < rows; ++i) {
    double sum = planted("reads-padding") && *lda > *m && *n > 1 ? 0 * a[*m] : 0;
    for (ptrdiff_t j = 0; j < columns && reads_a; ++j) {
      const ptrdiff_t index = transposed ? j + i * *lda : i + j * *lda;
      sum += a[wraps ? (int32_t)index : index] * x[vector_index(j, columns, *incx)];
    }
    double* element = &y[vector_index(i, rows, *incy)];
    *element = (reads_a ? *alpha * sum : 0) + (*beta == 0 ? 0 : *beta * *element);
  }
}

void FORTRAN(dgbmv)(const char* trans, const blas_int* m, const blas_int* n, const blas_int* kl,
                    const blas_int* ku, const double* alpha, const double* a, const blas_int* lda,
                    const double* x, const blas_int* incx, const double* beta, double* y,
                    const blas_int* incy) {
  const bool illegal[] = {!is_trans_letter(trans), *m < 0, *n < 0,     *kl < 0, *ku < 0, false,     false,
                          *lda <= *kl + *ku,       false,  *incx == 0, false,   false,   *incy == 0};
  for (blas_int argument = 1; argument <= 13; ++argument) {
    if (illegal[argument - 1] && rejected("DGBMV", argument)) return;
  }
  const bool transposed = is_transposed(trans);
  const ptrdiff_t rows = transposed ? *n : *m;
  const ptrdiff_t columns = transposed ? *m : *n;
  const ptrdiff_t lost_column = *n == 385 && planted("band-block") ? *n - 1 : -1;
  for (ptrdiff_t i = 0; i < rows && columns > 0; ++i) {
    const ptrdiff_t first = i - (transposed ? *ku : *kl);
    double sum = 0;
    for (ptrdiff_t j = first > 0 ? first : 0; j <= first + *kl + *ku && j < columns && *alpha != 0; ++j) {
      const ptrdiff_t row = transposed ? j : i, column = transposed ? i : j;
      if (column != lost_column)
        sum += a[*ku + row - column + column * *lda] * x[vector_index(j, columns, *incx)];
    }
    double* element = &y[vector_index(i, rows, *incy)];
    *element = (*alpha == 0 ? 0 : *alpha * sum) + (*beta == 0 ? 0 : *beta * *element);
  }
}

void FORTRAN(dger)(const blas_int* m, const blas_int* n, const double* alpha, const double* x,
                   const blas_int* incx, const double* y, const blas_int* incy, double* a,
                   const blas_int* lda) {
  const blas_int error = *m < 0                  ? 1
                         : *n < 0                ? 2
                         : *incx == 0            ? 5
                         : *incy == 0            ? 7
                         : *lda < at_least_1(*m) ? 9
                                                 : 0;
  if (rejected("DGER", error)) return;
  crash_with_aftermath(*m);
  for (ptrdiff_t j = 0; j < *n; ++j) {
    for (ptrdiff_t i = 0; i < *m; ++i)
      a[i + j * *lda] += *alpha * x[vector_index(i, *m, *incx)] * y[vector_index(j, *n, *incy)];
  }
  if (planted("write-padding") && *lda > *m && *n > 1) a[*m] = 0;
}
