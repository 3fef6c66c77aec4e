// What has changed between two reports.
#pragma once

#include "driver/model/report.h"

namespace numport {

struct Change {
  const Report* report;
  const Result* result;
  const Finding* finding;  // null for lost coverage
  std::string reason;      // why the coverage is lost
};

struct Comparison {
  std::vector<Change> added;  // a warning that has become a failure too
  std::vector<Change> fixed;
  std::vector<Change> unchanged;
  std::vector<Change> lost;             // checks that ran, and now did not or not as far
  std::vector<std::string> shortfalls;  // what the later run was asked for and did not do

  Verdict verdict(bool strict, bool allows_lost) const;
};

// Targets are matched by what they are and where they ran, not by path, version or the kernel that
// the CPU happened to get. A finding is fixed only if its check has run again in full.
Comparison compare_reports(const Report& before, const Report& after);

}  // namespace numport
