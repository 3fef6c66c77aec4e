#include "driver/cli/review.h"

#include "driver/known/catalogue.h"
#include "driver/report/json.h"
#include "protocol/text.h"

namespace numport {

Review::Review(const OutputOptions& output)
    : baseline_(output.baseline.empty() ? Baseline()
                                        : Baseline(read_report(output.baseline), output.baseline)),
      waivers_(output.waivers) {}

void Review::mark(Result& result, const Report& run) const {
  look_up_in_catalogue(result, run.targets[result.target]);
  baseline_.mark_known(result, run);
  waivers_.mark(result, run.targets[result.target]);
}

void Review::mark(Report& report) const {
  for (Result& result : report.results) mark(result, report);
  for (const std::string& complaint : waivers_.complaints(report)) {
    if (!contains(report.notes, complaint)) report.notes.push_back(complaint);
  }
}

}  // namespace numport
