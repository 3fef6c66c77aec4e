#include "driver/execute/study.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "driver/diagnose/findings.h"
#include "protocol/text.h"

namespace numport {
namespace {

// A study limits its own probe deaths. This is a backstop for a study that the library has corrupted.
constexpr size_t kMostDeathsOfProbe = 2000;

std::string reason_for_left_out(const CheckTotals& totals) {
  std::vector<std::string> parts;
  if (totals.left_out > 0)
    parts.push_back(counted(totals.left_out, "case") +
                    " did not run, as they meet the conditions of its defects");
  if (totals.left_out_warnings > 0)
    parts.push_back(counted(totals.left_out_warnings, "case") +
                    " that could only add warnings did not run, as the run is not --strict");
  return join(parts, "; ");
}

class StudyRunner {
 public:
  StudyRunner(std::vector<FailedCheck>& failed, const Target& target, Request request, double timeout)
      : failed_(failed), target_(target), request_(std::move(request)), timeout_(timeout) {
    request_.task = Task::study;
  }

  void run(const std::function<void(const FailedCheck&)>& on_end) {
    size_t ended = 0;
    const auto report_ends = [&] {
      while (ended < position_) on_end(failed_[ended++]);
    };
    while (position_ < failed_.size()) {
      const size_t first = position_;
      const size_t known = current().observations.size();
      const Outcome outcome = run_probe(target_, next_request(), {timeout_}, [&](const Event& event) {
        take(event);
        report_ends();
      });
      if (outcome.ending == Ending::interrupted) position_ = failed_.size();
      if (std::exchange(must_restart_, false) || position_ == failed_.size() ||
          retries_.allow_retry(outcome, request_))
        continue;
      if (RetryPolicy::blame_emulator(outcome, *current().result)) {
        ++position_;
      } else if (outcome.is_fatal() && (outcome.last.in_case || outcome.last.calls > 0) &&
                 current().deaths.size() < kMostDeathsOfProbe) {
        // A call that corrupts the heap may kill the probe only as it reports that case.
        current().add_death(outcome, target_);
      } else if (position_ == first &&
                 (outcome.ending == Ending::error || current().observations.size() == known)) {
        current().result->broken = true;
        current().result->reason = error_outside_cases(outcome, target_);
        ++position_;
      }
      if (position_ != first) is_patient_ = false;
    }
    report_ends();
  }

 private:
  FailedCheck& current() { return failed_[position_]; }

  const Request& next_request() {
    request_.checks.clear();
    request_.resume.observations.clear();
    request_.blas.limits_cpu = !is_patient_;
    for (size_t next = position_; next < (is_patient_ ? position_ + 1 : failed_.size()); ++next) {
      const std::vector<Observation>& own = failed_[next].observations;
      request_.checks.push_back(failed_[next].result->check);
      request_.resume.observations.insert(request_.resume.observations.end(), own.begin(), own.end());
    }
    defects_.clear();
    return request_;
  }

  void take(const Event& event) {
    if (position_ == failed_.size() || event.check != current().result->check) return;
    if (event.type == EventType::observation) current().observations.push_back(event.observation);
    if (event.type == EventType::failure) defects_.push_back(event.failure);
    if (event.type != EventType::totals) return;
    Result& result = *current().result;
    const auto is_only_slow = [&](const Failure& defect) { return is_slow_and_not_hung(defect, result); };
    if (std::any_of(defects_.begin(), defects_.end(), is_only_slow)) {
      current().observations.clear();
      current().deaths.clear();
      is_patient_ = must_restart_ = true;
      return;
    }
    is_patient_ = false;
    CheckTotals totals = event.totals;
    totals.figures = result.figures;
    result.add(totals);
    result.reference = totals.reference;
    if (totals.left_out + totals.left_out_warnings > 0) result.reason = reason_for_left_out(totals);
    result.broken = result.is_cut_short = totals.is_cut_short;
    current().always_dies = totals.always_dies;
    result.findings.clear();
    for (const Failure& defect : defects_) add_defect(defect, result);
    defects_.clear();
    ++position_;
  }

  // A probe's own CPU limit is short, so only a replay with a longer one can confirm a hang.
  bool is_slow_and_not_hung(const Failure& defect, const Result& result) const {
    if (defect.kind != Kind::hang || !result.policy().limits_cpu || timeout_ > 0 || is_patient_) return false;
    // Single and double precision are made from one source, so one confirmation serves both.
    static std::mutex mutex;
    static std::set<std::string> confirmed;
    const bool is_complex = result.precision == "c" || result.precision == "z";
    const std::string key =
        join({target_.digests.build, target_.label(), result.area, is_complex ? "complex" : "real"}, "\n");
    if (const std::lock_guard lock(mutex); confirmed.count(key) > 0) return false;
    if (run_probe(target_, case_request(Task::replay, target_, defect.case_id), {}).ending == Ending::done)
      return true;
    const std::lock_guard lock(mutex);
    confirmed.insert(key);
    return false;
  }

  void add_defect(const Failure& failure, Result& result) {
    Finding finding = finding_from(failure, target_);
    const auto death = current().deaths.find(failure.run);
    const bool is_confirmed = failure.kind == Kind::hang && result.policy().limits_cpu;
    if (death != current().deaths.end()) {
      finding = death->second;
    } else if (failure.is_death && !is_confirmed && !replay_death(finding, result)) {
      return;
    }
    finding.case_id = failure.case_id;
    finding.call = failure.call;
    finding.count = failure.count;
    const bool did_not_recur = finding.defect.is_intermittent;
    finding.defect = failure.defect;
    finding.defect.is_intermittent |= did_not_recur;
    if (finding.defect.is_intermittent && result.policy().has_earlier_calls) add_earlier_calls(finding);
    result.findings.push_back(finding);
  }

  // A case that passes alone may need what another call has left behind. If so, its id gets such calls.
  void add_earlier_calls(Finding& finding) const {
    for (const int count : {0, 4, 32, kMostEarlierCalls}) {
      Parameters parameters = parameters_of(finding.case_id);
      if (count > 0) parameters.emplace_back(kEarlierCalls, std::to_string(count));
      const std::string id = case_id(check_of(finding.case_id), parameters);
      const Outcome outcome =
          run_probe(target_, case_request(Task::replay, target_, id), {timeout_, kShareForKnownHang});
      for (const Finding& again : findings_in(outcome, target_)) {
        if (!again.is_like(finding)) continue;
        finding.case_id = id;
        finding.call = again.call;
        return;
      }
      if (outcome.ending != Ending::done) return;
    }
  }

  // Replays a fatal case, since only the driver sees a dying probe's output and resource limits. Returns
  // false if a limit is to blame.
  bool replay_death(Finding& finding, Result& result) {
    const std::string key = replay_key(finding, result);
    if (const auto earlier = replayed_.find(key); earlier != replayed_.end())
      return finding = earlier->second, true;
    const std::string site =
        join({result.routine, finding.signature, finding.function, text_of(finding.defect.conditions)}, "\n");
    if (silent_sites_.count(site) > 0) return true;
    const Outcome outcome = run_probe(target_, case_request(Task::replay, target_, finding.case_id),
                                      {timeout_, finding.kind == Kind::hang ? kShareForKnownHang : 1});
    if (outcome.starved) {
      result.broken = true;
      result.reason = outcome.error;
    } else if (outcome.is_fatal() && finding_from(outcome, target_).is_like(finding)) {
      if (outcome.output.empty() && finding.kind == Kind::crash && !finding.function.empty())
        silent_sites_.insert(site);
      finding = replayed_[key] = finding_from(outcome, target_);
    } else if (outcome.ending != Ending::interrupted) {
      finding.defect.is_intermittent = true;
    }
    return !outcome.starved;
  }

  std::vector<FailedCheck>& failed_;
  const Target& target_;
  Request request_;
  const double timeout_;
  size_t position_ = 0;
  std::vector<Failure> defects_;  // of the current check
  bool is_patient_ = false;       // the current check runs again, with no CPU limit of its own
  bool must_restart_ = false;
  RetryPolicy retries_;
  std::map<std::string, Finding> replayed_;
  std::set<std::string> silent_sites_;  // of crashes that recurred and printed nothing
};

}  // namespace

std::string replay_key(const Finding& finding, const Result& result) {
  const std::string parameters = finding.case_id.substr(check_of(finding.case_id).size());
  return join({result.policy().shares_calls ? result.routine : result.check, parameters, finding.signature,
               finding.function},
              "\n");
}

void FailedCheck::add_death(const Outcome& outcome, const Target& target) {
  const Finding& finding = deaths[outcome.last.case_index] = finding_from(outcome, target);
  Observation& seen = observations.emplace_back();
  seen.check = result->check;
  seen.key = outcome.last.case_index;
  seen.calls = 1;
  seen.ended_probe = true;
  Failure& failure = seen.failures.emplace_back();
  failure.kind = finding.kind;
  failure.severity = finding.severity;
  failure.signature = finding.signature;
  failure.is_death = true;
}

void study_failed_checks(std::vector<FailedCheck>& failed, const Target& target, Request request,
                         double timeout, const std::function<void(const FailedCheck&)>& on_end) {
  StudyRunner(failed, target, std::move(request), timeout).run(on_end);
}

bool RetryPolicy::allow_retry(const Outcome& outcome, Request& request) {
  // Counting threads needs the fault handler, and a library's workers may block it.
  if (outcome.last.step == kCountingStep && outcome.signal == SIGSEGV && outcome.last.stack.empty())
    return std::exchange(request.blas.counts_threads, false);
  const bool was_preloading =
      outcome.last.step == kPreloadStep || (outcome.last.step == kLoadStep && !outcome.last.in_case);
  if (request.task == Task::study && was_preloading && std::exchange(request.blas.preloads, false))
    return true;
  // Retry once, since the signal may have come from outside. A library that sends it will do so again.
  const std::string& check =
      request.checks[std::min<size_t>(outcome.last.check_index, request.checks.size() - 1)];
  return outcome.was_terminated() && std::exchange(terminated_check_, check) != check;
}

bool RetryPolicy::blame_emulator(const Outcome& outcome, Result& result) {
  const std::string said = last_line(outcome.output);
  if (!outcome.is_fatal() || !starts_with(said, "qemu-") || !contains(said, "Assertion")) return false;
  (result.findings.empty() ? result.skipped : result.broken) = true;
  result.reason = "QEMU itself failed: " + said;
  return true;
}

std::string error_outside_cases(const Outcome& outcome, const Target& target) {
  return outcome.ending == Ending::error
             ? outcome.error
             : "between cases, the probe " + finding_from(outcome, target).summary;
}

}  // namespace numport
