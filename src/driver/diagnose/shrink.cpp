#include "driver/diagnose/shrink.h"

#include "driver/diagnose/findings.h"

namespace numport {

void shrink_finding(Finding& finding, const Target& target, double timeout, double seconds) {
  Request request = case_request(Task::shrink, target, finding.case_id);
  while (seconds > 0) {
    const Outcome outcome =
        run_probe(target, request, {timeout, finding.kind == Kind::hang ? kShareForKnownHang : 1});
    seconds -= outcome.seconds;
    const Event* resume = outcome.find(EventType::resume);
    const bool died = outcome.is_fatal() && outcome.last.in_case;
    if (!died && resume == nullptr) return;
    request.first_case = died ? outcome.last.case_index + 1 : resume->next_case;

    for (Finding& simpler : findings_in(outcome, target)) {
      if (!simpler.is_like(finding)) continue;
      simpler.count = finding.count;
      finding = simpler;
      request.case_id = finding.case_id;
      request.first_case = 0;
    }
  }
}

}  // namespace numport
