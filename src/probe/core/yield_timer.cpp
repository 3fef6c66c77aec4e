#include "probe/core/yield_timer.h"

#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <cerrno>

namespace numport {
namespace {

constexpr long kSpinNanoseconds = 60000;
constexpr int kYieldSignal = SIGVTALRM;

thread_local int running_timer = -1;
thread_local bool restarts_at_once = false;
thread_local volatile sig_atomic_t has_expired = 0;

// A one-shot timer lets the thread spin for the full interval, however long a signal takes.
void set_timer() {
  const itimerspec once = {{0, 0}, {0, kSpinNanoseconds}};
  has_expired = 0;
  syscall(SYS_timer_settime, running_timer, 0, &once, nullptr);
}

void yield(int) {
  const int error = errno;
  sched_yield();
  has_expired = 1;
  if (running_timer >= 0 && restarts_at_once) set_timer();
  errno = error;
}

}  // namespace

// System calls, since older C libraries keep the functions in librt.
YieldTimer::YieldTimer(bool needed, Restart restart) {
  if (!needed) return;
  // Other signals are blocked in the handler, so that the stack of a hung thread shows the library and not
  // this.
  struct sigaction action;
  action.sa_handler = yield;
  action.sa_flags = SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(kYieldSignal, &action, nullptr);
  sigevent event = sigevent();
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kYieldSignal;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer_) != 0) return;
  running_timer = timer_;
  restarts_at_once = restart == Restart::at_once;
  set_timer();
}

YieldTimer::~YieldTimer() {
  if (timer_ < 0) return;
  running_timer = -1;
  syscall(SYS_timer_delete, timer_);
}

void YieldTimer::restart_if_expired() const {
  if (timer_ >= 0 && has_expired != 0) set_timer();
}

}  // namespace numport
