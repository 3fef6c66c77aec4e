// Implements pin_thread().
#include "prelude.c"

/* Callers overlap for certain only on different CPUs. */
static void pin(int member) {
  cpu_set_t cpus;
  if (pthread_getaffinity_np(pthread_self(), sizeof cpus, &cpus)) return;
  const int own = member % CPU_COUNT(&cpus);
  for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++)
    if (CPU_ISSET(cpu, &cpus) && seen++ != own) CPU_CLR(cpu, &cpus);
  pthread_setaffinity_np(pthread_self(), sizeof cpus, &cpus);
}
