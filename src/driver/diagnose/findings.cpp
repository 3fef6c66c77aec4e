#include "driver/diagnose/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "driver/diagnose/blame.h"
#include "driver/diagnose/symbols.h"
#include "driver/support/quoting.h"
#include "driver/support/secrets.h"
#include "protocol/case_id.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kOutputBytes = 600;

std::string end_of_output(const Outcome& outcome) {
  const std::string output = public_output(outcome.output);
  return output.substr(output.size() - std::min(output.size(), kOutputBytes));
}

// Returns " in FUNCTION", or nothing.
std::string add_stack(Finding& finding, const std::vector<CodeAddress>& stack, const Target& target) {
  for (const CodeAddress& address : stack)
    finding.stack.push_back(name_frame(address, target.platform.sysroot).text);
  const Frame culprit = culprit_in(stack, target.platform.sysroot);
  finding.function = culprit.function;
  return culprit.text.empty() ? "" : " in " + culprit.place();
}

// Fills in `finding.stuck`. Returns the deepest stack that is in the library, usually the calling thread's.
std::vector<CodeAddress> add_stuck_threads(Finding& finding, const Outcome& outcome, const Target& target) {
  std::map<std::string, size_t> places;
  std::vector<CodeAddress> deepest;
  for (const std::vector<CodeAddress>& stack : outcome.stuck) {
    const Frame culprit = culprit_in(stack, target.platform.sysroot);
    ++places[culprit.text.empty() ? "outside the library" : "in " + culprit.place()];
    if (!culprit.text.empty() && stack.size() > deepest.size()) deepest = stack;
  }
  for (const auto& [place, count] : places) finding.stuck.push_back(counted(count, "thread") + " " + place);
  return deepest;
}

void describe_signal(Finding& finding, const Outcome& outcome, const std::string& place) {
  const GuardFault& guard = outcome.last.guard;
  finding.summary = signal_name(outcome.signal) + place;
  if (guard.side != GuardFault::none) {
    finding.summary += ", " + counted(guard.distance, "byte") +
                       (guard.side == GuardFault::after    ? " past "
                        : guard.side == GuardFault::before ? " before "
                                                           : " into ") +
                       guard.operand.get();
  } else if ((outcome.signal == SIGSEGV || outcome.signal == SIGBUS) && !finding.stack.empty()) {
    finding.summary += fmt::format(", at address 0x{:x}", outcome.last.address);
  }
  if (outcome.signal == SIGKILL) finding.summary += ", as when memory runs out";
}

Finding finding_of_death(const Outcome& outcome, const Target& target) {
  Finding finding;
  finding.severity = outcome.last.severity;
  finding.case_id = outcome.last.case_id;
  finding.call = outcome.last.call;
  finding.output = end_of_output(outcome);
  const std::string place = add_stack(
      finding, outcome.stuck.empty() ? outcome.last.stack : add_stuck_threads(finding, outcome, target),
      target);
  if (outcome.ending == Ending::flooded) {
    finding.kind = Kind::hang;
    finding.signature = "flood";
    finding.summary = "floods its output" + place + ", and was stopped";
    return finding;
  }
  const Failure death =
      outcome.ending == Ending::hung ? death_by_hang() : death_by(outcome.signal, outcome.last.guard);
  finding.kind = death.kind;
  finding.signature = death.signature;
  if (outcome.signal == kCpuLimitSignal) {
    finding.summary = "hangs" + place + ", spinning";
  } else if (outcome.ending == Ending::hung) {
    finding.summary = "hangs" + place +
                      (!outcome.ranks.empty() ? ""
                       : outcome.asleep       ? ", with every thread asleep"
                                              : ", spinning");
  } else if (outcome.signal != 0) {
    describe_signal(finding, outcome, place);
  } else {
    finding.summary = "ends the process with exit(" + std::to_string(outcome.exit_code) + ")";
  }
  if (outcome.left_pid != 0)
    finding.summary += fmt::format("; process {} could not be killed, and was left", outcome.left_pid);
  if (outcome.last.in_child) finding.summary.insert(0, "in the child, ");
  const std::string said = last_line(outcome.output);
  if (!said.empty() && !starts_with(said, "qemu: ")) finding.summary += ", after printing \"" + said + "\"";
  return finding;
}

std::string replay_command(const Finding& finding, const Result& result, const Target& target,
                           const RunOptions& options) {
  std::vector<std::string> words = {"numport", "replay", finding.case_id};
  const Parameters parameters = parameters_of(finding.case_id);
  const bool makes_earlier_calls = result.policy().runs_scripts ||
                                   std::any_of(parameters.begin(), parameters.end(),
                                               [](const auto& pair) { return pair.first == kEarlierCalls; });
  // The case passed alone and may depend on earlier calls, so rerun the whole check.
  if (finding.defect.is_intermittent && finding.defect.conditions.empty() && !makes_earlier_calls) {
    words = {"numport",  "run",
             "--filter", result.check,
             "--level",  name_of(options.selection.level),
             "--seed",   std::to_string(options.seed)};
    std::vector<std::string> ranks;
    ranks.reserve(target.ranks.size());
    for (const int count : target.ranks) ranks.push_back(std::to_string(count));
    if (!ranks.empty()) words.insert(words.end(), {"--ranks", join(ranks, ",")});
  }
  for (const std::string& flag : target.flags(result.check)) words.push_back(flag);
  if (options.timeout > 0) words.insert(words.end(), {"--timeout", fmt::format("{:g}", options.timeout)});
  // Without --strict, the replay of a warning would pass.
  if (finding.severity == Severity::warn) words.emplace_back("--strict");
  return shell_command(words);
}

// Most findings are grouped by the code that their routines share. A library treats special values alike in
// every precision, and an illegal instruction is one cause wherever it shows.
std::string area_of(const Finding& finding, const Result& result) {
  if (finding.kind == Kind::illegal_instruction) return finding.signature;
  if (finding.kind != Kind::special_value) return result.area;
  return result.group() + ":" + (result.area_family.empty() ? result.area : result.area_family);
}

std::string place_of_cause(const Finding& finding, const Result& result) {
  const std::string scenario = result.group() + ":";
  switch (result.policy().grouping) {
    case CauseGrouping::by_area: break;
    case CauseGrouping::by_area_and_pair: return area_of(finding, result) + suffix_of(result.check);
    case CauseGrouping::by_signature: return finding.signature;
    case CauseGrouping::by_signature_or_function:
      return finding.severity == Severity::warn ? finding.signature
             : finding.function.empty()         ? result.area
                                                : finding.function;
    case CauseGrouping::by_group: return result.group();
    case CauseGrouping::by_scenario: return scenario + name_of(finding.severity);
    case CauseGrouping::by_scenario_and_area:
      return scenario + (finding.kind == Kind::crash ? name_of(finding.severity) : area_of(finding, result));
  }
  return area_of(finding, result);
}

std::string cause_of(const Finding& finding, const Result& result, const Target& target) {
  const std::string place = place_of_cause(finding, result);
  if (target.subject != Subject::mpi && target.subject != Subject::gloo)
    return name_of(finding.kind) + (":" + place);
  // The kind is left out, since one broken collective causes several kinds of finding.
  return starts_with(finding.signature, "value:") ? finding.signature : place + "." + suffix_of(result.check);
}

}  // namespace

Finding finding_from(const Failure& failure, const Target& target) {
  Finding finding;
  static_cast<Symptom&>(finding) = failure;
  finding.summary += add_stack(finding, failure.stack, target);
  put_on_ranks(finding, failure.ranks, failure.host, "");
  return finding;
}

Finding finding_from(const Outcome& outcome, const Target& target) {
  if (outcome.ranks.empty()) return finding_of_death(outcome, target);
  const std::vector<int> ranks = ranks_to_blame(outcome, target);
  const RankState& first = outcome.ranks[ranks.empty() ? 0 : ranks[0]];
  Outcome own = outcome;
  if (!first.stack.empty()) own.last.stack = first.stack;
  Finding finding = finding_of_death(own, target);
  if (outcome.ending == Ending::hung) finding.stuck = locations(outcome, target);
  if (outcome.ending == Ending::hung && !first.refusal.empty()) {
    finding.kind = Kind::api_error;
    finding.signature = "refused";
    finding.summary = first.refusal;
  }
  put_on_ranks(finding, ranks, first.host, first.operation);
  return finding;
}

std::vector<Finding> findings_in(const Outcome& outcome, const Target& target) {
  std::vector<Finding> findings;
  for (const Event& event : outcome.events) {
    if (event.type == EventType::failure)
      findings.emplace_back(finding_from(event.failure, target)).output = end_of_output(outcome);
  }
  if (outcome.is_fatal()) findings.push_back(finding_from(outcome, target));
  return findings;
}

Defect defect_of(const Example& example) {
  Defect defect;
  defect.has_cases = true;
  defect.examples = {example};
  for (const auto& [name, values] : example) {
    Condition& condition = defect.conditions.emplace_back();
    condition.name = name;
    condition.among = values;
  }
  return defect;
}

void complete_finding(Finding& finding, const Result& result, const Target& target,
                      const RunOptions& options) {
  finding.replay = replay_command(finding, result, target, options);
  finding.pattern = text_of(finding.defect.conditions);

  finding.cause = cause_of(finding, result, target);
}

}  // namespace numport
