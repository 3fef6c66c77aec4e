// OpenMP's constructs, with exact answers. This is both C and C++, and needs no <omp.h>. Each function
// returns what is wrong, or null.
#pragma once

#include <dlfcn.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>

/* A name that the linker has not seen would be bound to its oldest version. */
#define OMP(type, name) ((type)dlsym(RTLD_DEFAULT, #name))
typedef int (*omp_query)(void);
typedef void (*omp_on_lock)(void*);

/* Lets another thread in between the read and the write, even on one CPU. */
static inline void add_slowly(volatile long* total, long amount) {
  const long before = *total;
  if (amount % 16 == 0) sched_yield();
  *total = before + amount;
}

static inline const char* test_reductions(int threads, long n) {
  long sum = 0, least = n, most = -1;
  uint64_t product = 1, bits = 0, right_product = 1, right_bits = 0;
  double halves = 0;
  int all = 1, any = 0;
#pragma omp parallel for num_threads(threads) reduction(+ : sum, halves) reduction(min : least) reduction(max : most) reduction(* : product) reduction(^ : bits) reduction(&& : all) reduction(|| : any)
  for (long i = 0; i < n; i++) {
    sum += i, halves += (double)i / 2, product *= (uint64_t)(2 * i + 1), bits ^= (uint64_t)(i * i);
    least = i < least ? i : least, most = i > most ? i : most;
    all = all && i != n - 1, any = any || i == n / 2;
  }
  for (long i = 0; i < n; i++) right_product *= (uint64_t)(2 * i + 1), right_bits ^= (uint64_t)(i * i);
  if (sum != n * (n - 1) / 2 || halves * 2 != (double)sum) return "a sum is wrong";
  if (least != 0 || most != n - 1) return "a minimum or maximum is wrong";
  return product != right_product || bits != right_bits || all || !any
             ? "a product or a logical reduction is wrong"
             : NULL;
}

/* A long double mostly takes the runtime's lock. On POWER it takes a loop that never ends under QEMU 7.2. */
#ifdef __powerpc64__
typedef double widest_real;
#else
typedef long double widest_real;
#endif

static inline const char* test_atomics(int threads, long n) {
  long count = 0, ticket_sum = 0;
  double real = 0;
  widest_real wide = 0;
  unsigned char bytes[2] = {0, 0};
#pragma omp parallel for num_threads(threads) reduction(+ : ticket_sum)
  for (long i = 0; i < n; i++) {
    long ticket;
#pragma omp atomic capture
    ticket = count++;
#pragma omp atomic
    real += 0.5;
#pragma omp atomic
    wide += 2;
#pragma omp atomic
    bytes[i % 2]++;
    ticket_sum += ticket;
  }
  if (count != n || ticket_sum != n * (n - 1) / 2) return "atomic capture gives a value twice";
  if (real * 2 != (double)n || wide != 2 * (long double)n) return "an atomic sum of reals loses a term";
  return bytes[0] != (unsigned char)((n + 1) / 2) || bytes[1] != (unsigned char)(n / 2)
             ? "an atomic update changes the byte beside it"
             : NULL;
}

static inline const char* test_locks(int threads, long n) {
  long totals[4] = {0, 0, 0, 0}, locks[2][8];
  const omp_on_lock take = OMP(omp_on_lock, omp_set_lock), give = OMP(omp_on_lock, omp_unset_lock);
  const omp_on_lock nest = OMP(omp_on_lock, omp_set_nest_lock),
                    unnest = OMP(omp_on_lock, omp_unset_nest_lock);
  OMP(omp_on_lock, omp_init_lock)(locks[0]);
  OMP(omp_on_lock, omp_init_nest_lock)(locks[1]);
#pragma omp parallel for num_threads(threads)
  for (long i = 0; i < n; i++) {
#pragma omp critical
    add_slowly(&totals[0], i);
#pragma omp critical(named)
    add_slowly(&totals[1], i);
    take(locks[0]), add_slowly(&totals[2], i), give(locks[0]);
    nest(locks[1]), nest(locks[1]), unnest(locks[1]), add_slowly(&totals[3], i), unnest(locks[1]);
  }
  OMP(omp_on_lock, omp_destroy_lock)(locks[0]);
  OMP(omp_on_lock, omp_destroy_nest_lock)(locks[1]);
  if (totals[0] != n * (n - 1) / 2 || totals[1] != n * (n - 1) / 2)
    return "two threads are in a critical section";
  return totals[2] != totals[0] || totals[3] != totals[0] ? "two threads hold a lock" : NULL;
}

static inline const char* test_schedules(int threads, long n) {
  enum { LOOPS = 6 };
  int* visits = (int*)calloc((size_t)n, sizeof(int));
  long last = -1, next = 0, out_of_order = 0, singles = 0, sections = 0, missed = 0;
#pragma omp parallel num_threads(threads)
  {
#pragma omp for schedule(static) firstprivate(last) lastprivate(last)
    for (long i = 0; i < n; i++) visits[i]++, last = i;
#pragma omp for schedule(static, 3)
    for (long i = n - 1; i >= 0; i--) visits[i]++;
#pragma omp for schedule(dynamic, 5)
    for (long i = 0; i < 3 * n; i += 3) visits[i / 3]++;
#pragma omp for schedule(guided, 2)
    for (unsigned long long i = UINT64_MAX - (uint64_t)n; i < UINT64_MAX; i++) visits[UINT64_MAX - 1 - i]++;
#pragma omp for schedule(runtime) collapse(2)
    for (long i = 0; i < (n + 3) / 4; i++) {
      for (long j = 0; j < 4; j++) {
        if (4 * i + j < n) visits[4 * i + j]++;
      }
    }
#pragma omp for schedule(dynamic) ordered
    for (long i = 0; i < n; i++) {
      visits[i]++;
#pragma omp ordered
      out_of_order += i != next++;
    }
#pragma omp single
    __sync_fetch_and_add(&singles, 1);
#pragma omp sections
    {
#pragma omp section
      __sync_fetch_and_add(&sections, 1);
#pragma omp section
      __sync_fetch_and_add(&sections, 10);
    }
  }
  for (long i = 0; i < n; i++) missed += visits[i] != LOOPS;
  free(visits);
  if (missed != 0) return "an iteration does not run exactly once";
  if (last != n - 1 || out_of_order != 0) return "lastprivate or ordered does not keep the order of a loop";
  return singles != 1 || sections != 11 ? "a single or a section does not run exactly once" : NULL;
}

static inline long sum_by_tasks(long first, long end) {
  long left = 0, right = 0;
  if (end - first == 1) return first;
#pragma omp task shared(left)
  left = sum_by_tasks(first, (first + end) / 2);
#pragma omp task shared(right) if (end - first > 4) final(end - first < 16)
  right = sum_by_tasks((first + end) / 2, end);
#pragma omp taskwait
  return left + right;
}

static inline const char* test_tasks(int threads, long n) {
  long sum = 0, loose = 0;
#pragma omp parallel num_threads(threads)
#pragma omp single
  {
    sum = sum_by_tasks(0, n);
    for (long i = 0; i < n; i++) {
#pragma omp task firstprivate(i)
      __sync_fetch_and_add(&loose, i);
    }
  }
  return sum != n * (n - 1) / 2 ? "taskwait returns before its tasks have ended"
         : loose != sum         ? "a task does not run exactly once"
                                : NULL;
}

static inline long sum_untied(long first, long end) {
  long left = 0, right = 0;
  if (end - first == 1) return first;
#pragma omp task shared(left) untied
  left = sum_untied(first, (first + end) / 2);
#pragma omp task shared(right) if (end - first > 4)
  right = sum_untied((first + end) / 2, end);
#pragma omp taskwait
  return left + right;
}

static inline const char* test_untied(int threads, long n) {
  long sum = 0;
#pragma omp parallel num_threads(threads)
#pragma omp single
  sum = sum_untied(0, n);
  return sum != n * (n - 1) / 2 ? "taskwait returns before an untied task has ended" : NULL;
}

static long of_thread;
#pragma omp threadprivate(of_thread)

static inline const char* test_threadprivate(int threads, long n) {
  const omp_query number = OMP(omp_query, omp_get_thread_num);
  int not_copied = 0, not_kept = 0;
  OMP(void (*)(int), omp_set_dynamic)(0);
  of_thread = n;
#pragma omp parallel num_threads(threads) copyin(of_thread) reduction(+ : not_copied)
  {
    long chosen = 0;
    not_copied += of_thread != n;
    of_thread = 100 + number();
#pragma omp single copyprivate(chosen)
    chosen = n;
    not_copied += chosen != n;
  }
#pragma omp parallel num_threads(threads) reduction(+ : not_kept)
  not_kept += of_thread != 100 + number();
  return not_copied ? "copyin or copyprivate does not reach a thread"
         : not_kept ? "a thread's own value is lost between regions"
                    : NULL;
}
