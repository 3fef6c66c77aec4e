#include "driver/execute/first_cases.h"

#include <utility>

#include "driver/execute/study.h"

namespace numport {
namespace {

// A probe that cannot start would otherwise be tried twice for every check.
constexpr int kMostErrors = 3;

}  // namespace

std::map<std::string, FirstCase> run_first_cases(const Target& target, Request request, Timeout timeout) {
  std::map<std::string, FirstCase> cases;
  const auto take = [&](const Event& event) {
    if (event.type == EventType::totals) cases[event.check].fingerprints = event.totals.fingerprints;
    if (event.type == EventType::observation) cases[event.check].failure = event;
  };
  request.resume.end_case = 1;
  std::string retried_check;
  int errors = 0;
  for (std::vector<std::string>& checks = request.checks; !checks.empty();) {
    const Outcome outcome = run_probe(target, request, timeout, take);
    if (outcome.ending == Ending::done || outcome.ending == Ending::interrupted ||
        outcome.last.check_index >= checks.size())
      break;
    checks.erase(checks.begin(), checks.begin() + outcome.last.check_index);
    if (outcome.is_fatal() && outcome.last.in_case && !outcome.was_terminated()) {
      cases[checks[0]].death = outcome;
    } else if (std::exchange(retried_check, checks[0]) != checks[0]) {
      continue;
    } else {
      cases[checks[0]].error = error_outside_cases(outcome, target);
      if (++errors == kMostErrors) {
        for (const std::string& check : checks) cases[check].error = cases[checks[0]].error;
        break;
      }
    }
    checks.erase(checks.begin());
  }
  return cases;
}

}  // namespace numport
