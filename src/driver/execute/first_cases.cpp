#include "driver/execute/first_cases.h"

namespace numport {

std::map<std::string, FirstCase> run_first_cases(const Target& target, Request request, Timeout timeout) {
  std::map<std::string, FirstCase> cases;
  const auto take = [&](const Event& event) {
    if (event.type == EventType::totals) cases[event.check].fingerprints = event.totals.fingerprints;
    if (event.type == EventType::observation) cases[event.check].failure = event;
  };
  request.resume.end_case = 1;
  for (std::vector<std::string>& checks = request.checks; !checks.empty();) {
    const Outcome outcome = run_probe(target, request, timeout, take);
    if (!outcome.is_fatal() || outcome.last.check_index >= checks.size()) break;
    if (outcome.last.in_case && !outcome.was_terminated())
      cases[checks[outcome.last.check_index]].death = outcome;
    checks.erase(checks.begin(), checks.begin() + outcome.last.check_index + 1);
  }
  return cases;
}

}  // namespace numport
