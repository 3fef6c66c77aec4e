#pragma once

#include "faulty.h"

struct gemm {
  bool transa, transb;
  ptrdiff_t m, n, k, lda, ldb, ldc;
  double alpha, beta;
  const double *a, *b;
  double* c;
};

/* Computes the columns [first, end) of C. */
void gemm_columns(const struct gemm* g, ptrdiff_t first, ptrdiff_t end);

/* Computes all of C, with threads if it is large. */
void gemm_run(const struct gemm* g);
