// Runs a command again, as it is and with one thing changed at a time.
#pragma once

#include "driver/model/triage.h"
#include "driver/triage/tracer.h"

namespace numport {

class Reruns {
 public:
  explicit Reruns(const TriageOptions& options) : options_(options) {}

  // The first run, which needs no consent from the user.
  Trace run_first(Triage& triage);
  // Reruns the command, if allowed, until its failure rate is known. Returns the most informative run.
  Trace measure(Trace first, Triage& triage);
  // Tries changes, the smallest first, until one cures the failure. If reruns are not allowed, only lists
  // them.
  void look_for_cure(const Inventory* inventory, const ProcessFiles& files, Triage& triage);
  // One more run, behind `wrapper`, if reruns are allowed.
  std::optional<Trace> run_changed(const std::vector<std::string>& wrapper, const Environment& variables,
                                   const Triage& triage);

 private:
  Trace run(const Launch& launch);
  bool may_run(const Triage& triage) const;

  const TriageOptions& options_;
  int runs_ = 0;
};

}  // namespace numport
