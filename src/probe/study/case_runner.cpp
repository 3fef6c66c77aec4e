#include "probe/study/case_runner.h"

#include <unistd.h>

#include <algorithm>

#include "probe/core/channel.h"
#include "probe/core/runner.h"
#include "protocol/text.h"

namespace numport {
namespace {

struct Costs {
  int64_t slowness;  // of a call
  int64_t fork;
  int64_t launch;
  int64_t job_launch;
  int64_t hang;
  int64_t least_cpu_limit;  // a new child under QEMU spends this long translating
};

const Costs& costs_for(const Request& request) {
  static const Costs native = {1, 1500, 50000, 600000, 700000, 60000};
  static const Costs emulated = {25, 100000, 600000, 2500000, 2500000, 800000};
  return request.is_emulated ? emulated : native;
}

constexpr int64_t kOverheadPerCase = 20;
constexpr int64_t kSmallCase = 100;
constexpr uint64_t kShortCheck = 64;  // in cases
constexpr int64_t kCpuMargin = 50;

// BLIS also takes a count for each of its loops, such as BLIS_JC_NT.
bool is_held_to_one_thread() {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, strcspn(*entry, "="));
    const bool is_count = contains(name, "NUM_THREADS") || contains(name + "=", "_NT=");
    if (is_count && *entry != name + "=1") return false;
  }
  return getenv("OMP_NUM_THREADS") != nullptr;
}

}  // namespace

CaseRunner::CaseRunner(const Request& request, const OpenCheck& open, std::function<void()> load_library)
    : request_(request),
      load_library_(std::move(load_library)),
      sweeper_(open, cpu_, survival_),
      experimenter_(open, cpu_, survival_) {}

uint64_t CaseRunner::begin_check(const Cases& cases) {
  given_.clear();
  repeats_.clear();
  spent_ = 0;
  calls_ = 0;
  for (const Observation& seen : request_.resume.observations) {
    if (seen.check == cases.check) given_[seen.key] = seen;
  }
  if (cases.is_one_call() && request_.blas.preloads && !is_loaded_) {
    load_for_workers(load_library_);
    is_loaded_ = true;
    is_serial_ = request_.blas.threads <= 1 && is_held_to_one_thread();
  }
  if (cases.routine_name != routine_) {
    survival_ = CrashSurvival(true);
    for (Worker* worker : {&sweeper_, &experimenter_}) {
      if (worker->may_be_damaged()) worker->stop();
    }
  }
  routine_ = cases.routine_name;
  return given_.empty() ? 0 : given_.begin()->first;
}

Observation CaseRunner::run_drawn(Cases& cases, uint64_t key, bool expects_hang, AfterError after_error,
                                  const Cases::Filter& skips) {
  const Cases::Filter filter = [this, &skips](const Settings& settings) {
    return given_.count(record().case_index) > 0 || skips(settings);
  };
  return observe(cases, sweeper_, Worker::Command{key, false, 0, is_serial_}, expects_hang, after_error,
                 filter);
}

Observation CaseRunner::run_experiment(Cases& cases, bool explains, bool expects_hang,
                                       AfterError after_error) {
  const uint64_t digest = digest_of(0, cases.settings);
  const uint64_t key = scramble(digest + repeats_[digest]++) | kExperimentKey;
  return observe(cases, experimenter_, Worker::Command{key, explains, 0, is_serial_}, expects_hang,
                 after_error, nullptr);
}

bool CaseRunner::leaves_job_undefined(const Failure& failure) const {
  return has_job() && (failure.kind == Kind::api_error || failure.kind == Kind::out_of_bounds);
}

bool CaseRunner::is_costly_warning(const Failure& failure) const {
  return has_job() && failure.severity == Severity::warn &&
         (failure.is_death || leaves_job_undefined(failure));
}

bool CaseRunner::leaves_job_undefined(const Observation& seen) const {
  return !seen.ended_probe &&
         std::any_of(seen.failures.begin(), seen.failures.end(),
                     [this](const Failure& failure) { return leaves_job_undefined(failure); });
}

Observation CaseRunner::observe(Cases& cases, Worker& worker, Worker::Command command, bool expects_hang,
                                AfterError after_error, const Cases::Filter& skips) {
  const auto given = given_.find(command.key);
  Observation seen;
  if (given != given_.end()) {
    seen = given->second;
  } else {
    if (cases.needs_new_process() || (is_job_undefined_ && after_error == AfterError::restart))
      throw NeedsNewProcess();
    record().case_index = command.key;
    record().ample_microseconds = expects_hang ? cpu_limit(cases) : 0;
    record().calls = 0;
    begin_case(cases);
    if (expects_hang && is_loaded_ && request_.blas.threads <= 1) command.cpu_microseconds = cpu_limit(cases);
    // Running many cases at once needs a new child for each check. That pays off only for a series, or
    // natively for a long check.
    const bool is_long = !request_.is_emulated && (command.key & ~kReferenceKey) >= kShortCheck;
    const bool runs_many = skips && !expects_hang && (cases.is_in_series() || is_long);
    seen = !cases.is_one_call() ? run_here(cases, command)
           : runs_many          ? worker.run_many(cases, command, skips)
                                : worker.run(cases, command);
    is_job_undefined_ |= leaves_job_undefined(seen);
    seen.calls = record().calls;
    record().in_case = 0;
    record().ample_microseconds = 0;
    record().calls = 0;
  }
  for (Failure& failure : seen.failures) failure.run = seen.key;
  calls_ += seen.calls;
  spent_ += cost_of_running(cases) + cost_of_failing(cases, seen);
  if (after_error == AfterError::restart && leaves_job_undefined(seen))
    spent_ += costs_for(request_).job_launch;
  return seen;
}

Observation CaseRunner::run_here(Cases& cases, const Worker::Command& command) {
  Event event(EventType::observation);
  Observation& seen = event.observation;
  seen.failures = cases.run(command.explains);
  record().in_case = 0;
  event.check = seen.check = cases.check;
  seen.key = command.key;
  seen.calls = record().calls;
  send(event);
  return seen;
}

int64_t CaseRunner::cost_of_running(Cases& cases) const {
  return (kOverheadPerCase + cases.cost()) * (cases.is_one_call() ? costs_for(request_).slowness : 1);
}

int64_t CaseRunner::cost_of_small_case() const { return kSmallCase * costs_for(request_).slowness; }

int64_t CaseRunner::cost_of_failing(Cases& cases, const Observation& seen) const {
  if (seen.failures.empty()) return 0;
  const Costs& costs = costs_for(request_);
  const bool hung = seen.failures[0].kind == Kind::hang;
  if (seen.ended_probe) return (has_job() ? costs.job_launch : costs.launch) + (hung ? costs.hang : 0);
  if (hung) return costs.fork + 2 * (cases.cpu_limit() > 0 ? cases.cpu_limit() : costs.least_cpu_limit);
  return seen.failures[0].is_death ? costs.fork : kOverheadPerCase * costs.slowness;
}

int64_t CaseRunner::cpu_limit(Cases& cases) const {
  const Costs& costs = costs_for(request_);
  return costs.least_cpu_limit +
         kCpuMargin * (kOverheadPerCase + cases.cost_of_step()) * (has_job() ? 1 : costs.slowness);
}

}  // namespace numport
