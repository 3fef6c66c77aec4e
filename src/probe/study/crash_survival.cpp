#include "probe/study/crash_survival.h"

#include <algorithm>

namespace numport {
namespace {

constexpr int kFirstChecked = 4;
constexpr int kCheckedEvery = 32;

std::string outcome_of(const Observation& seen) {
  std::string outcome;
  for (const Failure& failure : seen.failures) {
    outcome.append(name_of(failure.kind)).append(" ").append(failure.signature).append(" ");
    // The target of a bad jump is in no module, and may differ with each case.
    const auto place = std::find_if(failure.stack.begin(), failure.stack.end(),
                                    [](const CodeAddress& frame) { return !frame.module.empty(); });
    if (place != failure.stack.end()) outcome += std::to_string(place->offset);
  }
  return outcome;
}

}  // namespace

bool CrashSurvival::learn(const Observation& fresh) {
  return is_allowed_ && outcomes_.emplace(outcome_of(fresh), 0).second;
}

bool CrashSurvival::believes(const Observation& of_survivor) {
  const auto known = outcomes_.find(outcome_of(of_survivor));
  if (known == outcomes_.end()) return false;
  const int count = ++known->second;
  return count > kFirstChecked && count % kCheckedEvery != 0;
}

void CrashSurvival::compare(const Observation& of_survivor, const Observation& fresh) {
  if (outcome_of(of_survivor) != outcome_of(fresh)) is_allowed_ = false;
}

}  // namespace numport
