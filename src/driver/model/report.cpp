#include "driver/model/report.h"

#include <algorithm>

#include "protocol/text.h"

namespace numport {

void Result::add(const CheckTotals& totals) {
  calls += totals.calls;
  seconds += totals.seconds;
  library_seconds += totals.library_seconds;
  threads = std::max(threads, totals.threads);
  reason = totals.skip_reason;
  skipped = !reason.empty();
}

Status Result::status() const {
  bool warns = false;
  for (const Finding& finding : findings) {
    if (!finding.known && finding.severity == Severity::fail) return Status::fail;
    warns |= !finding.known;
  }
  if (broken) return Status::error;
  if (!findings.empty()) return warns ? Status::warn : Status::known;
  return skipped ? Status::skip : Status::pass;
}

std::string Result::group() const {
  const std::vector<std::string> parts = split(check, '/');
  return parts.size() > 1 ? parts[1] : "";
}

bool Report::has_checked() const {
  // Loading a library and naming its kernel test none of its routines.
  const auto is_preliminary = [](const Result& result) {
    return result.check == kLoadCheck || result.check == kKernelCheck;
  };
  const bool only_kernel =
      std::all_of(results.begin(), results.end(), [](const Result& r) { return r.check == kKernelCheck; });
  return std::any_of(results.begin(), results.end(), [&](const Result& result) {
    // A sweep that never threaded is a skip, but its calls were still verified.
    return (result.status() != Status::skip || result.calls > 0) && (only_kernel || !is_preliminary(result));
  });
}

Verdict Report::verdict() const {
  bool complete = !interrupted && errors.empty();
  for (const Result& result : results) {
    for (const Finding& finding : result.findings) {
      if (counts_against(finding)) return Verdict::fail;
    }
    complete &= !result.broken;
  }
  return complete && has_checked() ? Verdict::pass : Verdict::error;
}

const char* name_of(Status status) {
  static const char* const names[] = {"pass", "fail", "warn", "known", "skip", "error"};
  return names[static_cast<int>(status)];
}

const char* name_of(Verdict verdict) {
  static const char* const names[] = {"pass", "fail", "error"};
  return names[static_cast<int>(verdict)];
}

}  // namespace numport
