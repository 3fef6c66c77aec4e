#include "driver/support/interrupt.h"

#include <atomic>
#include <csignal>

namespace numport {
namespace {

std::atomic<bool> interrupted(false);

}  // namespace

void catch_interrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under nohup a hang-up stays ignored.
  if (signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  // A closed pipe or a file-size limit must not cost the reports or the exit code.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  signal(SIGCHLD, SIG_DFL);
}

bool is_interrupted() { return interrupted; }

}  // namespace numport
