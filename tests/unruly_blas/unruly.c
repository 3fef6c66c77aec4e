/* A BLAS whose answers are right, and whose manners FAULT chooses. It notes what it has done in the file
   that UNRULY_LOG names. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/fault.h"

enum { kLifeSeconds = 300, kMiB = 1 << 20, kThreads = 48, kFiles = 100 };

static void note(const char* what, long number) {
  const char* path = getenv("UNRULY_LOG");
  FILE* log = path != NULL ? fopen(path, "a") : NULL;
  if (log == NULL) return;
  fprintf(log, "%s %ld\n", what, number);
  fclose(log);
}

static bool is_first_time(void) {
  const char* path = getenv("UNRULY_LOG");
  return path != NULL && access(path, F_OK) != 0;
}

static void block_signals(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
}

/* An orphan in a session of its own, and a child of that in another. Both keep the output open. */
static void start_daemons(void) {
  const pid_t child = fork();
  if (child != 0) {
    waitpid(child, NULL, 0);
    return;
  }
  block_signals();
  setsid();
  const pid_t daemon = fork();
  if (daemon != 0) {
    /* The library waits for this process, while the daemon may be ended before it has run at all. */
    note("daemon", daemon);
    _exit(0);
  }
  if (fork() == 0) setsid();
  sleep(kLifeSeconds);
  _exit(0);
}

static void close_descriptors(void) {
  for (int file = 0; file < 256; ++file) close(file);
}

static void run_helper(void (*work)(void)) {
  const pid_t child = fork();
  if (child == 0) work();
  waitpid(child, NULL, 0);
}

static void exit_normally(void) { exit(0); }

static void chatter(void) {
  static const char text[kMiB];
  static long printed = 0;
  for (int piece = 0; piece < 8 && printed < 2100; ++piece) {
    if (write(STDOUT_FILENO, text, sizeof text) == sizeof text && ++printed == 2100) note("MiB", printed);
  }
}

/* Each of these is sound unless it is refused, and then says nothing. */
static void take_memory(size_t gibibytes) {
  if (mmap(NULL, gibibytes * 1024 * kMiB, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) ==
      MAP_FAILED)
    abort();
}

static void* idle(void* unused) {
  sleep(kLifeSeconds);
  return unused;
}

static void take_threads(void) {
  pthread_t thread;
  for (int count = 0; count < kThreads; ++count) {
    while (pthread_create(&thread, NULL, idle, NULL) != 0) pause();
  }
}

static void take_files(void) {
  for (int count = 0; count < kFiles; ++count) {
    if (dup(STDIN_FILENO) < 0) exit(1);
  }
}

static void take_stack(void) {
  volatile char frame[kMiB];
  for (int at = kMiB - 1; at >= 0; at -= 1024) frame[at] = 0;
  (void)frame;
}

static void take_file_size(void) {
  FILE* file = tmpfile();
  if (file == NULL || ftruncate(fileno(file), (off_t)4096 * kMiB) != 0) abort();
  fclose(file);
}

static void take_time(void) {
  while (clock() < (clock_t)2 * CLOCKS_PER_SEC) continue;
}

static void die_of_memory(void) {
  note("oom_kill", getpid());
  raise(SIGKILL);
}

__attribute__((constructor)) static void on_load(void) {
  if (is_planted("daemons") || is_planted("daemons-and-wait")) start_daemons();
  if (is_planted("block-signals")) block_signals();
  if (is_planted("ignore-children")) signal(SIGCHLD, SIG_IGN);
  if (is_planted("close-descriptors")) close_descriptors();
  if (is_planted("abort-on-load")) abort();
  if (is_planted("exit-on-load")) exit(0);
  if (is_planted("memory")) take_memory(1);
  if (is_planted("much-memory")) take_memory(10);
  if (is_planted("abort-on-first-load") && is_first_time()) {
    note("aborting", getpid());
    abort();
  }
}

/* Late enough to be within a check, and not while the library is inspected. */
static void in_twentieth_call(void) {
  if (is_planted("crashing-helper")) run_helper(abort);
  if (is_planted("exiting-helper") || is_planted("ignore-children")) run_helper(exit_normally);
  if (is_planted("threads")) take_threads();
  if (is_planted("files")) take_files();
  if (is_planted("stack")) take_stack();
  if (is_planted("file-size")) take_file_size();
  if (is_planted("time")) take_time();
  if (is_planted("out-of-memory")) die_of_memory();
  if (is_planted("daemons-and-wait") || (is_planted("wait-once") && is_first_time())) {
    note("waiting", getpid());
    sleep(kLifeSeconds);
  }
}

static long first_index(long n, long inc) { return inc < 0 ? (1 - n) * inc : 0; }

double ddot_(const int* n, const double* x, const int* incx, const double* y, const int* incy) {
  static int calls = 0;
  if (++calls == 20) in_twentieth_call();
  if (is_planted("chatter")) chatter();
  double sum = 0;
  for (long i = 0; i < *n; ++i)
    sum += x[first_index(*n, *incx) + i * *incx] * y[first_index(*n, *incy) + i * *incy];
  return sum;
}
