/* FAULT lists what is wrong where, as in "wrong@n2,slow@n3". "slow@any" holds on every host. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline bool is_planted_at(const char* fault, const char* place) {
  char entry[128];
  snprintf(entry, sizeof entry, "%s@%.64s", fault, place);
  const char* list = getenv("FAULT");
  return list != NULL && strstr(list, entry) != NULL;
}

static inline bool is_planted_here(const char* fault) {
  char host[65] = "";
  gethostname(host, sizeof host - 1);
  return is_planted_at(fault, host) || is_planted_at(fault, "any");
}
