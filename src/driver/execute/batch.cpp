#include "driver/execute/batch.h"

#include <algorithm>
#include <utility>

#include "driver/diagnose/findings.h"
#include "driver/execute/first_cases.h"
#include "driver/execute/study.h"
#include "driver/support/interrupt.h"
#include "protocol/text.h"

namespace numport {
namespace {

// Limits on consecutive checks, so that a library that dies in every call does not take hours to reject.
constexpr int kMostDeadChecksOfRoutine = 2;
constexpr int kMostDeadChecks = 6;
constexpr int kMostFailedStarts = 3;

constexpr int kMostSweepsPerStudy = 4;

class BatchRunner {
 public:
  BatchRunner(const Batch& batch, const RunOptions& options, Report& report,
              const std::function<void(Result&)>& on_result, const BatchLimits& limits)
      : batch_(batch),
        limits_(limits),
        options_(options),
        report_(report),
        target_(report.targets[batch.target]),
        on_result_(on_result),
        request_(request_for(Task::sweep, target_, current().check)) {
    request_.level = options.selection.level;
    request_.seed = options.seed;
    request_.is_strict = options.strict;
  }

  void run() {
    if (current().policy().repeats_first_case) {
      const Deadline deadline(limits_.last_sweep);
      request_.checks = remaining_checks();
      first_cases_ = run_first_cases(target_, request_, {options_.timeout});
    }
    while (!is_done() && !is_interrupted() && Deadline::Clock::now() < limits_.last_sweep) {
      const size_t first = position_;
      sweep(limits_.last_sweep);
      if (!may_put_off_study()) study();
      if (position_ > first && request_.resume.first_case == 0 &&
          Deadline::Clock::now() >= limits_.last_start)
        break;
    }
    study();
  }

 private:
  // Each study costs a launch, so the crashes of a few routines share one.
  bool may_put_off_study() {
    return options_.budget_seconds == 0 && !is_done() && current().policy().is_one_call &&
           ++sweeps_since_study_ < kMostSweepsPerStudy;
  }

  bool is_done() const { return position_ == batch_.results.size(); }
  Result& current() { return report_.results[batch_.results[position_]]; }

  std::vector<std::string> remaining_checks() const {
    std::vector<std::string> checks;
    for (size_t next = position_; next < batch_.results.size(); ++next)
      checks.push_back(report_.results[batch_.results[next]].check);
    return checks;
  }

  // Runs one probe, until it finishes the remaining checks or dies.
  void sweep(Deadline::Time end) {
    const size_t first = position_;
    request_.checks = remaining_checks();
    if (request_.job.ranks > 0) request_.job.ranks = ranks_of_check(current().check, target_, request_.level);
    const Outcome outcome = [&] {
      const Deadline deadline(end);
      return run_probe(target_, request_, {options_.timeout}, [this](const Event& event) { take(event); });
    }();
    has_printed_ |= !outcome.output.empty() && outcome.ranks.empty();
    if (outcome.ending == Ending::interrupted || outcome.ending == Ending::done || is_done()) return;
    if (has_failed()) return next_check();  // the probe died of the failure that it already reported
    if (retries_.allow_retry(outcome, request_)) {
      if (!outcome.last.in_case || outcome.last.check_index != position_ - first) return;
      current().calls += outcome.last.calls;
      request_.resume.first_case = outcome.last.case_index;
    } else if (RetryPolicy::blame_emulator(outcome, current())) {
      finish_check();
    } else if (outcome.is_fatal() && (outcome.last.in_case || outcome.last.calls > 0)) {
      // A library that corrupts the heap can kill the probe between calls. The last call is blamed. If that
      // call was in an earlier check, the current check just gets a new process.
      take_death(outcome);
    } else if (position_ == first) {
      take_failed_start(outcome);
    }
  }

  bool has_failed() { return !failed_.empty() && failed_.back().result == &current(); }

  void take(const Event& event) {
    if (is_done() || event.check != current().check) return;
    Result& result = current();
    if (event.type == EventType::resume) request_.resume.first_case = event.next_case;
    if (event.type == EventType::observation) {
      failed_.push_back({&result, {event.observation}, {}});
      for (const Failure& failure : event.observation.failures)
        result.findings.emplace_back(finding_from(failure, target_)).defect = defect_of(event.example);
    }
    if (event.type != EventType::totals) return;
    result.add(event.totals);
    if (!event.totals.finished) return;
    failed_starts_ = 0;
    if (const auto first = first_cases_.find(result.check); first != first_cases_.end() && !has_failed()) {
      if (first->second.death) return take_death(*first->second.death);
      if (first->second.failure) take(*first->second.failure);
      if (!first->second.error.empty()) {
        result.broken = true;
        result.reason = "its call in a second process did not finish: " + first->second.error;
      }
      for (const Fingerprint& bits : first->second.fingerprints) add_fingerprint(result.fingerprints, bits);
    }
    if (has_failed()) return next_check();
    if (result.calls > 0) {
      dead_checks_ = 0;
      last_passed_ = &result;
    }
    if (result.threads == 1) skip("the library never used a second thread");
    if (result.calls == 0 && result.figures.empty() && !result.skipped && !result.routine.empty())
      skip(request_.job.ranks > 0 ? "it has no case for these numbers of ranks" : "it made no call");
    finish_check();
  }

  void skip(const std::string& reason) {
    current().skipped = true;
    current().reason = reason;
  }

  void take_death(const Outcome& outcome) {
    Result& result = current();
    result.calls += outcome.last.calls;
    FailedCheck failed = {&result, {}, {}};
    failed.add_death(outcome, target_);
    result.findings.emplace_back(failed.deaths.begin()->second).case_id = result.check;
    if (options_.budget_seconds > 0) name_fatal_case(outcome.last.case_index, result.findings.back());
    if (dead_checks_ < kMostDeadChecks || result.calls > 0) {
      failed_.push_back(failed);
      next_check();
      // The routine's other checks are likely to crash too, which in a study costs a fork and not a launch.
      const bool is_crash = outcome.ending == Ending::died && result.findings.back().kind != Kind::hang;
      for (; limits_.studies && is_crash && !is_done() && is_of_routine(result.routine); next_check())
        failed_.push_back({&current(), {}, {}});
      return;
    }
    const std::string routine = result.routine;
    do {
      current().broken = true;
      current().reason = "it was given up, since every call of so many checks has ended the process";
      finish_check();
    } while (!is_done() && is_of_routine(routine));
  }

  // A dead probe leaves only the case's number. If no study follows, a baseline or a waiver still needs its
  // parameters.
  void name_fatal_case(uint64_t number, Finding& finding) {
    Request request = request_;
    request.task = Task::name;
    request.checks = {current().check};
    request.resume.first_case = number;
    const Outcome outcome = run_probe(target_, request, {options_.timeout});
    const Event* named = outcome.find(EventType::observation);
    // An example with no parameters meets no condition, so it is accepted only with its whole check.
    finding.defect = defect_of(named == nullptr ? Example() : named->example);
    if (named == nullptr) return;
    finding.case_id = named->observation.failures.at(0).case_id;
    finding.call = named->observation.failures[0].call;
  }

  // Only single-call checks count. The others take different paths through the library, even for one routine.
  bool is_of_routine(const std::string& routine) {
    return current().routine == routine && current().policy().is_one_call;
  }

  // The probe ended outside any case, so this is an error of the run and not a finding.
  void take_failed_start(const Outcome& outcome) {
    // A job that cannot start would fail for every check, but a resource shortage may affect only one
    // routine.
    const bool is_job = !outcome.ranks.empty();
    const bool keeps_failing = (outcome.starved || is_job) && ++failed_starts_ >= kMostFailedStarts;
    const bool gives_up = keeps_failing && (is_job || failed_starts_ >= kMostDeadChecks);
    const std::string routine = current().routine;
    do {
      current().broken = true;
      current().reason = error_outside_cases(outcome, target_);
      finish_check();
    } while (!is_done() && (gives_up || (keeps_failing && current().routine == routine)));
  }

  void study() {
    sweeps_since_study_ = 0;
    if (!limits_.studies) {
      for (const FailedCheck& failed : std::exchange(failed_, {})) conclude(*failed.result);
      return;
    }
    study_failed_checks(failed_, target_, request_, options_.timeout, [this](const FailedCheck& failed) {
      const bool is_same = failed.result->routine == dead_routine_;
      dead_checks_of_routine_ = !failed.always_dies ? 0 : is_same ? dead_checks_of_routine_ + 1 : 1;
      // One routine does not make a broken library.
      if (dead_checks_of_routine_ <= kMostDeadChecksOfRoutine)
        dead_checks_ = failed.always_dies && failed.result >= last_passed_ ? dead_checks_ + 1 : 0;
      dead_routine_ = failed.result->routine;
      for (Finding& finding : failed.result->findings) {
        if (has_printed_ && finding.output.empty()) add_output(finding, *failed.result);
      }
      conclude(*failed.result);
    });
    failed_.clear();
    while (dead_checks_of_routine_ >= kMostDeadChecksOfRoutine && !is_done() &&
           is_of_routine(dead_routine_)) {
      skip("every call of it so far has ended the process");
      finish_check();
    }
  }

  // A probe runs many cases, so only a replay tells what the library prints in this one.
  void add_output(Finding& finding, const Result& result) {
    if (finding.is_fatal() || is_interrupted()) return;
    const auto [known, is_new] = outputs_.try_emplace(replay_key(finding, result));
    finding.output = known->second;
    if (!is_new) return;
    const Outcome outcome =
        run_probe(target_, case_request(Task::replay, target_, finding.case_id), {options_.timeout});
    for (const Finding& again : findings_in(outcome, target_)) {
      if (again.is_like(finding)) finding.output = known->second = again.output;
    }
  }

  void conclude(Result& result) {
    for (Finding& finding : result.findings) complete_finding(finding, result, target_, options_);
    // An interrupt may have cut the study of a failure short, or of a check that the sweep left to it.
    const bool has_ended = result.skipped || result.broken || !result.sequence.digest.empty();
    result.finished = (result.findings.empty() && has_ended) || !is_interrupted();
    if (result.finished) on_result_(result);
  }

  void finish_check() {
    conclude(current());
    next_check();
  }

  void next_check() {
    ++position_;
    request_.resume.first_case = 0;
  }

  const Batch& batch_;
  const BatchLimits& limits_;
  const RunOptions& options_;
  Report& report_;
  const Target& target_;
  const std::function<void(Result&)>& on_result_;
  size_t position_ = 0;
  Request request_;
  RetryPolicy retries_;
  std::vector<FailedCheck> failed_;
  std::map<std::string, FirstCase> first_cases_;
  bool has_printed_ = false;
  std::map<std::string, std::string> outputs_;  // by replay_key()
  int sweeps_since_study_ = 0;
  const Result* last_passed_ = report_.results.data();  // a study may come after later checks
  int dead_checks_ = 0;
  std::string dead_routine_;
  int dead_checks_of_routine_ = 0;
  int failed_starts_ = 0;  // in a row
};

}  // namespace

void run_batch(const Batch& batch, const RunOptions& options, Report& report,
               const std::function<void(Result&)>& on_result, const BatchLimits& limits) {
  BatchRunner(batch, options, report, on_result, limits).run();
}

}  // namespace numport
