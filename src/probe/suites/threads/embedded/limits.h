// Loads a library in a process that is short of something, and multiplies two matrices. This is both C and
// C++.
#pragma once

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum limit { NO_LIMIT, ADDRESS_SPACE, DATA_SEGMENT, NO_THREADS, ONE_CPU };

/* How the product ends. Otherwise it gives the number of threads that the process then has. */
enum { CANNOT_LIMIT = -3, NOT_LOADED, WRONG_PRODUCT };

/* To so many MiB more than the process has. */
static inline int limit_memory(int resource, long mib) {
  long pages[6] = {0};
  FILE* sizes = fopen("/proc/self/statm", "r");
  if (sizes == NULL) return -1;
  const int found =
      fscanf(sizes, "%ld %ld %ld %ld %ld %ld", pages, pages + 1, pages + 2, pages + 3, pages + 4, pages + 5);
  fclose(sizes);
  const rlim_t bytes = (rlim_t)(pages[resource == RLIMIT_AS ? 0 : 5] * sysconf(_SC_PAGESIZE) + (mib << 20));
  const struct rlimit limit = {bytes, bytes};
  return found == 6 ? setrlimit(resource, &limit) : -1;
}

/* As `ulimit -u` or a control group would, but for root too. */
static inline int refuse_threads(void) {
  enum { CLONE3 = 435 };
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 2, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CLONE3, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EAGAIN)};
  struct sock_fprog program = {sizeof rules / sizeof *rules, rules};
  return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) ||
         prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &program);
}

static inline int keep_one_cpu(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  return sched_setaffinity(0, sizeof one, &one);
}

static inline int threads_in_process(void) {
  int entries = 0;
  DIR* tasks = opendir("/proc/self/task");
  while (tasks != NULL && readdir(tasks) != NULL) entries++;
  if (tasks != NULL) closedir(tasks);
  return entries > 2 ? entries - 2 : 1;
}

static inline int multiply_within(int limit, long mib, const char* path, const char* dgemm) {
  enum { ORDER = 300 };
  static double a[ORDER * ORDER], c[ORDER * ORDER];
  const int64_t n = ORDER; /* it reads the same at either width */
  const double one = 1, zero = 0;
  if (limit == ADDRESS_SPACE  ? limit_memory(RLIMIT_AS, mib)
      : limit == DATA_SEGMENT ? limit_memory(RLIMIT_DATA, mib)
      : limit == NO_THREADS   ? refuse_threads()
                              : limit == ONE_CPU && keep_one_cpu())
    return CANNOT_LIMIT;
  void* library = dlopen(path, RTLD_LAZY);
  if (library == NULL) return NOT_LOADED;
  for (int i = 0; i < ORDER * ORDER; i++) a[i] = 1;
  typedef const void* any;
  ((void (*)(any, any, any, any, any, any, any, any, any, any, any, any, any, size_t, size_t))dlsym(
      library, dgemm))("N", "N", &n, &n, &n, &one, a, &n, a, &n, &zero, c, &n, 1, 1);
  for (int i = 0; i < ORDER * ORDER; i++) {
    if (c[i] != ORDER) return WRONG_PRODUCT;
  }
  return threads_in_process();
}
