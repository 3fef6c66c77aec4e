#include "driver/execute/batch.h"

#include <algorithm>
#include <utility>

#include "driver/diagnose/findings.h"
#include "driver/diagnose/shrink.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr int kHopelessChecksPerRoutine = 3;
constexpr int kHopelessBreakdowns = 3;

// As when the child of a threaded process starts threads.
bool is_emulators_own(const Outcome& outcome) {
  const std::string said = last_line(outcome.output);
  return outcome.is_fatal() && starts_with(said, "qemu-") && contains(said, "Assertion");
}

class BatchRunner {
 public:
  BatchRunner(const Batch& batch, const RunOptions& options, Report& report, DeathToll& toll,
              const std::function<void(Result&)>& on_result)
      : batch_(batch),
        options_(options),
        report_(report),
        target_(report.targets[batch.target]),
        toll_(toll),
        on_result_(on_result) {}

  void run() {
    while (position_ < batch_.results.size()) {
      const size_t first = position_;
      const Outcome outcome = run_probe(target_, sweep_request(), toll_.timeout(options_.timeout),
                                        [this](const Event& event) { take(event); });
      for (const Finding& finding : reported_) add_finding(finding);
      reported_.clear();
      if (outcome.ending == Ending::interrupted) return finish_findings();
      if (outcome.ending == Ending::done || position_ == batch_.results.size()) continue;
      // Counting threads needs the fault handler, and a library's workers may block it.
      if (counts_threads_ && outcome.last.step == kCountingStep && outcome.signal == SIGSEGV &&
          outcome.last.stack.empty()) {
        counts_threads_ = false;
        progress_.next_case = outcome.last.case_index;
        continue;
      }
      // It may have come from outside. A library that sends it itself will do so again.
      if (outcome.was_terminated() && !std::exchange(progress_.was_terminated, true)) {
        if (outcome.last.in_case && outcome.last.check_index == position_ - first) {
          current().calls += outcome.last.calls;
          progress_.next_case = outcome.last.case_index;
        }
        continue;
      }
      if (is_emulators_own(outcome)) {
        current().skipped = true;
        current().reason = "QEMU itself failed: " + last_line(outcome.output);
        finish_check();
        continue;
      }
      // A library that damages the heap can end the probe between calls. The last call takes the
      // blame; if that belongs to an earlier check, this one gets a new process.
      if (outcome.is_fatal() && (outcome.last.in_case || outcome.last.calls > 0)) {
        take_death(outcome);
      } else if (position_ == first) {
        take_breakdown(outcome);
      }
    }
  }

 private:
  Result& current() { return report_.results[batch_.results[position_]]; }

  Request request_of(Task task) {
    Request request = request_for(task, target_, current().suite());
    request.level = options_.selection.level;
    request.seed = options_.seed;
    return request;
  }

  Request sweep_request() {
    Request request = request_of(Task::sweep);
    for (size_t next = position_; next < batch_.results.size(); ++next)
      request.checks.push_back(report_.results[batch_.results[next]].check);
    if (request.ranks > 0) request.ranks = ranks_of_check(current().check, target_, request.level);
    request.first_case = progress_.next_case;
    request.avoid = progress_.deaths.variants_to_avoid(options_.selection.level);
    request.counts_threads = counts_threads_;
    return request;
  }

  void take(const Event& event) {
    if (position_ == batch_.results.size() || event.check != current().check) return;
    if (event.type == EventType::resume) progress_.next_case = event.next_case;
    if (event.type == EventType::failure) {
      const Finding finding = finding_from(event.failure, target_);
      const auto earlier = std::find_if(reported_.begin(), reported_.end(),
                                        [&](const Finding& f) { return f.is_like(finding); });
      (earlier == reported_.end() ? reported_.emplace_back() : *earlier) = finding;
    }
    if (event.type != EventType::totals) return;
    Result& result = current();
    result.add(event.totals);
    progress_.avoided += event.totals.avoided;
    for (const Finding& finding : reported_) add_finding(finding);
    reported_.clear();
    if (!event.totals.finished) return;
    if (result.threads == 1 && result.findings.empty()) {
      result.skipped = true;
      result.reason = "the library never used a second thread";
    }
    if (result.calls == 0 && result.findings.empty() && result.figures.empty() && !result.skipped &&
        target_.subject != Subject::blas) {
      result.skipped = true;
      result.reason = "it has no case for these numbers of ranks";
    }
    if (progress_.avoided > 0)
      result.reason = counted(progress_.avoided, "case") + " like those that ended the process did not run";
    hopeless_checks_ = breakdowns_ = 0;
    finish_check();
  }

  // Returns null if the check has one like it already.
  Finding* add_finding(const Finding& finding) {
    for (Finding& earlier : current().findings) {
      if (!earlier.is_like(finding)) continue;
      earlier.count += finding.count;
      if (earlier.pattern != finding.pattern) earlier.pattern.clear();
      return nullptr;
    }
    return &current().findings.emplace_back(finding);
  }

  // A sweep records only the number of its case.
  void describe(Finding& finding, uint64_t case_index) {
    Request request = request_of(Task::describe);
    request.checks = {current().check};
    request.first_case = case_index;
    const Outcome described = run_probe(target_, request, {options_.timeout});
    finding.case_id = described.last.case_id.empty() ? current().check : described.last.case_id;
    finding.call = described.last.call;
  }

  void take_death(const Outcome& outcome) {
    Result& result = current();
    result.calls += outcome.last.calls;
    if (Finding* finding = add_finding(finding_from(outcome, target_))) {
      if (finding->case_id.empty()) describe(*finding, outcome.last.case_index);
      // Each try costs a launch, which a job's warning is not worth.
      if (outcome.ranks.empty() || finding->severity == Severity::fail)
        toll_.shrink_once(result.routine, *finding, [&](double seconds) {
          shrink_finding(*finding, target_, options_.timeout, seconds);
        });
    }
    result.seconds += progress_.deaths.add(outcome, toll_);
    progress_.next_case = outcome.last.case_index + 1;
    if (!progress_.deaths.are_too_many(toll_)) return;

    result.reason = "the cases after number " + std::to_string(progress_.next_case) +
                    " did not run, since so many ended the process";
    const std::string routine = result.routine;
    // Each pair of devices is worth a try until the time for deaths is spent.
    const bool hopeless = result.suite() == "cuda"
                              ? toll_.is_spent()
                              : result.calls == 0 && (result.suite() == "blas" || result.suite() == "abi");
    hopeless_checks_ = hopeless ? hopeless_checks_ + 1 : 0;
    finish_check();
    while (hopeless_checks_ >= kHopelessChecksPerRoutine && position_ < batch_.results.size() &&
           current().routine == routine) {
      current().skipped = true;
      current().reason = "every call of it so far has ended the process";
      finish_check();
    }
    if (position_ < batch_.results.size() && current().routine != routine) hopeless_checks_ = 0;
  }

  // No case was running, so the library is not to blame as far as anyone can tell.
  void take_breakdown(const Outcome& outcome) {
    const std::string reason = outcome.ending == Ending::error
                                   ? outcome.error
                                   : "between cases, the probe " + finding_from(outcome, target_).summary;
    if (outcome.starved) toll_.add_restart(outcome.seconds, false);
    // A job that cannot start would fail again for every check. A shortage may strike one routine alone.
    const bool is_job = !outcome.ranks.empty();
    const bool keeps_failing = (outcome.starved || is_job) && ++breakdowns_ >= kHopelessBreakdowns;
    const bool hopeless = (outcome.starved && toll_.is_spent()) || (keeps_failing && is_job);
    const std::string routine = current().routine;
    do {
      current().broken = true;
      current().reason = reason;
      finish_check();
    } while (position_ < batch_.results.size() &&
             (hopeless || (keeps_failing && current().routine == routine)));
  }

  void finish_findings() {
    if (position_ == batch_.results.size()) return;
    for (Finding& finding : current().findings)
      complete_finding(finding, current(), target_, options_.timeout);
  }

  void finish_check() {
    finish_findings();
    current().finished = true;
    on_result_(current());
    ++position_;
    progress_ = CheckProgress();
  }

  struct CheckProgress {
    uint64_t next_case = 0;
    uint64_t avoided = 0;
    bool was_terminated = false;
    CheckDeaths deaths;
  };

  const Batch& batch_;
  const RunOptions& options_;
  Report& report_;
  const Target& target_;
  DeathToll& toll_;
  const std::function<void(Result&)>& on_result_;
  size_t position_ = 0;
  CheckProgress progress_;
  std::vector<Finding> reported_;  // by the running process, for the current check
  bool counts_threads_ = true;
  int hopeless_checks_ = 0;
  int breakdowns_ = 0;  // in a row
};

}  // namespace

void run_batch(const Batch& batch, const RunOptions& options, Report& report, DeathToll& toll,
               const std::function<void(Result&)>& on_result) {
  BatchRunner(batch, options, report, toll, on_result).run();
}

}  // namespace numport
