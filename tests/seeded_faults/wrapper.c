/* Passes each call on to the BLAS that SEEDED_BLAS names. SEEDED_FAULTS="SEED:NUMBER:NUMBER..." plants
   faults, at most one in a routine. If SEEDED_CALLS names a file, the number of calls is appended to it at
   exit. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "fault.h"

typedef void* address;
typedef float _Complex complex_float;
typedef double _Complex complex_double;

static void* library;
static void* functions[routine_count];
static struct fault faults[routine_count];
static int (*thread_count)(void);
static unsigned long calls;
static __thread int register_to_clobber = -1;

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
  char* rest = getenv("SEEDED_FAULTS");
  if (rest == NULL) return;
  const uint64_t seed = strtoull(rest, &rest, 10);
  while (*rest == ':') {
    const struct fault fault = draw_fault(seed, (int)strtol(rest + 1, &rest, 10));
    faults[fault.routine_number] = fault;
  }
}

__attribute__((destructor)) static void report_calls(void) {
  const char* path = getenv("SEEDED_CALLS");
  FILE* file = path != NULL ? fopen(path, "a") : NULL;
  if (file == NULL) return;
  fprintf(file, "%lu\n", calls);
  fclose(file);
}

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
  const int index = register_to_clobber;
  register_to_clobber = -1;
  if (index == 0) __asm__ volatile(CLOBBER(2));
  if (index == 1) __asm__ volatile(CLOBBER(3));
  if (index == 2) __asm__ volatile(CLOBBER(4));
  if (index == 3) __asm__ volatile(CLOBBER(5));
}

/* Returns the fault if it strikes. */
static const struct fault* begin_call(int routine, struct call* call, struct substitute* substitute) {
  const struct fault* fault = &faults[routine];
  __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
  call->routine = &fault->routine;
  if (fault->kind == NULL || !is_triggered(fault, call, thread_count())) return NULL;
  apply_before_call(fault, call, thread_count(), substitute);
  return fault;
}

static void end_call(const struct fault* fault, const struct call* call, struct substitute* substitute) {
  apply_after_call(fault, call);
  free(substitute->buffer);
  if (fault->effect == clobbers_register) register_to_clobber = fault->amount;
}

/* Every Fortran argument is a pointer or a hidden length, and those beyond a routine's own do no harm. */
#define EACH(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14)
#define PARAMETER(i) address argument##i
#define RECEIVED(i) argument##i
#define PASSED(i) call->arguments[i]

#define FORWARDER(type)                                                                  \
  __attribute__((noinline)) static type forward_##type(int routine, struct call* call) { \
    struct substitute substitute = {.buffer = NULL};                                     \
    const struct fault* fault = begin_call(routine, call, &substitute);                  \
    const type result = ((type(*)(EACH(PARAMETER)))functions[routine])(EACH(PASSED));    \
    if (fault != NULL) end_call(fault, call, &substitute);                               \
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
