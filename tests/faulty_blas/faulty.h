/* A small BLAS that is right unless the variable FAULT names a fault to plant. It poses as
   OpenBLAS, or as BLIS if FAULTY_VENDOR says so. FAULTY_ODD_ABI builds it with prefixed names,
   64-bit integers and f2c's return conventions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef FAULTY_ODD_ABI
typedef int64_t blas_int;
#define FORTRAN(name) scipy_##name##_64_
#else
typedef int blas_int;
#define FORTRAN(name) name##_
#endif

bool planted(const char* fault);

void faulty_store_to_null(void);
void block_all_signals(void);

/* Ends the process or the call in the way that the planted fault names, if it names one. */
void misbehave(void);
void crash_with_aftermath(blas_int m);

/* Whether a fork has cost this process its workers. */
bool has_stale_pool(void);
/* Ends the process if the planted fault needs a fork during a call, and there was one. */
void dwell_in_call(void);

/* Tells xerbla, and returns whether `argument` is not 0. */
bool rejected(const char* routine, blas_int argument);

static inline bool is_transposed(const char* trans) { return (*trans | 32) != 'n'; }
static inline bool is_trans_letter(const char* trans) {
  return (*trans | 32) == 'n' || (*trans | 32) == 't' || (*trans | 32) == 'c';
}
static inline ptrdiff_t at_least_1(ptrdiff_t value) { return value > 1 ? value : 1; }
static inline ptrdiff_t vector_index(ptrdiff_t i, ptrdiff_t n, ptrdiff_t inc) {
  return inc < 0 ? (i - n + 1) * inc : i * inc;
}
