// Wording that the human-readable reports share.
#pragma once

#include "driver/model/causes.h"

namespace numport {

struct Detail {
  std::string name;
  std::vector<std::string> lines;
};

// One cell for each distinct log.
std::vector<const Cell*> failed_builds(const Report& report);
// Each distinct Target::builders(), with the targets that have it, in their order.
std::vector<std::pair<std::string, std::vector<size_t>>> builders_of(const Report& report);

// All that is known of a finding beyond its summary. The replay command is last.
std::vector<Detail> details(const Finding& finding);
// "known in OpenBLAS 0.3.21 to 0.3.23; fixed in 0.3.24".
std::string upstream_text(const Upstream& upstream);
// Why a finding is waived.
std::string waiver_text(const Finding& finding);
// "fail", "warn", "known" or "waived".
const char* status_of(const Finding& finding);
// What to do about the verdict, in sentences.
std::vector<std::string> next_steps(const Report& report, const std::vector<Cause>& causes);

// "PASS", "FAIL" or "INCOMPLETE".
const char* verdict_word(Verdict verdict);
// "2 defects, 1 warning; 1,234 calls in 5.0 s".
std::string totals_text(const Report& report, const std::vector<Cause>& causes);
// The target's label, and its cell's name if it has one.
std::string place_text(const Report& report, const Target& target);
// Likewise, with the nodes of a cluster's result.
std::string place_text(const Report& report, const Result& result);

}  // namespace numport
