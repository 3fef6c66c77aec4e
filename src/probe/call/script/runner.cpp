#include "probe/call/script/runner.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <mutex>

#include "probe/call/script/caller_state.h"
#include "probe/call/script/factorisation.h"
#include "probe/core/channel.h"
#include "probe/core/child.h"
#include "probe/core/cores.h"
#include "probe/core/team.h"
#include "probe/core/yield_timer.h"
#include "probe/runtimes/openmp/runtime.h"
#include "protocol/text.h"

namespace numport {
namespace call {
namespace {

using Clock = std::chrono::steady_clock;

constexpr useconds_t kWaitAfterUnload = 50000;
constexpr int kMostBackgroundRounds = 200;
constexpr useconds_t kPollInterval = 200;
constexpr int64_t kMostMillisecondsOfCalls = 1000;
constexpr int64_t kMostUnhinderedCallers = 16;

// What the threads of one process share.
class SharedState {
 public:
  SharedState(const Script& the_script, Session& the_session, bool explaining)
      : script(the_script), session(the_session), explain(explaining) {}

  void add(const std::vector<Failure>& failures, uint64_t calls, uint64_t ticks) {
    const std::lock_guard<std::mutex> lock(mutex_);
    result.calls += calls;
    result.library_ticks += ticks;
    for (Failure failure : failures) {
      if (script.warn_only == WarnOnly::everything) failure.severity = Severity::warn;
      const auto alike = [&](const Failure& earlier) { return earlier.is_like(failure); };
      if (std::none_of(result.failures.begin(), result.failures.end(), alike))
        result.failures.push_back(failure);
      failed = true;
    }
  }

  // An exception cannot leave a thread, so the first one is kept until the script ends.
  void guard(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex_);
      if (!error_) error_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

  const Script& script;
  Session& session;
  const bool explain;
  std::vector<Trial*> originals;  // by problem
  ScriptResult result;
  std::atomic<bool> failed{false};

 private:
  std::mutex mutex_;
  std::exception_ptr error_;
};

// Runs the steps of one thread.
class ThreadRunner {
 public:
  // The main thread uses the original trials. The others make copies.
  ThreadRunner(SharedState& shared, int number, bool is_main)
      : shared_(shared), number_(number), is_main_(is_main), copies_(shared.originals.size()) {}

  void prepare(const Steps& steps) {
    for (const Step& each : steps) {
      if (each.op == Op::call) trial_for(each.a);
    }
    heartbeat();
  }

  void run(const Steps& steps) {
    for (const Step& each : steps) run(each);
  }

 private:
  Library& library() const { return shared_.session.library; }

  // Most scripts with a process of their own test what the threads do when nothing disturbs them.
  bool yields_in(const Step& step) const {
    const bool may_start_pool = step.op == Op::load || step.op == Op::set_threads || step.op == Op::call ||
                                step.op == Op::count_threads;
    if (!is_main_) return false;
    if (shared_.script.is_crowded && shared_.session.only_spins())
      return may_start_pool || step.op == Op::team || step.op == Op::omp_region;
    // Callers of OpenBLAS's OpenMP build spin until it is their turn.
    if (step.op == Op::team && step.a > kMostUnhinderedCallers)
      return shared_.session.needs_yielding() && library().facts.threading == "openmp";
    return may_start_pool && shared_.script.reuses_process && shared_.session.needs_yielding();
  }

  void run(const Step& step) {
    const YieldingTeam yielding(yields_in(step));
    switch (step.op) {
      case Op::load: library().load(); break;
      case Op::unload: unload(); break;
      case Op::set_threads:
      case Op::shut_down: call_if_exported(step); break;
      case Op::call: call(trial_for(step.a), step.b); break;
      case Op::count_threads: count_threads(trial_for(step.a), step.b); break;
      case Op::factor: factor(step); break;
      case Op::team: team(step); break;
      case Op::concurrently: concurrently(step); break;
      case Op::fork: fork(step); break;
      case Op::exit: exits_ = true; break;
      case Op::omp_call:
        openmp::Runtime(library().handle()).call(step.function, static_cast<int>(step.a));
        break;
      case Op::omp_region: region(step); break;
      case Op::mark_state: mark_ = read_caller_state(library()); break;
      case Op::compare_state: compare_state(step); break;
    }
    heartbeat();
  }

  Trial& trial_for(int64_t problem) {
    const size_t index = static_cast<size_t>(problem + number_) % copies_.size();
    if (is_main_) return *shared_.originals[index];
    if (!copies_[index]) {
      copies_[index].reset(new Trial(library()));
      copies_[index]->prepare_like(*shared_.originals[index]);
    }
    return *copies_[index];
  }

  void unload() {
    library().unload();
    for (Trial* trial : shared_.originals) trial->forget_function();
    // Gives a worker thread that outlived the library time to crash in the unmapped code.
    usleep(kWaitAfterUnload);
  }

  void call_if_exported(const Step& step) {
    void* function = library().find(step.function);
    if (function == nullptr) return;
    CheckedCall checked;
    checked.begin(function);
    checked.add(step.a).invoke();
  }

  // Races need many tries, and emulators are slow, so the tries are bounded in time too.
  void call(Trial& trial, int64_t times) {
    const Clock::time_point deadline =
        Clock::now() + std::chrono::milliseconds(std::min(times, kMostMillisecondsOfCalls));
    const bool contends = !is_main_ && times >= kLeastContendedCalls;
    const bool must_share = contends && true_core_count() == 1;
    if (contends) pin_thread(getpid() + number_);
    const YieldTimer yield_timer(must_share, YieldTimer::Restart::on_request);
    std::vector<Failure> failures;
    for (int64_t done = 0; done < times && failures.empty(); ++done) {
      if (done > 0 && (shared_.failed || (times > kMostUntimedCalls && Clock::now() > deadline))) break;
      yield_timer.restart_if_expired();
      failures = trial.repeat(shared_.explain);
      if (is_main_)
        shared_.result.fastest_ticks =
            std::min(shared_.result.fastest_ticks, trial.checked_call().ticks_taken());
    }
    shared_.add(failures, trial.calls, trial.library_ticks);
    trial.calls = trial.library_ticks = 0;
  }

  void count_threads(Trial& trial, int64_t expected) {
    trial.threads_expected = static_cast<size_t>(expected);
    trial.counts_threads = shared_.session.request.blas.counts_threads && shared_.script.counts_threads;
    call(trial, 1);
    if (trial.counts_threads) shared_.result.threads = trial.threads_counted;
    trial.counts_threads = false;
  }

  void factor(const Step& step) {
    const std::string wrong =
        check_factorisation(library().find_lapack(step.function), step.function, step.a);
    std::vector<Failure> failures;
    if (!wrong.empty()) failures.push_back(failure_of(Kind::wrong_result, Severity::fail, "factor", wrong));
    shared_.add(failures, 1, 0);
  }

  void team(const Step& step) {
    std::vector<std::unique_ptr<ThreadRunner>> members;
    for (int number = 0; number < step.a; ++number) {
      members.emplace_back(new ThreadRunner(shared_, number, false));
      members.back()->prepare(step.body);
    }
    run_team(static_cast<int>(step.a), step.b,
             [&](int number) { shared_.guard([&] { members[number]->run(step.body); }); });
  }

  void concurrently(const Step& step) {
    ThreadRunner background(shared_, 0, false);
    background.prepare(step.background);
    std::atomic<bool> started(false);
    std::atomic<bool> finished(false);
    run_team(2, 0, [&](int number) {
      shared_.guard([&] {
        // A hang in the other thread must not be hidden by this one's heartbeat for ever.
        for (int round = 0; number == 0 && !finished && round < kMostBackgroundRounds;
             ++round, started = true)
          background.run(step.background);
        while (number == 1 && !started) usleep(kPollInterval);
        if (number == 1) run(step.body);
      });
      (number == 0 ? started : finished) = true;
    });
  }

  // The child gets new shared state, since another thread may have held the lock at the fork.
  void fork(const Step& step) {
    ChildReport report = run_in_child([&] {
      SharedState shared(shared_.script, shared_.session, shared_.explain);
      shared.originals = shared_.originals;
      ThreadRunner runner(shared, number_, false);
      runner.run(step.body);
      shared.rethrow();
      ChildReport own;
      own.failures = shared.result.failures;
      own.calls = shared.result.calls;
      own.exits_normally = runner.exits_;
      return own;
    });
    for (Failure& failure : report.failures) {
      failure.summary.insert(0, "in the child, ");
      if (shared_.script.warn_only == WarnOnly::crashes_and_child) failure.severity = Severity::warn;
    }
    shared_.add(report.failures, report.calls, 0);
  }

  void region(const Step& step) {
    openmp::Runtime(library().handle())
        .region(static_cast<unsigned>(step.a), static_cast<openmp::Region>(step.b), [&](int number) {
          shared_.guard([&] { ThreadRunner(shared_, number, false).run(step.body); });
        });
  }

  void compare_state(const Step& step) {
    std::vector<Failure> failures;
    for (const auto& change : changes(mark_, read_caller_state(library()))) {
      // A changed floating-point control alters the caller's own results, so it fails.
      const Severity severity = change.first == kFloatControl ? Severity::fail : Severity::warn;
      failures.push_back(failure_of(Kind::state_leak, severity, change.first,
                                    "after " + step.function + ", it has changed " + change.second));
    }
    shared_.add(failures, 0, 0);
  }

  SharedState& shared_;
  const int number_;
  const bool is_main_;
  std::vector<std::unique_ptr<Trial>> copies_;
  CallerState mark_;
  bool exits_ = false;
};

}  // namespace

ScriptResult run_script(const Script& script, Session& session, const Routine& routine, bool explain) {
  if (!session.library.is_loaded()) {
    for (const auto& variable : script.environment)
      setenv(variable.first.c_str(), variable.second.c_str(), 1);
    report_core_count(script.cores);
    if (script.llvm_openmp) openmp::load_llvm_openmp();
  }
  SharedState shared(script, session, explain);
  std::vector<std::unique_ptr<Trial>> more_trials;
  for (const Case& problem : script.problems) {
    if (!shared.originals.empty()) more_trials.emplace_back(new Trial(session.library));
    shared.originals.push_back(more_trials.empty() ? &session.trial : more_trials.back().get());
    shared.originals.back()->prepare_to_repeat(routine, problem);
    heartbeat();
  }
  ThreadRunner(shared, 0, true).run(script.steps);
  shared.rethrow();
  return shared.result;
}

}  // namespace call
}  // namespace numport
