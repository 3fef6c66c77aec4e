#include "driver/report/baseline.h"

#include "protocol/text.h"

namespace numport {
namespace {

std::string library_key(const Target& target, bool with_kernel) {
  return join(
      {target.platform.architecture, target.facts.vendor, std::to_string(target.facts.abi.integer_bits),
       with_kernel ? lower_case(target.facts.kernel) : "*"},
      "\n");
}

std::string finding_key(const std::string& library, const Result& result, const Finding& finding,
                        Severity severity) {
  return join({library, result.check, name_of(finding.kind), finding.signature, name_of(severity)}, "\n");
}

}  // namespace

Baseline::Baseline(const Report& report)
    : level_(report.level), seed_(report.seed), version_(report.version) {
  for (const Target& target : report.targets) {
    if (target.skip_reason.empty()) kernels_.insert(library_key(target, true));
  }
  for (const Result& result : report.results) {
    for (const Finding& finding : result.findings) {
      for (const bool with_kernel : {true, false}) {
        // A known failure that has become a warning is no news.
        const std::string library = library_key(report.targets[result.target], with_kernel);
        for (const Severity severity : {Severity::warn, finding.severity}) {
          uint64_t& count = counts_[finding_key(library, result, finding, severity)];
          count = std::max(count, finding.count);
        }
      }
    }
  }
}

void Baseline::mark_known(Result& result, const Report& run) const {
  if (result.findings.empty()) return;
  const Target& target = run.targets[result.target];
  const bool same_kernel = kernels_.count(library_key(target, true)) > 0;
  const bool same_cases = same_kernel && run.level == level_ && run.seed == seed_ &&
                          run.version == version_ && result.suite() == "blas";
  for (Finding& finding : result.findings) {
    const auto known =
        counts_.find(finding_key(library_key(target, same_kernel), result, finding, finding.severity));
    // Deaths are not all counted, and a count can waver with what lies in a library's buffers.
    const bool spread = known != counts_.end() && same_cases && finding.signature == "value" &&
                        finding.count > known->second + known->second / 4 + 1;
    finding.known = known != counts_.end() && !spread;
  }
}

}  // namespace numport
