#include "driver/execute/run.h"

#include <chrono>
#include <ctime>
#include <mutex>

#include "driver/diagnose/blas_causes.h"
#include "driver/diagnose/diagnosis.h"
#include "driver/diagnose/findings.h"
#include "driver/execute/batch.h"
#include "driver/execute/budget.h"
#include "driver/execute/completeness.h"
#include "driver/execute/digests.h"
#include "driver/execute/instructions.h"
#include "driver/execute/measure.h"
#include "driver/execute/soak.h"
#include "driver/execute/targets.h"
#include "driver/launch/turns.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/interrupt.h"
#include "driver/support/quoting.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

using Clock = std::chrono::steady_clock;

// Shares of a budget. The time between them is for studying and diagnosing what was found.
constexpr double kEndOfSweeps = 0.92;
constexpr double kEndOfDiagnosis = 1.04;

// Timed checks come last, one at a time.
void run_batches(std::vector<Batch> batches, const RunOptions& options, Report& report,
                 const RunObserver& observer) {
  const auto timed = std::stable_partition(batches.begin(), batches.end(), [&](const Batch& batch) {
    return !is_timed(report.results[batch.results[0]].check);
  });
  std::mutex mutex;
  const auto check_of_batch = [&](size_t index) { return report.results[batches[index].results[0]].check; };
  run_with_turns(timed - batches.begin(), options.jobs, check_of_batch, [&](size_t index) {
    run_batch(batches[index], options, report, [&](Result& result) {
      const std::lock_guard lock(mutex);
      observer.on_result(result);
    });
  });
  for (auto batch = timed; batch != batches.end(); ++batch) {
    Result& result = report.results[batch->results[0]];
    run_measurement(result, report.targets[batch->target], options);
    if (result.finished) observer.on_result(result);
  }
}

void finish_report(Report& report, const RunOptions& options, Clock::time_point start) {
  const bool is_out_of_time = options.budget_seconds > 0 && report.errors.empty();
  if (report.skip_unfinished(is_interrupted() ? "the run was interrupted"
                             : is_out_of_time ? "the budget ended before it did"
                                              : "the run could not go on"))
    report.interrupted |= is_interrupted();
  // Under a budget, a check that was interrupted keeps the result of its lower level.
  report.interrupted |= is_interrupted() && report.coverage().value_or(1) < 1;
  if (!report.interrupted) note_unreached(report);
  note_untested(report, options);
  if (std::any_of(report.targets.begin(), report.targets.end(),
                  [](const Target& t) { return t.platform.is_emulated(); })) {
    report.notes.emplace_back("QEMU shows neither weak memory ordering nor real timing");
  }
  report.seconds = std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

Report new_report(const RunOptions& options) {
  Report report;
  report.version = NUMPORT_VERSION;
  const time_t now = time(nullptr);
  tm parts;
  char text[32];
  strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
  report.started = text;
  report.level = options.selection.level;
  report.seed = options.seed;
  report.strict = options.strict;
  report.notes = options.notes;
  return report;
}

Report run_checks(const RunOptions& options, const RunObserver& observer) {
  const Clock::time_point start = Clock::now();
  Report report = new_report(options);
  std::vector<CheckInfo> checks;
  std::vector<Batch> batches;
  std::vector<size_t> soaked;
  try {
    checks = checks_to_run(options);
    Subjects subjects = wanted_subjects(checks, options);
    if (options.soak_seconds > 0) subjects.insert({Subject::blas, Subject::cuda});
    find_targets(options, subjects, report);
    if (options.soak_seconds > 0) soaked = choose_soak_targets(report, options, checks.empty());
    batches = plan_batches(report, checks, options);
    add_digests(report.targets);
  } catch (const Error&) {
    // Return a report even so, to replace that of any earlier run.
    if (!is_interrupted()) throw;
    report.interrupted = true;
    return report;
  }
  observer.on_plan(report);

  try {
    const Deadline deadline(end_of_budget(start, options.budget_seconds, kEndOfDiagnosis));
    if (options.budget_seconds > 0) {
      run_within_budget(batches, checks, options, end_of_budget(start, options.budget_seconds, kEndOfSweeps),
                        report, observer.on_result);
    } else {
      run_batches(batches, options, report, observer);
    }
    trace_to_blas(report, options.diagnoses, options.timeout, options.jobs);
    if (options.diagnoses) diagnose_causes(report, options.timeout, options.jobs);
    if (!soaked.empty())
      run_soak(report, soaked, options, [&](double seconds) { observer.on_soak(report, seconds); });
  } catch (const std::bad_alloc&) {
    report.errors.emplace_back("numport ran out of memory; a limit (ulimit -v or -d) may be too low");
  } catch (const std::exception& error) {
    report.errors.emplace_back(error.what());
  }
  finish_report(report, options, start);
  return report;
}

Report replay_case(const RunOptions& options, const std::string& case_id) {
  const Clock::time_point start = Clock::now();
  const Policy policy = policy_of(check_of(case_id));
  if (policy.schedule == Schedule::timed) {
    RunOptions only = options;
    only.selection.filters = {check_of(case_id)};
    return run_checks(only, {[](const Report&) {}, [](Result&) {}});
  }
  if (policy.schedule == Schedule::cluster)
    throw Error("cannot replay '" + case_id + "': it runs only under --launcher");
  const std::vector<CheckInfo> checks = list_checks(options.targets, {suite_of(case_id)});
  const auto check = std::find_if(checks.begin(), checks.end(), [&](const CheckInfo& c) {
    return c.id == without_suffix(check_of(case_id));
  });
  if (check == checks.end())
    throw Error("cannot replay '" + case_id + "': there is no check '" + check_of(case_id) + "'");
  Report report = new_report(options);
  find_targets(options, {policy.subject}, report);
  for (size_t index = 0; index < report.targets.size(); ++index) {
    const Target& target = report.targets[index];
    if (target.library.empty()) throw Error("cannot replay '" + case_id + "': " + target.skip_reason);
    if (!target.skip_reason.empty()) continue;
    const Outcome outcome =
        run_probe_with_retry(target, case_request(Task::replay, target, case_id), {options.timeout});
    if (outcome.ending == Ending::error) throw Error("cannot replay '" + case_id + "': " + outcome.error);
    Result& result = report.results.emplace_back();
    result.target = index;
    result.check = check_of(case_id);
    result.routine = check->routine;
    result.area = check->area;
    result.area_family = check->area_family;
    result.finished = outcome.ending != Ending::interrupted;
    result.findings = findings_in(outcome, target);
    for (Finding& finding : result.findings) {
      complete_finding(finding, result, target, options);
      if (const Event* example = outcome.find(EventType::example))
        finding.defect = defect_of(example->example);
    }
    if (const Event* totals = outcome.find(EventType::totals)) result.add(totals->totals);
  }
  finish_report(report, options, start);
  return report;
}

std::string program_of_case(const Target& target, const Result& result, const std::string& case_id,
                            const std::string& file) {
  Request request = case_request(Task::emit, target, case_id);
  for (const Finding& finding : result.findings) request.program.signatures.push_back(finding.signature);
  request.program.build_command = build_instructions(target, case_id, file);
  const Outcome outcome = run_probe(target, request, {60});
  const Event* program = outcome.find(EventType::program);
  if (program == nullptr) throw Error("cannot write a program for '" + case_id + "': " + outcome.error);
  return program->text;
}

}  // namespace numport
