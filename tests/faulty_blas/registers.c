/* dswap, with faults against the calling convention. The assembly hides them from the compiler. */
#include <fenv.h>

#include "faulty.h"

#if defined __x86_64__
#define CLOBBER_GENERAL "xor %r15d, %r15d"
#define READ_SCRATCH "movq %%xmm15, %0"
#elif defined __aarch64__
#define CLOBBER_GENERAL "mov x19, 0"
#define CLOBBER_FLOATING "fmov d8, xzr"
#define READ_SCRATCH "fmov %0, d31"
#else
#define CLOBBER_GENERAL "li 14, 0"
#define CLOBBER_FLOATING "xxlxor 31, 31, 31"
#define CLOBBER_VECTOR "vspltisb 24, 0"
#define CLOBBER_CONDITION "crnot 8, 8"
#define READ_SCRATCH "mfvsrd %0, 51"
#endif

#ifdef __aarch64__
/* smstart sm, and smstart za. The first clears the vector registers, which the compiler then restores. */
__attribute__((noinline)) static void start_sme(bool streams) {
  if (streams) __asm__ volatile(".inst 0xd503437f" ::: "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15");
  if (!streams) __asm__ volatile(".inst 0xd503457f");
}
#endif

enum fault { none, general, floating, vector, condition, stack, streaming, za, x87 };

__attribute__((noinline)) static enum fault swap(const blas_int* n, double* x, const blas_int* incx,
                                                 double* y, const blas_int* incy) {
  uint64_t scratch;
  __asm__ volatile(READ_SCRATCH : "=r"(scratch));
  for (ptrdiff_t i = 0; i < *n; ++i) {
    const double held = x[vector_index(i, *n, *incx)];
    x[vector_index(i, *n, *incx)] = y[vector_index(i, *n, *incy)];
    y[vector_index(i, *n, *incy)] = held;
  }
  if (planted("scratch") && scratch == UINT64_MAX) y[0] = __builtin_nan("");
  if (planted("rounding")) fesetround(FE_UPWARD);
  return planted("general")     ? general
         : planted("floating")  ? floating
         : planted("vector")    ? vector
         : planted("condition") ? condition
         : planted("stack")     ? stack
         : planted("streaming") ? streaming
         : planted("za")        ? za
         : planted("x87")       ? x87
                                : none;
}

void FORTRAN(dswap)(const blas_int* n, double* x, const blas_int* incx, double* y, const blas_int* incy) {
  const enum fault fault = swap(n, x, incx, y, incy);
  if (fault == stack) ((volatile uint64_t*)__builtin_dwarf_cfa())[5] = 0x0BAD;
  if (fault == general) __asm__ volatile(CLOBBER_GENERAL);
#ifdef __x86_64__
  if (fault == x87) __asm__ volatile("fld1");
#endif
#ifdef __aarch64__
  if (fault == streaming || fault == za) start_sme(fault == streaming);
#endif
#ifdef CLOBBER_FLOATING
  if (fault == floating) __asm__ volatile(CLOBBER_FLOATING);
#endif
#ifdef CLOBBER_VECTOR
  if (fault == vector) __asm__ volatile(CLOBBER_VECTOR);
  if (fault == condition) __asm__ volatile(CLOBBER_CONDITION);
#endif
}
