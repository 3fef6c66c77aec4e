#include "probe/core/yield_timer.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdint>

#include "probe/core/allocator.h"

namespace numport {
namespace {

constexpr long kSpinNanoseconds = 60000;
constexpr long kIdleNanoseconds = 8000000;
// A yield that returns sooner has found no other thread waiting for the core.
constexpr long kLoneYieldNanoseconds = 4000;
constexpr int kYieldSignal = SIGVTALRM;

std::atomic<bool> is_team_at_work(false);
thread_local int running_timer = -1;
thread_local YieldTimer::Restart restarts = YieldTimer::Restart::on_request;
thread_local volatile sig_atomic_t has_expired = 0;
thread_local long interval = kSpinNanoseconds;
thread_local int64_t cpu_time_at_start = 0;

int64_t nanoseconds_on(clockid_t clock) {
  timespec time = {0, 0};
  syscall(SYS_clock_gettime, clock, &time);
  return int64_t{time.tv_sec} * 1000000000 + time.tv_nsec;
}

// A one-shot timer lets the thread spin for the full interval, however long a signal takes.
void set_timer() {
  const itimerspec once = {{0, 0}, {0, interval}};
  has_expired = 0;
  syscall(SYS_timer_settime, running_timer, 0, &once, nullptr);
  if (restarts == YieldTimer::Restart::as_needed) cpu_time_at_start = nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
}

// A thread that sleeps, or that has its core to itself, is disturbed less and less often.
void yield_and_adapt() {
  const bool has_slept = nanoseconds_on(CLOCK_THREAD_CPUTIME_ID) - cpu_time_at_start < kSpinNanoseconds / 2;
  const int64_t start = nanoseconds_on(CLOCK_MONOTONIC);
  if (!has_slept) sched_yield();
  const bool is_alone = nanoseconds_on(CLOCK_MONOTONIC) - start < kLoneYieldNanoseconds;
  interval = has_slept || is_alone ? std::min(2 * interval, kIdleNanoseconds) : kSpinNanoseconds;
}

void yield(int) {
  const int error = errno;
  if (restarts == YieldTimer::Restart::as_needed) {
    yield_and_adapt();
  } else {
    sched_yield();
  }
  has_expired = 1;
  if (running_timer >= 0 && restarts != YieldTimer::Restart::on_request) set_timer();
  errno = error;
}

struct ThreadStart {
  void* (*function)(void*);
  void* argument;
};

__attribute__((noinline)) void yield_until_thread_ends() {
  static thread_local const YieldTimer timer(true, YieldTimer::Restart::as_needed);
}

// This frame must have nothing to destroy. pthread_exit() unwinds it with the system's libgcc, and the
// probe's own copy of that would abort.
void* run_yielding(void* state) {
  const ThreadStart start = *static_cast<ThreadStart*>(state);
  __libc_free(state);
  yield_until_thread_ends();
  return start.function(start.argument);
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
  restarts = restart;
  interval = kSpinNanoseconds;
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

YieldingTeam::YieldingTeam(bool needed) : is_needed_(needed), own_(needed, YieldTimer::Restart::as_needed) {
  if (needed) is_team_at_work = true;
}

YieldingTeam::~YieldingTeam() {
  if (is_needed_) is_team_at_work = false;
}

}  // namespace numport

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                              void* argument) noexcept {
  using Create = int (*)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);
  static const auto create = reinterpret_cast<Create>(dlsym(RTLD_NEXT, "pthread_create"));
  if (!numport::is_team_at_work) return create(thread, attributes, function, argument);
  // malloc would take it for a buffer of the library's, and watch it.
  auto* start = static_cast<numport::ThreadStart*>(__libc_malloc(sizeof(numport::ThreadStart)));
  if (start == nullptr) return EAGAIN;
  *start = {function, argument};
  const int error = create(thread, attributes, numport::run_yielding, start);
  if (error != 0) __libc_free(start);
  return error;
}
