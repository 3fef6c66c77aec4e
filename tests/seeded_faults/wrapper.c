/* Passes each call on to the BLAS that SEEDED_BLAS names. SEEDED_FAULTS="SEED:NUMBER:NUMBER..." plants
   faults, at most one in a routine, in the interface that SEEDED_INTERFACE names. With SEEDED_PAIRS=1 the
   numbers are of pairs, and plant the first of each; with 2 they plant both. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "cblas_arguments.h"
#include "fault.h"

typedef void* address;
typedef float _Complex complex_float;
typedef double _Complex complex_double;

static void* library;
static void* functions[routine_count];
static void* cblas_functions[routine_count];
static struct fault faults[routine_count][2];
static int (*thread_count)(void);
static __thread unsigned registers_to_clobber; /* a bit for each */

static void* find(const char* name) {
  void* function = dlsym(library, name);
  if (function != NULL) return function;
  fprintf(stderr, "SEEDED_BLAS must name an OpenBLAS that has %s\n", name);
  exit(2);
}

__attribute__((constructor)) static void plant_faults(void) {
  library = dlopen(getenv("SEEDED_BLAS"), RTLD_LAZY | RTLD_NODELETE);
  thread_count = (int (*)(void))find("openblas_get_num_threads");
#define ROUTINE(type, name, precision, level, signature) functions[routine_##name] = find(#name "_");
  ROUTINES
#undef ROUTINE
#define ROUTINE(type, name, precision, level, signature) \
  cblas_functions[routine_##name] = dlsym(library, "cblas_" #name);
  BLAS_ROUTINES
#undef ROUTINE
  char* rest = getenv("SEEDED_FAULTS");
  if (rest == NULL) return;
  const uint64_t seed = strtoull(rest, &rest, 10);
  const char* of_pair = getenv("SEEDED_PAIRS");
  while (*rest == ':') {
    const int number = (int)strtol(rest + 1, &rest, 10);
    struct fault pair[2] = {draw_fault(seed, number)};
    if (of_pair != NULL) draw_pair(seed, number, pair);
    faults[pair[0].routine_number][0] = pair[0];
    if (of_pair != NULL && atoi(of_pair) == 2) faults[pair[0].routine_number][1] = pair[1];
  }
}

/* netlib's testers of CBLAS set this variable of its reference library. */
int RowMajorStrg; /* NOLINT(readability-identifier-naming) */

const char* openblas_get_config(void) { return ((const char* (*)(void))find(__func__))(); }
const char* openblas_get_corename(void) { return ((const char* (*)(void))find(__func__))(); }
int openblas_get_parallel(void) { return ((int (*)(void))find(__func__))(); }
void openblas_set_num_threads(int count) { ((void (*)(int))find(__func__))(count); }

/* r12 to r15, x22 to x25, or r22 to r25. */
#if defined __x86_64__
#define CLOBBER(digit) "not %r1" #digit
#elif defined __aarch64__
#define CLOBBER(digit) "mvn x2" #digit ", x2" #digit
#else
#define CLOBBER(digit) "not 2" #digit ", 2" #digit
#endif

/* The assembly hides the change from the compiler. */
__attribute__((noinline)) static void clobber_if_due(void) {
  const unsigned due = registers_to_clobber;
  registers_to_clobber = 0;
  if (due & 1) __asm__ volatile(CLOBBER(2));
  if (due & 2) __asm__ volatile(CLOBBER(3));
  if (due & 4) __asm__ volatile(CLOBBER(4));
  if (due & 8) __asm__ volatile(CLOBBER(5));
}

/* What one of a routine's faults does to a call. */
struct strike {
  const struct fault* fault; /* null if it does nothing */
  struct substitute substitute;
};

/* Both go by the call as it came. */
static void begin_call(int routine, bool is_cblas, struct call* call, struct strike strikes[2]) {
  call->routine = &faults[routine][0].routine;
  for (int i = 0; i < 2; ++i) {
    const struct fault* fault = &faults[routine][i];
    strikes[i] = (struct strike){fault->kind != NULL && is_cblas == (fault->routine.interface == cblas) &&
                                         is_triggered(fault, call, thread_count())
                                     ? fault
                                     : NULL,
                                 {.buffer = NULL}};
  }
  for (int i = 0; i < 2; ++i) {
    if (strikes[i].fault == NULL || !has_work(call)) continue;
    apply_before_call(strikes[i].fault, call, thread_count(), &strikes[i].substitute);
  }
}

static void end_call(const struct call* received, struct strike strikes[2]) {
  for (int i = 0; i < 2; ++i) {
    if (strikes[i].fault == NULL) continue;
    apply_after_call(strikes[i].fault, received);
    free(strikes[i].substitute.buffer);
    if (strikes[i].fault->effect == clobbers_register) registers_to_clobber |= 1U << strikes[i].fault->amount;
  }
}

/* Every Fortran argument is a pointer or a hidden length, and those beyond a routine's own do no harm. */
#define EACH(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14)
#define PARAMETER(i) address argument##i
#define RECEIVED(i) argument##i
#define PASSED(i) call->arguments[i]

#define FORWARDER(type)                                                                  \
  __attribute__((noinline)) static type forward_##type(int routine, struct call* call) { \
    struct strike strikes[2];                                                            \
    const struct call received = {&faults[routine][0].routine, {EACH(PASSED)}};          \
    begin_call(routine, false, call, strikes);                                           \
    const type result = ((type(*)(EACH(PARAMETER)))functions[routine])(EACH(PASSED));    \
    end_call(&received, strikes);                                                        \
    return result;                                                                       \
  }
FORWARDER(int)
FORWARDER(float)
FORWARDER(double)
FORWARDER(complex_float)
FORWARDER(complex_double)

/* The result waits in memory: a callee-saved register that held it would be restored on return. */
#define ROUTINE(type, name, precision, level, signature)                \
  type name##_(EACH(PARAMETER)) {                                       \
    struct call call = {NULL, {EACH(RECEIVED)}};                        \
    const volatile type result = forward_##type(routine_##name, &call); \
    clobber_if_due();                                                   \
    return result;                                                      \
  }
ROUTINES
#undef ROUTINE

/* Integers and pointers pass as words and reals in registers of their own, which does not hold on POWER. */
#ifndef __powerpc64__
#define WORD(i) passed.words[i]
#define ROUTINE(type, name, precision, level, signature)                                              \
  cblas_##type##_result cblas_##name(EACH(PARAMETER), double real0, double real1) {                   \
    struct cblas_arguments passed = {{EACH(RECEIVED)}, {real0, real1}};                               \
    struct cblas_values values;                                                                       \
    struct strike strikes[2];                                                                         \
    struct call call = read_cblas(&faults[routine_##name][0].routine, &passed, &values);              \
    const struct call received = call;                                                                \
    begin_call(routine_##name, true, &call, strikes);                                                 \
    write_cblas(&received, &call, &passed);                                                           \
    const cblas_##type##_result result =                                                              \
        ((cblas_##type##_result(*)(EACH(PARAMETER), double, double))cblas_functions[routine_##name])( \
            EACH(WORD), passed.reals[0], passed.reals[1]);                                            \
    end_call(&received, strikes);                                                                     \
    return result;                                                                                    \
  }
typedef size_t cblas_int_result;
typedef float cblas_float_result;
typedef double cblas_double_result;
typedef complex_float cblas_complex_float_result;
typedef complex_double cblas_complex_double_result;
BLAS_ROUTINES
#endif
