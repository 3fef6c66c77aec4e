// Runs a command again, as it is and with one thing changed at a time.
#pragma once

#include "driver/model/triage.h"
#include "driver/triage/tracer.h"

namespace numport {

class Reruns {
 public:
  explicit Reruns(const TriageOptions& options) : options_(options) {}

  // Runs it until its rate of failure is known. Returns the most telling run.
  Trace measure(Triage& triage);
  // Stops at the first change that cures it. They are tried from the smallest on.
  void look_for_cure(const Survey* survey, const ProcessFiles& files, Triage& triage);

 private:
  Trace run(const Launch& launch);
  bool may_run() const;

  const TriageOptions& options_;
  int runs_ = 0;
};

}  // namespace numport
