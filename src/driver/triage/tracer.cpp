#include "driver/triage/tracer.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <utility>

#include "driver/launch/process_table.h"
#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "driver/triage/call_recorder.h"
#include "driver/triage/child.h"
#include "driver/triage/deadlock.h"
#include "driver/triage/ranks.h"
#include "driver/triage/sampling.h"
#include "driver/triage/unwind.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kLingeringSeconds = 2;  // for what the command leaves running
constexpr int kMostQuickLooks = 20;
constexpr double kStoppingSeconds = 0.5;
constexpr double kSamplingSeconds = 2;
constexpr double kLastTrapSeconds = 0.1;
constexpr int kSecondsOfDeadlock = 5;
constexpr double kLeavingSeconds = 5;  // from SIGTERM to SIGKILL
constexpr double kDyingSeconds = 5;

bool is_fatal(int number) {
  return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE || number == SIGABRT ||
         number == SIGTRAP || number == SIGSYS;
}

pid_t process_of(pid_t thread) {
  const auto process = static_cast<pid_t>(status_field(thread, "Tgid", 10));
  return process == 0 ? thread : process;
}

bool is_traced(pid_t thread) { return status_field(thread, "TracerPid", 10) != 0; }

// A signal is blocked while its handler runs.
bool is_in_handler(pid_t thread, int number) {
  return (status_field(thread, "SigBlk", 16) >> (number - 1) & 1) != 0;
}

class Tracer {
 public:
  explicit Tracer(const Launch& launch)
      : child_(launch),
        is_only_run_(launch.is_only_run),
        recorder_(launch.signatures),
        threads_{child_.pid()} {
    const long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                         PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL;
    if (ptrace(PTRACE_SEIZE, child_.pid(), 0, options) != 0) trace_.refusal = strerror(errno);
    child_.release();
  }

  Trace follow(double timeout) {
    timeout > 0 ? wait_at_most(timeout) : wait_unless_deadlocked();
    const bool was_interrupted = is_interrupted() && !has_ended_ && trace_.end != Trace::End::crashed;
    stops_on_interrupt_ = false;
    recorder_.stop();
    if (was_interrupted || (timeout == 0 && !has_ended_ && trace_.end != Trace::End::crashed))
      sample(kSamplingSeconds / 2);
    if (has_ended_ && trace_.end == Trace::End::passed)
      serve_until(now() + kLingeringSeconds, [&] { return threads_.empty(); });
    // A scheduler signals every process of a job, and the command may get its signal first.
    if (was_interrupted || (is_interrupted() && trace_.threads.empty())) trace_.end = Trace::End::interrupted;
    trace_.seconds = now();
    trace_.left_others = has_ended_ && !threads_.empty();
    trace_.spared_others = has_ended_ && is_only_run_ && !is_interrupted();
    trace_.spared_others ? let_go() : end_all();
    trace_.calls = recorder_.calls();
    trace_.log = child_.take_log();
    return trace_;
  }

  int start_error() const { return child_.start_error(); }

 private:
  struct Fault {
    double time = 0;
    int looks = 0;
    pid_t thread = 0;
    bool ends_in_handler = false;
    Trace trace;
  };

  double now() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  std::vector<pid_t> processes() const {
    std::set<pid_t> all;
    for (const pid_t thread : threads_) all.insert(process_of(thread));
    return {all.begin(), all.end()};
  }

  void wait_at_most(double timeout) {
    const double window = std::min(kSamplingSeconds, timeout / 2);
    const auto has_ended = [&] { return has_ended_; };
    if (serve_until(timeout - window, has_ended) || is_interrupted()) return;
    if (trace_.end == Trace::End::passed) sample(window, timeout);
  }

  // A thread that wakes between two polls is detected by its count of context switches.
  void wait_unless_deadlocked() {
    uint64_t before = 0;
    for (int looks = 0; looks < kSecondsOfDeadlock;) {
      if (serve_until(now() + 1, [&] { return has_ended_; }) || is_interrupted()) return;
      const bool is_locked = trace_.refusal.empty() && are_deadlocked(threads_);
      uint64_t switches = 0;
      for (const pid_t thread : is_locked ? threads_ : std::set<pid_t>())
        switches += status_field(thread, "voluntary_ctxt_switches", 10);
      looks = std::exchange(before, switches) == switches && is_locked ? looks + 1 : 0;
    }
  }

  // Handles ptrace events until `is_done` or the deadline. Returns whether it is done.
  bool serve_until(double deadline, const std::function<bool()>& is_done) {
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    const timespec pause = {0, 50000000};
    while (!is_done() && now() < deadline && !(stops_on_interrupt_ && is_interrupted())) {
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
    if (event == 0 && number == SIGTRAP && recorder_.take_trap(thread, process_of(thread))) number = 0;
    if (event == PTRACE_EVENT_EXEC) recorder_.note_exec(thread);
    if (event == PTRACE_EVENT_FORK) forkers_.insert(process_of(thread));
    // A child counts from its birth: its parent may end before the child's first stop is reported.
    const auto child = static_cast<pid_t>(other);
    if (event >= PTRACE_EVENT_FORK && event <= PTRACE_EVENT_CLONE && is_traced(child)) {
      threads_.insert(child);
      if (event != PTRACE_EVENT_CLONE) recorder_.note_fork(process_of(thread), child);
    }
    if (is_letting_go_) {
      ptrace(PTRACE_DETACH, thread, 0, event == 0 ? number : 0);
      threads_.erase(thread);
      return;
    }
    if (is_killing_) kill(thread, SIGKILL);
    if (event == PTRACE_EVENT_STOP && thread == held_) return void(held_by_ = number);
    if (event == PTRACE_EVENT_EXIT && !is_ending_ && process_of(thread) == thread) note_files(thread);
    const auto fault =
        event == PTRACE_EVENT_EXIT && !faults_.empty() ? faults_.find(process_of(thread)) : faults_.end();
    if (fault != faults_.end() && fault->second.thread == thread)
      fault->second.ends_in_handler = is_in_handler(thread, fault->second.trace.code);
    if (event == 0 && is_fatal(number) && !is_ending_) note_fault(thread, number);
    // Any stop takes the place of one that was asked for.
    if (thread == held_) ptrace(PTRACE_INTERRUPT, thread, 0, 0);
    resume(thread, event, number);
  }

  void resume(pid_t thread, int event, int number) const {
    const bool is_job_stop = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    ptrace(is_job_stop                     ? PTRACE_LISTEN
           : recorder_.is_stepping(thread) ? PTRACE_SINGLESTEP
                                           : PTRACE_CONT,
           thread, 0, event == 0 ? number : 0);
  }

  void note_files(pid_t process) {
    const ProcessFiles files = files_if_alive(process);
    const bool has_more =
        trace_.files.program.empty() || files.libraries.size() > trace_.files.libraries.size();
    if (trace_.end == Trace::End::crashed || files.program.empty() || !has_more) return;
    describe_process(process, trace_);
    trace_.has_forked = forkers_.count(process) > 0;
    // Its other threads have ended by now, and a launcher does not tell which rank made it exit.
    trace_.thread_count = 0;
    trace_.rank = -1;
  }

  // Only records the fault, since a program may survive the signal, as Java does. If the handler raises
  // another signal, the first is the cause.
  void note_fault(pid_t thread, int number) {
    const pid_t process = process_of(thread);
    Fault& fault = faults_[process];
    siginfo_t info = {};
    ptrace(PTRACE_GETSIGINFO, thread, 0, &info);
    const bool is_raised = info.si_code <= 0 && info.si_pid == process;
    if (fault.thread != 0 &&
        (is_in_handler(fault.thread, fault.trace.code) || (is_raised && number == fault.trace.code)))
      return;
    const bool is_caught = (status_field(thread, "SigCgt", 16) >> (number - 1) & 1) != 0;
    fault.thread = 0;
    if (is_caught && ++fault.looks > kMostQuickLooks && now() - fault.time < 1) return;
    Trace own;
    own.is_protected = number == SIGSEGV && info.si_code == SEGV_ACCERR;
    own.was_sent = info.si_code <= 0 && !is_raised;
    own.end = Trace::End::crashed;
    own.code = number;
    if (info.si_code > 0) own.address = reinterpret_cast<uintptr_t>(info.si_addr);
    own.has_forked = forkers_.count(process) > 0;
    describe_process(thread, own);
    own.threads = {{Unwinder(process).stack_of(thread), process, own.rank, false}};
    own.last_call = recorder_.last_call(thread);
    fault = {now(), fault.looks, thread, false, std::move(own)};
  }

  void on_end(pid_t thread, int status) {
    threads_.erase(thread);
    recorder_.note_end(thread);
    const auto fault = faults_.find(thread);
    const bool was_fault = fault != faults_.end() && fault->second.thread != 0 &&
                           (WIFSIGNALED(status) ? is_fatal(WTERMSIG(status))
                                                : WEXITSTATUS(status) != 0 && fault->second.ends_in_handler);
    if (was_fault && trace_.end == Trace::End::passed && !is_ending_) trace_ = fault->second.trace;
    faults_.erase(thread);
    forkers_.erase(thread);
    has_ended_ |= thread == child_.pid();
    if (thread != child_.pid() || status == 0 || trace_.end != Trace::End::passed || is_ending_) return;
    trace_.end = WIFSIGNALED(status) ? Trace::End::crashed : Trace::End::exited;
    trace_.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  }

  // The result stands only if the command has neither ended nor crashed by the end of it, or by `deadline`.
  void sample(double seconds, double deadline = 0) {
    const auto has_ended = [&] { return has_ended_; };
    ThreadControl control;
    control.wait = [&](double time) { serve_until(now() + time, has_ended); };
    control.while_stopped = [&](pid_t thread, const std::function<void()>& look) {
      if (threads_.count(thread) == 0 || ptrace(PTRACE_INTERRUPT, thread, 0, 0) != 0) return;
      held_ = thread;
      held_by_ = 0;
      serve_until(now() + kStoppingSeconds, [&] { return held_by_ != 0 || threads_.count(thread) == 0; });
      held_ = 0;
      if (held_by_ == 0) return;
      look();
      resume(thread, PTRACE_EVENT_STOP, held_by_);
    };
    Trace sampled;
    sampled.refusal = trace_.refusal;
    sample_processes(processes(), seconds, control, sampled);
    serve_until(deadline, has_ended);
    if (has_ended_ || trace_.end != Trace::End::passed) return;
    for (const ThreadStack& thread : sampled.threads)
      sampled.has_forked |= forkers_.count(thread.process) > 0;
    trace_ = std::move(sampled);
  }

  void let_go() {
    is_ending_ = true;
    serve_until(now() + kLastTrapSeconds, [&] { return threads_.empty(); });
    is_letting_go_ = true;
    for (const pid_t thread : threads_) ptrace(PTRACE_INTERRUPT, thread, 0, 0);
    serve_until(now() + kDyingSeconds, [&] { return threads_.empty(); });
    if (trace_.left_others || !trace_.refusal.empty()) child_.keep_output_open();
  }

  // SIGTERM comes first, so that the command can close its files. A traced thread's id cannot be reused until
  // it is reaped.
  void end_all() {
    is_ending_ = true;
    if (!trace_.refusal.empty()) kill(-child_.pid(), SIGTERM);
    for (const pid_t process : trace_.refusal.empty() ? processes() : std::vector<pid_t>())
      kill(process, SIGTERM);
    serve_until(now() + kLeavingSeconds, [&] { return threads_.empty(); });
    is_killing_ = true;
    if (!trace_.refusal.empty() && !has_ended_) kill_family(child_.pid());
    if (!trace_.refusal.empty()) kill(-child_.pid(), SIGKILL);
    for (const pid_t thread : threads_) kill(thread, SIGKILL);
    serve_until(now() + kDyingSeconds, [&] { return threads_.empty(); });
  }

  Child child_;
  const bool is_only_run_;
  CallRecorder recorder_;
  const Clock::time_point start_ = Clock::now();
  std::set<pid_t> threads_;
  std::set<pid_t> forkers_;
  pid_t held_ = 0;   // the thread that has been asked to stop
  int held_by_ = 0;  // the signal with which it has
  std::map<pid_t, Fault> faults_;
  Trace trace_;
  bool has_ended_ = false;
  bool stops_on_interrupt_ = true;
  bool is_ending_ = false;  // numport is ending the command, so later events are not its fault
  bool is_letting_go_ = false;
  bool is_killing_ = false;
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
