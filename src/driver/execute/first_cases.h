// Runs the first case of each check in another process than the sweep's, where addresses and timing differ.
#pragma once

#include <map>
#include <optional>

#include "driver/launch/probe.h"

namespace numport {

struct FirstCase {
  std::vector<Fingerprint> fingerprints;
  std::optional<Event> failure;
  std::optional<Outcome> death;
  std::string error;  // why the case did not run, if the library is not to blame
};

// By check. `request` is for a sweep.
std::map<std::string, FirstCase> run_first_cases(const Target& target, Request request, Timeout timeout);

}  // namespace numport
