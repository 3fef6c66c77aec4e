/* What the library knows of forks, and the faults that follow from one. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "faulty.h"

static volatile bool forked, in_child;
static volatile int forks;
static pthread_mutex_t call_lock = PTHREAD_MUTEX_INITIALIZER;

static void note_in_parent(void) { forked = true, ++forks; }
static void note_in_child(void) { in_child = true; }

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(NULL, note_in_parent, note_in_child);
}

bool has_stale_pool(void) {
  return (planted("stale-in-parent") && forked) || (planted("stale-in-child") && in_child);
}

/* The pause makes a fork during the call all but certain. */
void dwell_in_call(void) {
  if (planted("fork-stops-workers")) {
    const int before = forks;
    usleep(20000);
    if (forks != before) abort();
  }
  if (planted("lock-held-at-fork")) {
    if (pthread_mutex_trylock(&call_lock) != 0) abort();
    usleep(20000);
    pthread_mutex_unlock(&call_lock);
  }
}
