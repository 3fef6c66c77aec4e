/* What the library knows of forks, and the faults that follow from one. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "faulty.h"

static volatile bool forked, in_child, has_dwelt, dwelling;
static volatile int forks;
static pthread_mutex_t call_lock = PTHREAD_MUTEX_INITIALIZER;

/* On a busy machine, all the forks could otherwise fall between two calls. */
static void wait_for_a_call(void) {
  for (int look = 0; has_dwelt && !dwelling && look < 500; ++look) usleep(1000);
}

static void dwell(void) {
  has_dwelt = dwelling = true;
  usleep(20000);
  dwelling = false;
}

static void note_in_parent(void) { forked = true, ++forks; }
static void note_in_child(void) { in_child = true; }

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(wait_for_a_call, note_in_parent, note_in_child);
}

bool has_stale_pool(void) {
  return (planted("stale-in-parent") && forked) || (planted("stale-in-child") && in_child);
}

/* The pause makes a fork during the call all but certain. */
void dwell_in_call(void) {
  if (planted("fork-stops-workers")) {
    const int before = forks;
    dwell();
    if (forks != before) abort();
  }
  if (planted("lock-held-at-fork")) {
    if (pthread_mutex_trylock(&call_lock) != 0) abort();
    dwell();
    pthread_mutex_unlock(&call_lock);
  }
}
