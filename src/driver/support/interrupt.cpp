#include "driver/support/interrupt.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

#include "driver/support/deadline.h"

namespace numport {
namespace {

// `timeout` and schedulers send one request as several signals.
constexpr int64_t kMillisecondsOfOneRequest = 2000;

std::atomic<int64_t> interrupted_at(0);

// A driver that is blocked on a pipe never checks the flag, so a second request ends it at once.
void on_interrupt(int) {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  const int64_t now = 1 + int64_t{time.tv_sec} * 1000 + time.tv_nsec / 1000000;
  int64_t first = 0;
  if (!interrupted_at.compare_exchange_strong(first, now) && now - first > kMillisecondsOfOneRequest)
    _exit(2);
}

// Opens /dev/null for any closed standard stream. Otherwise a later file would get its descriptor, and its
// output.
void fill_standard_files() {
  for (const int file : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(file, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

}  // namespace

void catch_interrupts() {
  fill_standard_files();
  struct sigaction action = {};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under nohup a hang-up stays ignored.
  if (signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  // A closed pipe or a file-size limit must not kill the driver before it writes its reports.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  signal(SIGCHLD, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

bool is_interrupted() { return interrupted_at != 0 || Deadline::has_passed(); }

}  // namespace numport
