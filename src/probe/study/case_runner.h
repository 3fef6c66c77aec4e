// Runs the cases of a study so that a crash costs as little as possible, and counts what they cost.
//
// Plain calls go to workers. Other cases run in the probe, and the driver starts it again after each
// death with all that has been observed. A study depends on nothing else, so it resumes where it was.
#pragma once

#include <map>

#include "probe/study/worker.h"

namespace numport {

// After a refusal or an overrun the state of a job is undefined, and a further failure may be an
// after-effect. Whether a case then waits for a new job, which costs a launch.
enum class AfterError { restart, go_on };

class CaseRunner {
 public:
  CaseRunner(const Request& request, const OpenCheck& open, std::function<void()> load_library);

  // Returns the number of the check's first failing case.
  uint64_t begin_check(const Cases& cases);

  // Runs the current case, and perhaps those after it that pass and are not skipped.
  Observation run_drawn(Cases& cases, uint64_t key, bool expects_hang, AfterError after_error,
                        const Cases::Filter& skips);
  // Needed for each sequence, and whenever `skips` is to pick other cases than before.
  void renew_filter() { sweeper_.forget_cursor(); }
  // Runs the current case apart from the sequence.
  Observation run_experiment(Cases& cases, bool explains, bool expects_hang, AfterError after_error);
  bool leaves_job_undefined(const Failure& failure) const;
  // A mere warning that takes a new job.
  bool is_costly_warning(const Failure& failure) const;
  bool has_job() const { return request_.job.ranks > 0; }

  // Costs are nominal microseconds. They follow from the cases and their results, and never from a
  // clock, so that a busy machine runs the same cases as an idle one.
  int64_t cost_of_running(Cases& cases) const;
  // The most that an experiment on a mere warning is worth.
  int64_t cost_of_small_case() const;
  int64_t spent() const { return spent_; }
  uint64_t calls() const { return calls_; }

 private:
  Observation observe(Cases& cases, Worker& worker, Worker::Command command, bool expects_hang,
                      AfterError after_error, const Cases::Filter& skips);
  Observation run_here(Cases& cases, const Worker::Command& command);
  bool leaves_job_undefined(const Observation& seen) const;
  int64_t cost_of_failing(Cases& cases, const Observation& seen) const;
  int64_t cpu_limit(Cases& cases) const;

  const Request& request_;
  const std::function<void()> load_library_;
  bool is_loaded_ = false;
  bool is_job_undefined_ = false;
  bool is_serial_ = false;  // the library starts no threads
  SharedCpu cpu_;
  CrashSurvival survival_;
  // Experiments must not change what the library's buffers hold for the cases of the sequence.
  Worker sweeper_;
  Worker experimenter_;
  std::string routine_;  // whose checks share the workers
  std::map<uint64_t, Observation> given_;
  std::map<uint64_t, uint64_t> repeats_;
  int64_t spent_ = 0;
  uint64_t calls_ = 0;
};

}  // namespace numport
