#include "driver/diagnose/experiments.h"

#include <algorithm>
#include <cmath>

#include "driver/diagnose/findings.h"
#include "protocol/case_id.h"

namespace numport {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kRunsIfCertain = 3;
constexpr int kRunsIfIntermittent = 12;
constexpr int kMostRunsForAPass = 30;
constexpr double kChanceOfAFalsePass = 0.02;

}  // namespace

Experiments::Experiments(const Finding& finding, const Target& target, double timeout, double seconds)
    : finding_(finding),
      target_(target),
      timeout_(timeout),
      deadline_(Clock::now() + std::chrono::milliseconds(static_cast<int64_t>(seconds * 1000))),
      check_(check_of(finding.case_id)) {}

void Experiments::measure_rate() {
  const Clock::time_point halfway = Clock::now() + (deadline_ - Clock::now()) / 2;
  // A study has run a single call many times, and marked it if it ever passed.
  const bool is_studied = !finding_.defect.cases.empty() || !finding_.defect.reference_cases.empty();
  const bool is_steady =
      is_studied && policy_of(check_).is_one_call && target_.threads <= 1 && !finding_.defect.is_intermittent;
  const int runs_if_certain = is_steady                          ? 1
                              : target_.subject == Subject::blas ? kRunsIfCertain
                                                                 : kRunsIfCertain - 1;
  while (runs_ < (failures_ == runs_ ? runs_if_certain : kRunsIfIntermittent) &&
         (runs_ == 0 || Clock::now() < halfway)) {
    failures_ += fails_once(target_, finding_.case_id).value_or(true) ? 1 : 0;
    ++runs_;
  }
  const double pass_rate = 1 - static_cast<double>(failures_) / runs_;
  if (failures_ == 0) return;
  runs_for_a_pass_ =
      pass_rate == 0
          ? (is_steady ? 1 : 2)
          : std::min(kMostRunsForAPass,
                     static_cast<int>(std::ceil(std::log(kChanceOfAFalsePass) / std::log(pass_rate))));
}

int64_t Experiments::value_of(const std::string& name, int64_t simplest) const {
  for (const auto& [key, value] : parameters_of(finding_.case_id)) {
    if (key == name) return std::stoll(value);
  }
  return simplest;
}

std::optional<bool> Experiments::fails_with(const Environment& parameters, const Environment& variables,
                                            int threads) {
  Parameters changed;
  for (const auto& parameter : parameters_of(finding_.case_id)) {
    if (parameters.count(parameter.first) == 0) changed.push_back(parameter);
  }
  std::copy_if(parameters.begin(), parameters.end(), std::back_inserter(changed),
               [](const auto& p) { return !p.second.empty(); });
  Target target = target_;
  if (threads > 0) target.threads = threads;
  for (const auto& [name, value] : variables) target.variables.given[name] = value;
  for (int run = 0; run < runs_for_a_pass_; ++run) {
    if (Clock::now() > deadline_) return std::nullopt;
    const std::optional<bool> failed = fails_once(target, case_id(check_, changed));
    if (failed != false) return failed;
  }
  return false;
}

std::optional<bool> Experiments::fails_once(const Target& target, const std::string& id) {
  const Outcome outcome = run_probe(target, case_request(Task::replay, target, id),
                                    {timeout_, finding_.kind == Kind::hang ? kShareForKnownHang : 1});
  const std::vector<Finding> findings = findings_in(outcome, target);
  // A race that gives a wrong answer one time may crash the next.
  const auto same_trouble = [&](const Finding& other) {
    return other.kind == finding_.kind || other.severity == Severity::fail;
  };
  const bool refused_to_start =
      outcome.is_fatal() && outcome.signal == SIGABRT && finding_.signature != "SIGABRT";
  if (!refused_to_start && std::any_of(findings.begin(), findings.end(), same_trouble)) return true;
  if (outcome.ending != Ending::done) return std::nullopt;
  return false;
}

}  // namespace numport
