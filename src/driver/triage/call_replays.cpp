#include "driver/triage/call_replays.h"

#include <algorithm>
#include <csignal>

#include "driver/diagnose/findings.h"
#include "driver/launch/probe.h"
#include "driver/support/interrupt.h"
#include "driver/support/parallel.h"
#include "driver/triage/platform_checks.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kMostReplays = 200;
constexpr double kMostWorkOfReplay = 1e9;
constexpr uint64_t kSmallestPage = 4096;
constexpr uint64_t kReachOfOverrun = 512;

std::vector<Finding> replayed(const Target& target, const std::string& id) {
  return findings_in(run_probe(target, case_request(Task::replay, target, id), {}), target);
}

bool is_small(const RecordedCall& call) {
  double work = 1;
  for (const auto& parameter : call.parameters)
    work *= std::max(1.0, std::abs(atof(parameter.second.c_str())));
  return work <= kMostWorkOfReplay;
}

bool has_called(const Trace& trace, const std::string& routine) {
  return std::any_of(trace.calls.begin(), trace.calls.end(),
                     [&](const RecordedCall& call) { return call.routine == routine; });
}

}  // namespace

bool ends_alike(const Finding& finding, const Trace& trace) {
  if (trace.is_hang()) return finding.kind == Kind::hang;
  if (trace.end == Trace::End::exited)
    return finding.severity == Severity::fail &&
           (finding.kind == Kind::wrong_result || finding.kind == Kind::precision ||
            finding.signature == "exit");
  if (trace.was_sent) return false;
  if (trace.code == SIGILL) return finding.kind == Kind::illegal_instruction;
  // A small overrun faults only just across the edge of a page, and so never at a null pointer.
  if (finding.kind == Kind::out_of_bounds && finding.severity == Severity::warn)
    return trace.code == SIGSEGV && trace.address.value_or(0) >= kLowestMapping &&
           (trace.address.value_or(0) + kReachOfOverrun) % kSmallestPage < 2 * kReachOfOverrun;
  return finding.kind == Kind::crash || finding.kind == Kind::out_of_bounds ||
         finding.kind == Kind::register_clobber || finding.kind == Kind::device_fault;
}

std::optional<Tie> tie_by_arguments(const Trace& trace, const Triage& triage) {
  // An error that the output explains, such as a lack of memory, does not come from a wrong answer.
  const auto is_explained = [](const Mechanism& mechanism) { return mechanism.side != Side::unknown; };
  std::vector<RecordedCall> calls;
  if (trace.last_call && part_of(faulting_frame(trace.threads[0].frames), nullptr) == Part::blas)
    calls = {*trace.last_call};
  if (trace.end == Trace::End::exited &&
      std::none_of(triage.mechanisms.begin(), triage.mechanisms.end(), is_explained))
    calls = trace.calls;

  std::vector<std::pair<const Result*, std::string>> replays;
  for (const RecordedCall& call : calls) {
    for (const Result& result : triage.checks.results) {
      if (result.routine == call.routine && !result.skipped && result.policy().occasion == Occasion::any &&
          is_small(call) && call.null_array.empty())
        replays.emplace_back(&result, case_id(result.check, call.parameters));
    }
  }
  std::stable_partition(replays.begin(), replays.end(),
                        [](const auto& own) { return !own.first->findings.empty(); });
  replays.resize(std::min(replays.size(), kMostReplays));

  const RunOptions options = options_like(trace.files);
  std::vector<std::optional<Tie>> ties(replays.size());
  run_parallel(replays.size(), options.jobs, [&](size_t index) {
    const Result& result = *replays[index].first;
    const Target& target = triage.checks.targets[result.target];
    for (Finding& finding : replayed(target, replays[index].second)) {
      if (!ends_alike(finding, trace)) continue;
      complete_finding(finding, result, target, options);
      ties[index] = {Tie::By::arguments, result.check, finding};
    }
  });
  const auto first = std::find_if(ties.begin(), ties.end(), [](const auto& tie) { return tie.has_value(); });
  return first == ties.end() ? std::nullopt : *first;
}

std::optional<Tie> tie_by_cure(const Trace& trace, const Triage& triage) {
  if (trace.end != Trace::End::exited || triage.experiments.empty() || !triage.experiments.back().cures)
    return {};
  const Environment& cure = triage.experiments.back().variables;
  const bool is_of_threads = !cure.empty() && contains(thread_variables(), cure.begin()->first);
  for (const Result& result : triage.checks.results) {
    for (const Finding& finding : result.findings) {
      if (!ends_alike(finding, trace) || !has_called(trace, result.routine) || is_interrupted()) continue;
      Target cured = triage.checks.targets[result.target];
      for (const auto& [name, value] : cure) cured.variables.given[name] = value;
      // A case sets its own threads, so its diagnosis tells whether one thread cures it.
      if (is_of_threads ? contains(finding.diagnosis.workaround, "_NUM_THREADS=1")
                        : !finding.defect.is_intermittent && replayed(cured, finding.case_id).empty())
        return Tie{Tie::By::cure, result.check, finding};
    }
  }
  return {};
}

}  // namespace numport
