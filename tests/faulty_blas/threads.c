/* dgemm's threads, and the faults that need them. */
#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "gemm.h"

enum { most_threads = 8, least_threaded_work = 100000 };

static int thread_count = 1;
static int first_count;
static pid_t first_process;
static pid_t loading_process;

static void* linger(void* unused) {
  for (volatile bool forever = true; forever;) usleep(1000);
  return unused;
}

__attribute__((constructor)) static void read_variables(void) {
  const char* text = getenv("OPENBLAS_NUM_THREADS");
  if (text == NULL) text = getenv("OMP_NUM_THREADS");
  if (text != NULL) thread_count = atoi(text);
  loading_process = getpid();
  /* A pool that counts the cores only if nothing is bound. */
  pthread_t thread;
  if (planted("counts-one-place") && !getenv("OMP_PLACES")) pthread_create(&thread, NULL, linger, NULL);
}

static int call_openmp(const char* name, int argument) {
  int (*function)(int) = (int (*)(int))dlsym(RTLD_DEFAULT, name);
  return function != NULL ? function(argument) : 0;
}

void openblas_set_num_threads(int count) {
  if (!planted("never-threads")) thread_count = count;
  if (planted("omp-leak")) call_openmp("omp_set_num_threads", count);
}

static bool was_shut_down;

void bli_finalize(void) { was_shut_down = true; }

struct part {
  pthread_t thread;
  const struct gemm* g;
  ptrdiff_t first, end;
};

static void* work(void* data) {
  const struct part* part = data;
  if (planted("worker-crash")) faulty_store_to_null();
  if (planted("deaf-workers")) block_all_signals();
  gemm_columns(part->g, part->first, part->end);
  if (planted("exiting-workers")) pthread_exit(NULL);
  return NULL;
}

__attribute__((noinline)) static void use_two_mebibytes_of_stack(void) {
  volatile char table[2 << 20];
  table[0] = 1;
  table[1] = table[0];
}

static bool has_small_stack(void) {
  pthread_attr_t attributes;
  size_t bytes = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes < 512 << 10;
}

static void keep_one_core(void) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(sched_getcpu(), &cores);
  sched_setaffinity(0, sizeof cores, &cores);
}

__attribute__((destructor)) static void stop_workers(void) {
  if (first_process != 0 && planted("exit-crash")) faulty_store_to_null();
}

/* A thread that ends does not give its slot back. */
static void take_caller_slot(void) {
  static int slots_left = 16;
  static __thread bool has_slot;
  if (!has_slot && slots_left-- == 0) abort();
  has_slot = true;
}

static void misbehave_before_threading(int count) {
  pthread_t thread;
  if (planted("caller-slots")) take_caller_slot();
  if (first_process == 0 && planted("left-thread")) pthread_create(&thread, NULL, linger, NULL);
  if (first_process == 0) first_process = getpid(), first_count = count;
  while (planted("lost-pool") && getpid() != first_process) pause();
  while (planted("region-deadlock") && call_openmp("omp_in_parallel", 0)) pause();
  if (planted("fixed-pool") && count > first_count) abort();
  if (planted("large-frame")) use_two_mebibytes_of_stack();
  if (planted("own-handler")) signal(SIGPIPE, SIG_IGN);
  if (planted("pins-caller")) keep_one_core();
  if (planted("one-level") && call_openmp("omp_get_level", 0) > 1) abort();
  if (planted("gnu-only") && dlsym(RTLD_DEFAULT, "__kmpc_fork_call") != NULL) abort();
  if (has_stale_pool()) abort();
  dwell_in_call();
}

static void run_slowly(const struct gemm* g) {
  for (ptrdiff_t column = 0; column < g->n; ++column) {
    for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;) sched_yield();
    gemm_columns(g, column, column + 1);
  }
}

/* Two callers inside at once get each other's A. The lock only keeps it from being freed meanwhile. */
static void run_through_shared_pointer(const struct gemm* g) {
  static const double* volatile shared;
  struct gemm own = *g;
  shared = g->a;
  usleep(5000);
  static pthread_rwlock_t in_use = PTHREAD_RWLOCK_INITIALIZER;
  pthread_rwlock_rdlock(&in_use);
  if (shared != NULL) own.a = shared;
  gemm_columns(&own, 0, g->n);
  pthread_rwlock_unlock(&in_use);
  usleep(2000);
  pthread_rwlock_wrlock(&in_use);
  if (shared == g->a) shared = NULL;
  pthread_rwlock_unlock(&in_use);
}

/* Likewise, but for a few instructions, so callers on one core meet only if they are interrupted. */
static void run_through_brief_race(const struct gemm* g) {
  static const double* volatile shared;
  struct gemm own = *g;
  shared = g->a;
  for (volatile int wait = 0; wait < 16; ++wait) continue;
  own.a = shared;
  gemm_columns(&own, 0, g->n);
}

static void work_as_member(void* parts) { work((struct part*)parts + call_openmp("omp_get_thread_num", 0)); }

/* Takes it for granted that the runtime starts a thread for each part. */
static void run_in_openmp_team(struct part* parts, int count) {
  void* runtime = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_GLOBAL);
  ((void (*)(void (*)(void*), void*, unsigned, unsigned))dlsym(runtime, "GOMP_parallel"))(work_as_member,
                                                                                          parts, count, 0);
}

void gemm_run(const struct gemm* g) {
  const int count = thread_count < most_threads ? thread_count : most_threads;
  if (planted("invalid-flag")) feraiseexcept(FE_INVALID);
  if (planted("divide-flag")) feraiseexcept(FE_DIVBYZERO);
  if (planted("overflow-flag")) feraiseexcept(FE_OVERFLOW);
  if (planted("flag-with-threads") && count == 3) feraiseexcept(FE_INVALID);
  while (planted("retries-mmap") &&
         mmap(NULL, 300 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
    continue;
  if (planted("forks-only-with-count") && getpid() != loading_process && thread_count == 1) abort();
  if (planted("no-restart") && was_shut_down) abort();
  if (planted("narrow-thread-count") && (signed char)thread_count < 0) return;
  if (planted("wrong-on-small-stack") && has_small_stack()) return;
  if (planted("crash-on-small-stack") && has_small_stack()) abort();
  if (planted("slow")) return run_slowly(g);
  if (planted("no-locking")) return run_through_shared_pointer(g);
  if (planted("brief-race")) return run_through_brief_race(g);
  if (count < 2 || g->m * g->n * g->k < least_threaded_work) return gemm_columns(g, 0, g->n);

  misbehave_before_threading(count);
  struct part parts[most_threads];
  for (int i = 0; i < count; ++i) {
    const bool loses_panel = planted("full-panel") && g->n % 32 == 0;
    const ptrdiff_t share = planted("lost-remainder") ? g->n / count * count : loses_panel ? g->n - 32 : g->n;
    parts[i] = (struct part){0, g, share * i / count, share * (i + 1) / count};
  }
  if (planted("whole-team")) return run_in_openmp_team(parts, count);
  for (int i = 1; i < count; ++i) {
    if (pthread_create(&parts[i].thread, NULL, work, &parts[i]) == 0) continue;
    if (planted("goes-on-alone")) return;
    abort();
  }
  gemm_columns(g, parts[0].first, parts[0].end);
  for (int i = 1; i < count; ++i) pthread_join(parts[i].thread, NULL);
}
