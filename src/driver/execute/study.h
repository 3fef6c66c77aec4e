// Studies failed checks: a probe runs their remaining cases, and groups the failures into defects.
#pragma once

#include <functional>
#include <map>

#include "driver/launch/probe.h"
#include "driver/model/report.h"

namespace numport {

// A check that a sweep stopped at its first failure, which is its only finding until the study. With no
// observations, it is a check that the sweep left out because its routine had crashed.
struct FailedCheck {
  Result* result = nullptr;
  std::vector<Observation> observations;
  std::map<uint64_t, Finding> deaths;  // of the probe, by their observations' keys
  bool always_dies = false;

  void add_death(const Outcome& outcome, const Target& target);
};

// Equal for findings whose cases make the same call and end alike, so that one replay serves them all.
std::string replay_key(const Finding& finding, const Result& result);

// `request` is the sweep's request. Calls `on_end` for each check in order, even if the run is interrupted.
void study_failed_checks(std::vector<FailedCheck>& failed, const Target& target, Request request,
                         double timeout, const std::function<void(const FailedCheck&)>& on_end);

// Handles probe deaths during a case that are not the library's fault.
class RetryPolicy {
 public:
  // Whether to run the case again. May change `request` for the retry.
  bool allow_retry(const Outcome& outcome, Request& request);
  // Skips the check if the emulator is at fault, as when the child of a threaded process starts threads.
  static bool blame_emulator(const Outcome& outcome, Result& result);

 private:
  std::string terminated_check_;
};

// The error message for a probe that ended outside any case.
std::string error_outside_cases(const Outcome& outcome, const Target& target);

}  // namespace numport
