#include "driver/model/forecast.h"

namespace numport {

double guessed_seconds(const Policy& policy, const Target& target) {
  constexpr double kSecondsOfScript = 0.3;
  constexpr double kSecondsOfJob = 0.1;
  constexpr double kSecondsOfOtherCheck = 0.01;
  const double emulation_slowness = policy.is_job ? 3 : 20;  // a job mostly waits
  const double seconds = policy.runs_scripts && policy.varies_threads ? kSecondsOfScript
                         : policy.is_job                              ? kSecondsOfJob
                                                                      : kSecondsOfOtherCheck;
  return seconds * (target.platform.is_emulated() ? emulation_slowness : 1);
}

Forecast::Key Forecast::key_of(const Result& result) {
  return {result.target, result.suite(), result.group(), result.policy().varies_threads};
}

Forecast::Forecast(const Report& report) {
  for (const Result& result : report.results) {
    if (result.finished) continue;
    Group& group = groups_[key_of(result)];
    if (group.left++ == 0) group.guess = guessed_seconds(result.policy(), report.targets[result.target]);
  }
}

void Forecast::finish(const Result& result) {
  const auto group = groups_.find(key_of(result));
  if (group == groups_.end() || group->second.left == 0) return;
  --group->second.left;
  ++group->second.done;
  group->second.seconds += result.seconds;
}

double Forecast::share_done() const {
  double done = 0;
  double left = 0;
  for (const auto& [key, group] : groups_) {
    done += group.seconds;
    // The guess counts as one more check that is done.
    left +=
        static_cast<double>(group.left) * (group.seconds + group.guess) / static_cast<double>(group.done + 1);
  }
  return left > 0 ? done / (done + left) : 1;
}

}  // namespace numport
