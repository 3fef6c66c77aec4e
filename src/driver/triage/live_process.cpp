#include "driver/triage/live_process.h"

#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <future>

#include "driver/launch/process_table.h"
#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "driver/triage/ranks.h"
#include "driver/triage/sampling.h"

namespace numport {
namespace {

constexpr int kLooksForStop = 2000;
constexpr int kMicrosecondsBetweenLooks = 250;

// Returns an errno, or 0. The thread gets no signal, so nothing is left behind even if numport is killed.
int look_while_stopped(pid_t thread, const std::function<void()>& look) {
  if (ptrace(PTRACE_SEIZE, thread, 0, 0) != 0) return errno;
  ptrace(PTRACE_INTERRUPT, thread, 0, 0);
  for (int looks = 0; looks < kLooksForStop; ++looks) {
    int status = 0;
    if (waitpid(thread, &status, __WALL | WNOHANG) != 0) {
      if (WIFSTOPPED(status)) look();
      // A signal that arrived meanwhile is passed on.
      ptrace(PTRACE_DETACH, thread, 0, status >> 16 == 0 ? WSTOPSIG(status) : 0);
      break;
    }
    usleep(kMicrosecondsBetweenLooks);
  }
  return 0;
}

}  // namespace

Trace trace_of_process(pid_t process, double seconds) {
  files_of_process(process);
  if (read_activity({process}).is_suspended)
    throw Error("process " + std::to_string(process) + " is suspended, or held by a debugger");
  Trace trace;
  int refusal = 0;
  ThreadControl control;
  // A thread that waits for a disk stops only later. The kernel lets it go when its tracer's thread ends.
  control.while_stopped = [&](pid_t thread, const std::function<void()>& look) {
    const int error = std::async(std::launch::async, look_while_stopped, thread, look).get();
    if (error != 0 && error != ESRCH) refusal = error;
  };
  control.wait = [](double time) {
    for (int step = 0; step < time * 100 && !is_interrupted(); ++step) usleep(10000);
  };
  sample_processes(processes_around(process), seconds, control, trace);
  if (is_interrupted()) throw Error("interrupted");
  if (files_if_alive(process).program.empty())
    throw Error("process " + std::to_string(process) + " ended while it was watched");
  if (trace.threads.empty() && refusal != 0)
    throw Error("cannot look at process " + std::to_string(process) + ": " + strerror(refusal) +
                "; ptrace needs the same user, no other debugger, and kernel.yama.ptrace_scope = 0 or root");
  trace.seconds = seconds;
  if (trace.is_working) trace.end = Trace::End::passed;
  return trace;
}

}  // namespace numport
