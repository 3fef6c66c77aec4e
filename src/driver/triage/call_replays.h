// Ties a library's defect to a failure: by the arguments of the program's own calls, or by a cure for both.
#pragma once

#include "driver/model/triage.h"
#include "driver/triage/trace.h"

namespace numport {

struct Tie {
  enum class By { arguments, cure };

  By by;
  std::string check;
  Finding finding;
};

// The checks must have run. A tie's finding fails in the way that the trace ends, and has been replayed.
std::optional<Tie> tie_by_arguments(const Trace& trace, const Triage& triage);
std::optional<Tie> tie_by_cure(const Trace& trace, const Triage& triage);

// Whether the finding could end a program as the trace ends.
bool ends_alike(const Finding& finding, const Trace& trace);

}  // namespace numport
