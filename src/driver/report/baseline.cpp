#include "driver/report/baseline.h"

#include "protocol/text.h"

namespace numport {
namespace {

std::string library_key(const Target& target, bool with_kernel) {
  return join({target.platform.architecture, target.facts.vendor,
               with_kernel ? lower_case(target.facts.kernel) : "*"},
              "\n");
}

std::string finding_key(const std::string& library, const Result& result, const Finding& finding,
                        Severity severity) {
  return join({library, result.check, name_of(finding.kind), finding.signature, name_of(severity)}, "\n");
}

}  // namespace

Baseline::Baseline(const Report& report) {
  for (const Target& target : report.targets) {
    if (target.skip_reason.empty()) kernels_.insert(library_key(target, true));
  }
  for (const Result& result : report.results) {
    for (const Finding& finding : result.findings) {
      for (const bool with_kernel : {true, false}) {
        // A known failure that has become a warning is no news.
        const std::string library = library_key(report.targets[result.target], with_kernel);
        for (const Severity severity : {Severity::warn, finding.severity})
          findings_.insert(finding_key(library, result, finding, severity));
      }
    }
  }
}

void Baseline::mark_known(Result& result, const Target& target) const {
  if (result.findings.empty()) return;
  const std::string library = library_key(target, kernels_.count(library_key(target, true)) > 0);
  for (Finding& finding : result.findings)
    finding.known = findings_.count(finding_key(library, result, finding, finding.severity)) > 0;
}

}  // namespace numport
