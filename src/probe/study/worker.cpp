#include "probe/study/worker.h"

#include <dirent.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "probe/core/channel.h"
#include "probe/core/crash_handler.h"
#include "probe/core/heap_watch.h"
#include "probe/core/runner.h"

namespace numport {
namespace {

constexpr size_t kMostFailures = 16;  // of one call
constexpr size_t kMostPoints = 16;
// In microseconds:
constexpr int64_t kShortWait = 20000;
constexpr int64_t kWaitForSurvivor = 1000000;  // it may be waiting for a lock that it held when it crashed
constexpr int64_t kDearestSurvived = 5000;     // beside a dearer case, a fork costs little

std::atomic<sem_t*> awaited(nullptr);

void on_child_ended(int) {
  sem_t* const semaphore = awaited;
  if (semaphore != nullptr) sem_post(semaphore);
}

pid_t fork_child() {
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot fork");
  if (child == 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
  return child;
}

int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) heartbeat();
  return status;
}

// Moves a worker's crash details out of the record, where the driver would take them for the probe's own.
Failure take_death(int status) {
  Record& last = record();
  const int signal = last.signal != 0 ? last.signal : WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  Failure death = death_by(signal, last.guard);
  death.severity = last.severity;
  death.summary = signal == 0                ? "ends the process with exit()"
                  : death.kind == Kind::hang ? "hangs"
                                             : death.signature;
  death.stack = last.stack.addresses();
  last.signal = 0;
  last.guard = GuardFault();
  last.stack.depth = 0;
  last.peak_bytes = 0;
  return death;
}

bool was_terminated(int status) {
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
}

// Returns false if `is_short` and kShortWait passes first.
bool is_woken(sem_t& semaphore, bool is_short) {
  timespec end;
  clock_gettime(CLOCK_REALTIME, &end);
  const int64_t nanoseconds = end.tv_nsec + kShortWait * 1000;
  end.tv_sec += nanoseconds / 1000000000;
  end.tv_nsec = nanoseconds % 1000000000;
  return (is_short ? sem_timedwait(&semaphore, &end) : sem_wait(&semaphore)) == 0 || errno != ETIMEDOUT;
}

bool suggests_damage(const Failure& failure) {
  return failure.severity == Severity::fail &&
         (failure.kind == Kind::out_of_bounds || failure.kind == Kind::wrong_result);
}

int count_own_threads() {
  int count = 0;
  DIR* const folder = opendir("/proc/self/task");
  while (folder != nullptr && readdir(folder) != nullptr) ++count;
  if (folder != nullptr) closedir(folder);
  return count;
}

}  // namespace

// A sweep may send thousands, and encoding each would cost more than its call.
struct PackedFailure {
  Kind kind;
  Severity severity;
  FixedText<128> signature;
  FixedText<1024> summary;
  uint32_t has_frame;
  StackRecord::Frame frame;

  void pack(const Failure& failure) {
    kind = failure.kind;
    severity = failure.severity;
    signature.set(failure.signature);
    summary.set(failure.summary);
    has_frame = failure.stack.empty() ? 0 : 1;
    if (failure.stack.empty()) return;
    frame.module.set(failure.stack[0].module);
    frame.offset = failure.stack[0].offset;
  }

  Failure unpack() const {
    Failure failure = failure_of(kind, severity, signature.get(), summary.get());
    if (has_frame == 0) return failure;
    failure.stack.resize(1);
    failure.stack[0].module = frame.module.get();
    failure.stack[0].offset = frame.offset;
    return failure;
  }
};

// Semaphores, unlike pipes, survive a library that closes descriptors.
struct Worker::Shared {
  sem_t commanded;
  sem_t answered;

  Command command;
  FixedText<256> check;
  Settings settings;
  bool runs_many;
  bool may_survive;

  std::atomic<bool> has_answer;
  bool has_crashed;
  FixedText<1024> error;
  uint64_t library_ticks;
  size_t failure_count;
  PackedFailure failures[kMostFailures];
  size_t point_count;
  std::pair<int64_t, double> points[kMostPoints];

  void answer(Cases& cases, const std::vector<Failure>& found) {
    failure_count = std::min(found.size(), kMostFailures);
    for (size_t i = 0; i < failure_count; ++i) failures[i].pack(found[i]);
    point_count = std::min(cases.curve.size(), kMostPoints);
    std::copy_n(cases.curve.begin(), point_count, points);
    library_ticks = cases.library_ticks;
    cases.curve.clear();
    cases.library_ticks = 0;
  }
};

Worker::Worker(OpenCheck open, SharedCpu& cpu, CrashSurvival& survival)
    : open_(std::move(open)), cpu_(cpu), survival_(survival) {
  void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map memory");
  shared_ = static_cast<Shared*>(memory);
}

Worker::~Worker() {
  stop();
  munmap(shared_, sizeof(Shared));
}

void Worker::stop() {
  has_crashed_ = has_gone_wrong_ = false;
  if (pid_ == 0) return;
  cpu_.forget(pid_);
  kill(pid_, SIGKILL);
  wait_for(pid_);
  pid_ = 0;
}

bool Worker::may_survive(Cases& cases, const Command& command) const {
  return command.is_serial && survival_.is_allowed() && cases.cost() <= kDearestSurvived;
}

Observation Worker::run(Cases& cases, const Command& command) {
  if (has_crashed_ && !may_survive(cases, command)) stop();
  if (!has_crashed_) return run_in_sound_child(cases, command);
  Observation seen = ask(cases, command, nullptr);
  if (survival_.believes(seen)) return seen;
  stop();
  Observation fresh = run_in_sound_child(cases, command);
  survival_.compare(seen, fresh);
  return fresh;
}

// Some crashes happen only once in a process, and a survivor would then pass every case.
Observation Worker::run_in_sound_child(Cases& cases, const Command& command) {
  Observation seen = ask(cases, command, nullptr);
  if (survival_.learn(seen) && has_crashed_) survival_.compare(ask(cases, command, nullptr), seen);
  return seen;
}

Observation Worker::run_many(Cases& cases, const Command& command, const Cases::Filter& skips) {
  if (!has_cursor_ || has_crashed_) stop();
  return ask(cases, command, &skips);
}

Observation Worker::ask(Cases& cases, const Command& command, const Cases::Filter* skips) {
  Shared& shared = *shared_;
  shared.command = command;
  shared.check.set(cases.check);
  shared.settings = cases.settings;
  shared.runs_many = skips != nullptr;
  shared.may_survive = may_survive(cases, command);
  const int64_t patience = has_crashed_ ? kWaitForSurvivor : 0;
  int status = 0;
  // A signal that ends it may have come from outside. A library that sends it itself will do so again.
  for (int attempt = 0;
       attempt == 0 || (attempt == 1 && pid_ == 0 && patience == 0 && was_terminated(status)); ++attempt) {
    shared.has_answer = shared.has_crashed = false;
    record().case_index = command.key;
    if (pid_ == 0) {
      sem_init(&shared.commanded, 1, 0);
      sem_init(&shared.answered, 1, 0);
      has_cursor_ = skips != nullptr;
      signal(SIGCHLD, on_child_ended);  // NOLINT(bugprone-signal-handler): only its linkage is at fault
      pid_ = fork_child();
      if (pid_ == 0) serve(cases, command.key, skips);
    }
    record().worker = pid_;
    if (command.is_serial) cpu_.bring(pid_);
    sem_post(&shared.commanded);
    if (!await_answer(patience, status)) {
      cpu_.forget(pid_);
      pid_ = 0;
    }
    record().worker = 0;
  }
  Observation seen;
  seen.key = record().case_index;
  // A survivor's error counts as its death, so a new child runs the case.
  if (has_crashed_ && !shared.error.get().empty()) {
    shared.error.set("");
    stop();
  }
  has_crashed_ = pid_ != 0 && (has_crashed_ || shared.has_crashed);
  if (pid_ == 0 || shared.has_crashed) {
    ++record().calls;
    seen.failures.push_back(take_death(status));
    return seen;
  }
  if (!shared.error.get().empty()) throw std::runtime_error(shared.error.get());
  for (size_t i = 0; i < shared.failure_count; ++i) seen.failures.push_back(shared.failures[i].unpack());
  has_gone_wrong_ |= std::any_of(seen.failures.begin(), seen.failures.end(), suggests_damage);
  for (size_t i = 0; i < shared.point_count && !has_crashed_ && command.key < kExperimentKey; ++i)
    raise_curve(cases.curve, shared.points[i].first, shared.points[i].second);
  cases.library_ticks += shared.library_ticks;
  return seen;
}

// Returns false if the child has ended. It is killed after `patience` microseconds, unless that is 0.
bool Worker::await_answer(int64_t patience, int& status) {
  awaited = &shared_->answered;
  bool has_ended = false;
  for (int64_t waited = 0; !shared_->has_answer && !has_ended;) {
    has_ended = waitpid(pid_, &status, WNOHANG) != 0;
    if (has_ended || is_woken(shared_->answered, waited == 0 || patience > 0)) continue;
    waited += kShortWait;
    cpu_.release();
    if (patience == 0) continue;
    heartbeat();  // so that the driver does not take it for the library's hang
    if (waited >= patience) kill(pid_, SIGKILL);
  }
  awaited = nullptr;
  return !has_ended;
}

std::vector<Failure> Worker::run_one(std::unique_ptr<Cases>& cases) {
  Shared& shared = *shared_;
  if (!cases || cases->check != shared.check.get()) cases = open_(shared.check.get());
  cases->settings = shared.settings;
  const int64_t limit = shared.command.cpu_microseconds;
  if (limit > 0) limit_cpu(limit);
  std::vector<Failure> failures;
  sigjmp_buf landing;
  if (sigsetjmp(landing, 1) == 0) {
    survive_crashes(shared.may_survive ? &landing : nullptr);
    failures = cases->run(shared.command.explains);
  } else {
    end_heap_watch();
    shared.has_crashed = true;
  }
  survive_crashes(nullptr);
  if (limit > 0) limit_cpu(0);
  return failures;
}

void Worker::serve(Cases& cursor, uint64_t position, const Cases::Filter* skips) {
  signal(SIGCHLD, SIG_DFL);
  Shared& shared = *shared_;
  std::unique_ptr<Cases> cases;
  cursor.library_ticks = 0;
  const auto run_until_failure = [&]() -> std::vector<Failure> {
    for (; position < shared.command.key; ++position) cursor.advance();
    for (;;) {
      const Cases::SeriesResult result = cursor.run_series(*skips);
      position = record().case_index;
      if (result == Cases::SeriesResult::skipped) break;
      std::vector<Failure> failures =
          result == Cases::SeriesResult::passed ? std::vector<Failure>() : cursor.run(false);
      if (!failures.empty() || !cursor.advance()) return failures;
      record().case_index = ++position;
      if ((*skips)(cursor.settings)) break;
      begin_case(cursor);
    }
    --record().case_index;
    return {};
  };
  for (;;) {
    if (sem_wait(&shared.commanded) != 0) continue;
    try {
      const std::vector<Failure> failures =
          shared.runs_many && skips != nullptr ? run_until_failure() : run_one(cases);
      shared.answer(shared.runs_many ? cursor : *cases, failures);
    } catch (const std::exception& error) {
      shared.error.set(error.what());
    }
    shared.has_answer = true;
    sem_post(&shared.answered);
  }
}

void load_for_workers(const std::function<void()>& load) {
  const int before = count_own_threads();
  load();
  if (count_own_threads() == before) return;
  begin_step(kPreloadStep);
  throw NeedsNewProcess();
}

}  // namespace numport
