// Decides when a worker may carry on after a crash, which saves a fork, and when to believe one that has. A
// crash may leave the library in any state, so new workers check its answers.
#pragma once

#include <map>
#include <string>

#include "protocol/messages.h"

namespace numport {

class CrashSurvival {
 public:
  explicit CrashSurvival(bool is_allowed = false) : is_allowed_(is_allowed) {}

  bool is_allowed() const { return is_allowed_; }

  // Takes the answer of a worker that had not crashed before. Returns whether its outcome is new.
  bool learn(const Observation& fresh);
  // If not, a new worker must run the case again. That is so for an outcome that no new worker has had, and
  // for a sample of the others.
  bool believes(const Observation& of_survivor);
  // One disagreement forbids it.
  void compare(const Observation& of_survivor, const Observation& fresh);

 private:
  bool is_allowed_;
  std::map<std::string, int> outcomes_;  // of new workers, with how often survivors have had them
};

}  // namespace numport
