#include "driver/triage/tracer.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>

#include "driver/launch/process_table.h"
#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "driver/triage/child.h"
#include "driver/triage/unwind.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kHandlerSeconds = 2;  // that a program's own handler may take to end the process
constexpr double kStoppingSeconds = 2;
constexpr double kDyingSeconds = 5;
constexpr size_t kMostStacks = 64;

bool is_fatal(int number) {
  return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE || number == SIGABRT ||
         number == SIGTRAP || number == SIGSYS;
}

pid_t process_of(pid_t thread) {
  const std::string status = read_if_present(printed("/proc/%d/status", thread));
  const size_t at = status.find("\nTgid:");
  return at == std::string::npos ? thread : atoi(status.c_str() + at + 6);
}

ProcessFiles files_if_alive(pid_t thread) {
  try {
    return files_of_process(thread);
  } catch (const Error&) {
    return {};
  }
}

class Tracer {
 public:
  explicit Tracer(const Launch& launch) : child_(launch), threads_{child_.pid()} {
    const long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                         PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL;
    if (ptrace(PTRACE_SEIZE, child_.pid(), 0, options) != 0) trace_.refusal = strerror(errno);
    child_.release();
  }

  Trace follow(double timeout) {
    const double window = std::min(1.0, timeout / 2);
    if (!serve_until(timeout - window, [&] { return has_ended_; })) {
      const double before = read_activity(processes()).cpu_seconds;
      if (!serve_until(timeout, [&] { return has_ended_; }) && trace_.end == Trace::End::passed) {
        const Activity activity = read_activity(processes());
        trace_.end = activity.cpu_seconds - before > window / 20 || activity.in_io ? Trace::End::busy
                                                                                   : Trace::End::asleep;
        if (!is_interrupted()) look_at_stuck_process();
      }
    }
    if (is_interrupted()) trace_.end = Trace::End::interrupted;
    trace_.seconds = now();
    end_all();
    trace_.output = child_.take_output();
    return trace_;
  }

  int start_error() const { return child_.start_error(); }

 private:
  struct Fault {
    double time;
    Trace trace;
  };

  double now() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  std::vector<pid_t> processes() const {
    std::set<pid_t> all;
    for (const pid_t thread : threads_) all.insert(process_of(thread));
    return {all.begin(), all.end()};
  }

  // Returns whether it is done.
  bool serve_until(double deadline, const std::function<bool()>& is_done) {
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    const timespec pause = {0, 50000000};
    while (!is_done() && now() < deadline && (is_ending_ || !is_interrupted())) {
      int status = 0;
      const pid_t thread = waitpid(-1, &status, __WALL | WNOHANG);
      if (thread > 0)
        WIFSTOPPED(status) ? on_stop(thread, WSTOPSIG(status), status >> 16) : on_end(thread, status);
      if (thread <= 0) sigtimedwait(&child_signal, nullptr, &pause);
      if (thread <= 0 && !trace_.refusal.empty() && !has_ended_) note_files(child_.pid());
    }
    return is_done();
  }

  void on_stop(pid_t thread, int number, int event) {
    threads_.insert(thread);
    unsigned long other = 0;
    ptrace(PTRACE_GETEVENTMSG, thread, 0, &other);
    if (event == PTRACE_EVENT_EXEC && static_cast<pid_t>(other) != thread)
      threads_.erase(static_cast<pid_t>(other));
    if (is_ending_) kill(thread, SIGKILL);
    if (event == PTRACE_EVENT_STOP && held_.count(thread) > 0 && !is_ending_)
      return void(held_[thread] = true);
    if (event == PTRACE_EVENT_EXIT && !is_ending_ && process_of(thread) == thread) note_files(thread);
    if (event == 0 && is_fatal(number) && !is_ending_) note_fault(thread, number);
    const bool is_job_stop = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    ptrace(is_job_stop ? PTRACE_LISTEN : PTRACE_CONT, thread, 0, event == 0 ? number : 0);
  }

  void note_files(pid_t process) {
    ProcessFiles files = files_if_alive(process);
    const bool has_more =
        trace_.files.program.empty() || files.libraries.size() > trace_.files.libraries.size();
    if (trace_.end != Trace::End::crashed && !files.program.empty() && has_more)
      trace_.files = std::move(files);
  }

  // A program may survive such a signal, as Java does. If its handler raises another, the first is the cause.
  void note_fault(pid_t thread, int number) {
    const pid_t process = process_of(thread);
    if (faults_.count(process) > 0 && now() - faults_[process].time < kHandlerSeconds) return;
    siginfo_t info = {};
    ptrace(PTRACE_GETSIGINFO, thread, 0, &info);
    Trace own;
    own.end = Trace::End::crashed;
    own.code = number;
    own.address = info.si_code > 0 ? reinterpret_cast<uintptr_t>(info.si_addr) : 0;
    own.stacks = stacks_of(process, {thread});
    own.files = files_if_alive(thread);
    faults_[process] = {now(), std::move(own)};
  }

  void on_end(pid_t thread, int status) {
    threads_.erase(thread);
    held_.erase(thread);
    const auto fault = faults_.find(thread);
    const bool was_fault =
        fault != faults_.end() &&
        (WIFSIGNALED(status) ? is_fatal(WTERMSIG(status))
                             : WEXITSTATUS(status) != 0 && now() - fault->second.time < kHandlerSeconds);
    if (was_fault && trace_.end == Trace::End::passed && !is_ending_) trace_ = fault->second.trace;
    faults_.erase(thread);
    has_ended_ |= thread == child_.pid();
    if (thread != child_.pid() || status == 0 || trace_.end != Trace::End::passed || is_ending_) return;
    trace_.end = WIFSIGNALED(status) ? Trace::End::crashed : Trace::End::exited;
    trace_.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  }

  // Shells and launchers only wait. The work is in a process that has started none, and has loaded most.
  void look_at_stuck_process() {
    pid_t chosen = child_.pid();
    trace_.files = {};
    for (const pid_t process : processes()) {
      ProcessFiles files = files_if_alive(process);
      if (files.program.empty() || family_of(process).size() > 1 ||
          files.libraries.size() < trace_.files.libraries.size())
        continue;
      chosen = process;
      trace_.files = std::move(files);
    }
    for (const pid_t thread : threads_of(chosen)) {
      if (held_.size() < kMostStacks && ptrace(PTRACE_INTERRUPT, thread, 0, 0) == 0) held_[thread] = false;
    }
    serve_until(now() + kStoppingSeconds, [&] {
      return std::all_of(held_.begin(), held_.end(), [](const auto& entry) { return entry.second; });
    });
    std::vector<pid_t> stopped;
    for (const auto& [thread, has_stopped] : held_) {
      if (has_stopped) stopped.push_back(thread);
    }
    trace_.stacks = stacks_of(chosen, stopped);
  }

  // Until it is reaped, a traced thread keeps its id.
  void end_all() {
    is_ending_ = true;
    if (!trace_.refusal.empty() && !has_ended_) kill_family(child_.pid());
    for (const pid_t thread : threads_) kill(thread, SIGKILL);
    serve_until(now() + kDyingSeconds, [&] { return threads_.empty(); });
  }

  Child child_;
  const Clock::time_point start_ = Clock::now();
  std::set<pid_t> threads_;
  std::map<pid_t, bool> held_;  // asked to stop, and whether it has
  std::map<pid_t, Fault> faults_;
  Trace trace_;
  bool has_ended_ = false;
  bool is_ending_ = false;
};

}  // namespace

Trace trace(const Launch& launch, double timeout) {
  sigset_t child_signal;
  sigset_t before;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  pthread_sigmask(SIG_BLOCK, &child_signal, &before);
  Tracer tracer(launch);
  Trace result = tracer.follow(timeout);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (const int error = tracer.start_error())
    throw Error("cannot start " + launch.command.words[0] + ": " + strerror(error));
  return result;
}

}  // namespace numport
