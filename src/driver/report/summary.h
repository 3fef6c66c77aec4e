// What a person reads at the end of a run.
#pragma once

#include "driver/model/report.h"

namespace numport {

struct SummaryStyle {
  bool verbose = false;  // every cause in full, however many screens that takes
  bool colour = false;
  bool replayed = false;
};

std::string summary_text(const Report& report, const SummaryStyle& style);

// Everything about one finding, in lines.
std::string finding_text(const Finding& finding);

}  // namespace numport
