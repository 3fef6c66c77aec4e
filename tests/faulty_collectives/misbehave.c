#include <signal.h>
#include <unistd.h>

#include "faulty.h"

void misbehave(void) {
  while (is_planted("stuck-rank")) pause();
  if (is_planted("dead-rank")) raise(SIGKILL);
  if (is_planted("crashing-rank")) raise(SIGSEGV);
  if (is_planted("exiting-rank")) _exit(0);
}
